#ifndef PROFILER_ENGINE_SURVIVOR_METER_H_
#define PROFILER_ENGINE_SURVIVOR_METER_H_

#include <v8.h>

#include <optional>
#include <vector>

#include "record/collector.h"

namespace profiler {

// Measures how much survives one thread's scavenges, from the sizes of V8's spaces after each collection.
class SurvivorMeter {
 public:
  SurvivorMeter(v8::Isolate* isolate, SurvivorCounters& counters) : isolate_(isolate), counters_(counters) {}

  // In V8's callback after a collection. While nothing is recorded it measures nothing.
  void AfterCollection(bool is_full, bool is_recording);

 private:
  void FindSpaces();
  uint64_t BytesIn(const std::vector<size_t>& spaces) const;

  v8::Isolate* const isolate_;
  SurvivorCounters& counters_;
  std::vector<size_t> young_spaces_;
  std::vector<size_t> old_spaces_;
  // After the last collection, if that was measured.
  std::optional<uint64_t> old_bytes_;
};

}  // namespace profiler

#endif  // PROFILER_ENGINE_SURVIVOR_METER_H_
