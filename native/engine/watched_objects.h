#ifndef PROFILER_ENGINE_WATCHED_OBJECTS_H_
#define PROFILER_ENGINE_WATCHED_OBJECTS_H_

#include <v8.h>

#include <array>
#include <vector>

#include "capture/schedule.h"
#include "holders/survivor.h"
#include "layout/v8_layout.h"
#include "record/memory_log.h"

namespace profiler {

// Holds the sampled objects on the heap weakly, and logs the map and the death of each. Only the sampled
// thread may use it.
class WatchedObjects {
 public:
  WatchedObjects(v8::Isolate* isolate, MemoryLog& log) : isolate_(isolate), log_(log) {}

  // Finds the maps that this class must recognize among the isolate's roots. Returns whether it did.
  bool FindMaps(const Layout& layout);

  // `object` is the address of memory that is about to be filled in. If it `may_be_folded`, some of it may
  // never be.
  void Add(uint64_t number, Address object, size_t size, bool may_be_folded);
  void Clear();

  // Call this before every collection. It may also be called at any other time that V8 could collect.
  void Look(bool includes_old);
  void LogDeaths(bool includes_old);
  // The addresses are good until the next collection.
  void ListSurvivors(std::vector<Survivor>& survivors);

 private:
  struct Watched {
    v8::Global<v8::Value> handle;
    uint64_t number;
    // The most that the object can hold now. It shrinks when an array loses its first elements.
    size_t size;
    bool may_be_folded;
    uint8_t collections_survived = 0;
    bool is_map_logged = false;
    bool is_array = false;
  };

  void Hold(Watched& watched, Address object);
  void Look(Watched& watched);
  Address PickPart(Address start, Address end);
  // Returns `end` if there is none.
  Address FirstArrayIn(Address start, Address end) const;
  bool IsFiller(Address map) const;
  bool IsArray(Address map) const;

  v8::Isolate* const isolate_;
  MemoryLog& log_;
  Random random_{os::RandomSeed()};
  // The maps with which V8 marks memory that holds no object.
  std::array<Address, 3> filler_maps_{};
  // The maps of the tables that hold an Array's elements.
  std::vector<Address> array_maps_;
  // Only the young ones are checked at each scavenge.
  std::vector<Watched> young_;
  std::vector<Watched> old_;
};

}  // namespace profiler

#endif  // PROFILER_ENGINE_WATCHED_OBJECTS_H_
