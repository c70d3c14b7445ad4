// The CPU time of V8's helper threads, summed by the class of each task. All isolates share those threads, so
// the sums are of the process. Any thread may call these functions. None of them takes a lock but the last.
#ifndef PROFILER_RECORD_HELPER_TIME_H_
#define PROFILER_RECORD_HELPER_TIME_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/address.h"
#include "platform/os.h"

namespace profiler::helper_time {

enum class Work : uint8_t { kUnnamed, kYoungCollection, kFullCollection, kCompiling, kOther };

// What a task does, from the name of one of its class's methods.
Work WorkNamed(std::string_view method);

// V8 has about 20 classes of tasks.
constexpr size_t kAccounts = 48;
using Totals = std::array<Nanos, kAccounts>;

// Tasks are timed only while one of these exists.
class Reader {
 public:
  Reader();
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
};

// Tasks that are posted while one of these exists are the profiler's doing, and not the host's.
class OwnWork {
 public:
  OwnWork();
  ~OwnWork();
  OwnWork(const OwnWork&) = delete;
  OwnWork& operator=(const OwnWork&) = delete;
};

// 0 if there is no reader. Otherwise a number that changes after each time in which there was none.
uint32_t Session();
// The account for a task that is being posted. `method` is a function of its class.
size_t AccountFor(Address method);
void Add(size_t account, Nanos cpu_time);

// Says whether tasks pass through our timing. `Read` gives nothing if they do not.
void SetTimed(bool is_timed);
std::optional<Totals> Read();

struct Split {
  Nanos all = 0;
  // Not part of `all`.
  Nanos own = 0;
  // False until `NameNewClasses` has run, and always in a stripped Node. The rest are then 0.
  bool is_named = false;
  Nanos young_collections = 0;
  Nanos full_collections = 0;
  Nanos compiling = 0;
};
Split Between(const Totals& start, const Totals& end);

// Reads symbols from the disk if a new class has been seen. `in_v8` is any address in V8's code.
void NameNewClasses(Address in_v8);

}  // namespace profiler::helper_time

#endif  // PROFILER_RECORD_HELPER_TIME_H_
