#include "record/memory_recording.h"

#include <cmath>

namespace profiler {

// Another recording may want a smaller gap. This keeps each of its samples with the chance that makes the
// rest a sample at this recording's gap.
bool MemoryRecording::KeepsByChance(const RawAllocation& allocation) {
  if (allocation.gap >= gap_) return allocation.gap == gap_;
  const auto chance_at = [&](uint64_t gap) {
    return -std::expm1(-static_cast<double>(allocation.size) / static_cast<double>(gap));
  };
  return random_.Uniform() * chance_at(allocation.gap) < chance_at(gap_);
}

void MemoryRecording::AddBirth(const RawSample& sample, const RawStack& stack, Nanos start_time) {
  const RawAllocation& allocation = sample.allocation;
  if (!KeepsByChance(allocation)) return;
  // If the table of stacks is full, the bytes still count, with no stack.
  const Id resolved = resolver_.ResolveAllocation(stack, allocation).value_or(0);
  living_[allocation.number] = {sample.time, allocation.size,        resolved,
                                sample.tags, allocation.is_off_heap, nullptr};
  stream_.allocations().AddBirth({allocation.number, sample.time - start_time, allocation.size, resolved,
                                  stream_.LabelSet(stream_.Define(sample.tags, labels_)), sample.context,
                                  allocation.is_off_heap, false});
}

void MemoryRecording::Add(const ObjectEvent& event, Nanos start_time) {
  const auto entry = living_.find(event.number);
  if (entry == living_.end()) return;
  if (event.map == 0) {
    stream_.allocations().AddDeath(event.number, event.time - start_time);
    living_.erase(entry);
  } else {
    entry->second.type = &types_.Name(event.map);
    stream_.allocations().AddType(event.number, stream_.Type(*entry->second.type));
  }
}

void MemoryRecording::CarryOver(StackCopier& copier, Nanos start_time) {
  for (auto& [number, living] : living_) {
    living.stack = copier.Stack(living.stack);
    stream_.allocations().AddBirth({number, living.born - start_time, living.size, living.stack,
                                    stream_.LabelSet(stream_.Define(living.tags, labels_)), 0,
                                    living.is_off_heap, true});
    if (living.type != nullptr) stream_.allocations().AddType(number, stream_.Type(*living.type));
  }
}

}  // namespace profiler
