#ifndef PROFILER_RECORD_MEMORY_RECORDING_H_
#define PROFILER_RECORD_MEMORY_RECORDING_H_

#include <map>
#include <utility>

#include "capture/schedule.h"
#include "record/memory_log.h"
#include "resolve/stack_copier.h"
#include "resolve/stack_resolver.h"
#include "resolve/type_namer.h"

namespace profiler {

// The part of a recording that follows sampled allocations from birth to death. Each `start_time` is that of
// the current stream.
class MemoryRecording {
 public:
  MemoryRecording(uint64_t gap, StreamBuilder& stream, StackResolver& resolver, const LabelTable& labels,
                  TypeNamer types)
      : gap_(gap), stream_(stream), resolver_(resolver), labels_(labels), types_(std::move(types)) {}

  uint64_t gap() const { return gap_; }

  void AddBirth(const RawSample& sample, const RawStack& stack, Nanos start_time);
  void Add(const ObjectEvent& event, Nanos start_time);
  void ForgetAddresses() { types_.ForgetAddresses(); }

  // Writes every living sample into the stream that has just begun. Each file then tells what was alive by
  // itself, even after older ones are removed.
  void CarryOver(StackCopier& copier, Nanos start_time);

 private:
  struct Living {
    Nanos born;
    uint64_t size;
    Id stack;
    Tags tags;
    bool is_off_heap;
    // Owned by `types_`. Null until it is known.
    const std::string* type;
  };

  bool KeepsByChance(const RawAllocation& allocation);

  const uint64_t gap_;
  StreamBuilder& stream_;
  StackResolver& resolver_;
  const LabelTable& labels_;
  TypeNamer types_;
  Random random_{os::RandomSeed()};
  // By number. It has about one entry for each `gap_` bytes that the program keeps.
  std::map<uint64_t, Living> living_;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_MEMORY_RECORDING_H_
