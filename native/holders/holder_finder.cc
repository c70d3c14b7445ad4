#include "holders/holder_finder.h"

#include <algorithm>
#include <random>

#include "holders/step_namer.h"

namespace profiler {
namespace {

// A site with a thousandth of the live bytes then still gets about eight paths.
constexpr size_t kMostSurvivors = 8192;
// The search may take this share of the time. Reading the scripts may go on until the second share has
// passed.
constexpr double kShareForSearch = 0.7;
constexpr double kShareForScripts = 0.8;

// Says which of the reached objects are on the way to a survivor, and numbers those in order.
class ObjectsOnPaths {
 public:
  explicit ObjectsOnPaths(const HeapSearch& search)
      : bits_(search.size() / kBits + 1), before_(bits_.size()) {
    for (const HeapSearch::Found& found : search.found()) {
      for (uint32_t index = found.index; !Has(index); index = search[index].holder) {
        bits_[index / kBits] |= uint64_t{1} << (index % kBits);
        if (search[index].is_root()) break;
      }
    }
    for (size_t i = 1; i < bits_.size(); i++)
      before_[i] = before_[i - 1] + __builtin_popcountll(bits_[i - 1]);
  }

  bool Has(uint32_t index) const { return ((bits_[index / kBits] >> (index % kBits)) & 1) != 0; }
  size_t Rank(uint32_t index) const {
    const uint64_t lower = (uint64_t{1} << (index % kBits)) - 1;
    return before_[index / kBits] + __builtin_popcountll(bits_[index / kBits] & lower);
  }

 private:
  static constexpr uint32_t kBits = 64;

  std::vector<uint64_t> bits_;
  std::vector<uint32_t> before_;
};

// Gives each survivor's number its path. A holder comes before what it holds, so one pass does them all, even
// along a list of millions. Returns false if the deadline came first.
bool TracePaths(const HeapSearch& search, StepNamer& namer, HolderPaths& paths, Nanos deadline,
                std::map<uint64_t, Id>& by_number) {
  constexpr size_t kObjectsBetweenChecks = 256;
  const ObjectsOnPaths on_paths(search);
  std::vector<Id> by_rank;
  by_rank.reserve(search.size() == 0 ? 0 : on_paths.Rank(search.size()));
  uint32_t index = 0;
  for (; index < search.size(); index++) {
    if (!on_paths.Has(index)) continue;
    if (by_rank.size() % kObjectsBetweenChecks == 0 && os::Now() >= deadline) break;
    Id path = search[index].is_root() ? 0 : by_rank[on_paths.Rank(search[index].holder)];
    if (const auto named = namer.StepTo(index))
      path = paths.Extend(named->begins_path ? 0 : path, named->step);
    by_rank.push_back(path);
  }
  for (const HeapSearch::Found& found : search.found()) {
    if (found.index < index) by_number[found.number] = by_rank[on_paths.Rank(found.index)];
  }
  return index == search.size();
}

std::string NoticeOfLimit(HeapSearch::Limit limit, const HolderOptions& options) {
  if (limit == HeapSearch::Limit::kNone) return {};
  const std::string amount = limit == HeapSearch::Limit::kTime
                                 ? std::to_string(options.longest_time / kSecond) + " s"
                                 : std::to_string(options.most_bytes / 1000000) + " MB";
  return "The search for what holds memory stopped at its limit of " + amount +
         ", so a leak may lack its holder.";
}

}  // namespace

FoundHolders FindHolders(const Layout& layout, Address any_handle, std::vector<Survivor> survivors,
                         const HolderOptions& options) {
  const Nanos start = os::Now();
  const auto time_at = [&](double share) {
    return start + static_cast<Nanos>(share * static_cast<double>(options.longest_time));
  };
  HeapReader heap(layout.v8);
  if (!heap.is_allocated()) return {{}, "There was no memory for the search for what holds memory."};
  const std::vector<Address> handles = StronglyHeldObjects(heap, any_handle);
  if (handles.empty()) return {{}, "What holds memory is unknown, because V8's handles were not found."};
  if (survivors.size() > kMostSurvivors) {
    std::shuffle(survivors.begin(), survivors.end(), std::mt19937_64(os::RandomSeed()));
    survivors.resize(kMostSurvivors);
  }

  const std::vector<RunningCall> calls = RunningCalls(layout, heap);
  HeapSearch search(layout.v8, heap, time_at(kShareForSearch), options.most_bytes);
  if (!survivors.empty()) search.Run(survivors, handles, calls);
  HeapSearch::Limit limit = search.limit();
  HolderPaths paths;
  std::map<uint64_t, Id> by_number;
  if (!search.found().empty()) {
    StepNamer namer(layout.v8, heap, search, calls, paths, options.keeps_sources, time_at(kShareForScripts));
    if (!TracePaths(search, namer, paths, time_at(1), by_number)) limit = HeapSearch::Limit::kTime;
  }
  Payload payload;
  payload.Add(RecordType::kHolders, paths.Encode(by_number));
  return {std::move(payload.records), NoticeOfLimit(limit, options)};
}

}  // namespace profiler
