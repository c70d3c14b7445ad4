#ifndef PROFILER_RECORD_MEMORY_LOG_H_
#define PROFILER_RECORD_MEMORY_LOG_H_

#include <mutex>
#include <utility>
#include <vector>

#include "base/address.h"
#include "platform/os.h"

namespace profiler {

// What was learned about a sampled allocation after its birth.
struct ObjectEvent {
  uint64_t number;
  // The object's map, which tells its type. If this is 0, the object died at `time`.
  Address map;
  Nanos time;
};

struct FullCollection {
  // When marking began. An object that is born later may survive although it is garbage.
  Nanos began;
  Nanos ended;
  uint64_t heap_bytes;
  // What V8 knows its objects to hold outside the heap.
  uint64_t external_bytes;
  // Of the whole process, or 0 if that was not read.
  uint64_t resident_bytes;
};

// Carries facts about memory to the collector. Unlike the ring, it takes them from any thread, and is never
// full. A lost death would look like a leak.
class MemoryLog {
 public:
  struct Entries {
    std::vector<ObjectEvent> events;
    std::vector<FullCollection> collections;

    bool is_empty() const { return events.empty() && collections.empty(); }
  };

  void AddMap(uint64_t number, Address map) { Add(ObjectEvent{number, map, 0}); }
  void AddDeath(uint64_t number, Nanos time) { Add(ObjectEvent{number, 0, time}); }
  void Add(const FullCollection& collection) {
    const std::lock_guard guard(lock_);
    entries_.collections.push_back(collection);
  }

  Entries Take() {
    const std::lock_guard guard(lock_);
    return std::exchange(entries_, {});
  }

 private:
  void Add(const ObjectEvent& event) {
    const std::lock_guard guard(lock_);
    entries_.events.push_back(event);
  }

  std::mutex lock_;
  Entries entries_;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_MEMORY_LOG_H_
