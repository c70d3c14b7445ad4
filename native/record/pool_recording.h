#ifndef PROFILER_RECORD_POOL_RECORDING_H_
#define PROFILER_RECORD_POOL_RECORDING_H_

#include <unordered_map>

#include "capture/schedule.h"
#include "record/pool_log.h"
#include "resolve/stack_copier.h"
#include "resolve/stack_resolver.h"

namespace profiler {

// The part of a recording that writes the thread pool's work under the stacks that queued it.
class PoolRecording {
 public:
  PoolRecording(double rate, StreamBuilder& stream, StackResolver& resolver, const LabelTable& labels)
      : rate_(rate), stream_(stream), resolver_(resolver), labels_(labels) {}

  // Takes the stack of a new origin.
  void AddOrigin(const RawSample& sample, const RawStack& stack);
  // `start_time` is that of the current stream.
  void Add(const PoolLog::Entries& entries, Nanos start_time);
  // Copies the stacks of unfinished jobs into the stream that has just begun.
  void CarryOver(StackCopier& copier);

 private:
  struct Place {
    Id stack = 0;
    Tags tags = {};
  };

  PoolOrigin::Role RoleOf(Id stack, bool is_in_microtask) const;
  Id UnderProgramsCall(Id stack, Id earlier);
  Place PlaceOf(const PoolOrigin* origin) const;

  const double rate_;
  StreamBuilder& stream_;
  StackResolver& resolver_;
  const LabelTable& labels_;
  Random random_{os::RandomSeed()};
  std::unordered_map<const PoolOrigin*, Place> places_;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_POOL_RECORDING_H_
