#include "record/helper_time.h"

#include <atomic>
#include <utility>

#include "platform/symbols.h"

namespace profiler::helper_time {
namespace {

struct Account {
  std::atomic<Address> method{0};
  std::atomic<Work> work{Work::kUnnamed};
  std::atomic<Nanos> cpu_time{0};
};

// The first two accounts belong to no class.
constexpr size_t kOwnAccount = 0;
constexpr size_t kOverflowAccount = 1;
constexpr size_t kFirstClass = 2;

// Nothing here has a destructor, as tasks may still run while the process exits.
std::array<Account, kAccounts> accounts;
std::atomic<int> readers{0};
std::atomic<uint32_t> sessions{0};
std::atomic<int> own_work{0};
std::atomic<bool> are_tasks_timed{false};
std::atomic<bool> has_names{false};

// The first match counts.
constexpr std::array<std::pair<std::string_view, Work>, 15> kWorkByName{{
    {"Compil", Work::kCompiling},
    {"::maglev::", Work::kCompiling},
    {"::wasm::", Work::kCompiling},
    {"Scavenge", Work::kYoungCollection},
    {"Minor", Work::kYoungCollection},
    {"Young", Work::kYoungCollection},
    // It runs after every collection, and most of those are young.
    {"ArrayBufferSweeper", Work::kYoungCollection},
    {"Marking", Work::kFullCollection},
    {"Sweep", Work::kFullCollection},
    {"Evacuation", Work::kFullCollection},
    {"PointersUpdating", Work::kFullCollection},
    {"Clearing", Work::kFullCollection},
    {"WeakHandles", Work::kFullCollection},
    {"Unmap", Work::kFullCollection},
    {"cppgc::", Work::kFullCollection},
}};

}  // namespace

Work WorkNamed(std::string_view method) {
  for (const auto& [part, work] : kWorkByName) {
    if (method.find(part) != std::string_view::npos) return work;
  }
  return Work::kOther;
}

Reader::Reader() {
  if (readers++ == 0) sessions++;
}
Reader::~Reader() { readers--; }

OwnWork::OwnWork() { own_work++; }
OwnWork::~OwnWork() { own_work--; }

uint32_t Session() { return readers > 0 ? sessions.load() : 0; }

size_t AccountFor(Address method) {
  if (own_work > 0) return kOwnAccount;
  for (size_t account = kFirstClass; account < kAccounts; account++) {
    Address holder = accounts[account].method;
    if (holder == 0 && accounts[account].method.compare_exchange_strong(holder, method)) return account;
    if (holder == method) return account;
  }
  return kOverflowAccount;
}

void Add(size_t account, Nanos cpu_time) { accounts[account].cpu_time += cpu_time; }

void SetTimed(bool is_timed) { are_tasks_timed = is_timed; }

std::optional<Totals> Read() {
  if (!are_tasks_timed) return std::nullopt;
  Totals totals{};
  for (size_t account = 0; account < kAccounts; account++) totals[account] = accounts[account].cpu_time;
  return totals;
}

Split Between(const Totals& start, const Totals& end) {
  Split split;
  split.is_named = has_names;
  for (size_t account = 0; account < kAccounts; account++) {
    const Nanos time = end[account] - start[account];
    (account == kOwnAccount ? split.own : split.all) += time;
    const Work work = accounts[account].work;
    if (work == Work::kYoungCollection) split.young_collections += time;
    if (work == Work::kFullCollection) split.full_collections += time;
    if (work == Work::kCompiling) split.compiling += time;
  }
  return split;
}

void NameNewClasses(Address in_v8) {
  // A stripped Node still exports some of the classes, and a split by those alone would mislead.
  static const bool is_stripped = Symbols::IsStripped(in_v8);
  if (is_stripped) return;
  for (size_t account = kFirstClass; account < kAccounts && accounts[account].method != 0; account++) {
    if (accounts[account].work != Work::kUnnamed) continue;
    Symbols symbols;
    const Symbol* symbol = symbols.Find(accounts[account].method);
    accounts[account].work = WorkNamed(symbol == nullptr ? "" : symbol->name);
  }
  has_names = true;
}

}  // namespace profiler::helper_time
