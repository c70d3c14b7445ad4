#include "engine/survivor_meter.h"

#include <string_view>
#include <utility>

namespace profiler {

void SurvivorMeter::FindSpaces() {
  for (size_t space = 0; space < isolate_->NumberOfHeapSpaces(); space++) {
    v8::HeapSpaceStatistics statistics;
    if (!isolate_->GetHeapSpaceStatistics(&statistics, space)) continue;
    const std::string_view name = statistics.space_name();
    if (name == "new_space") young_spaces_.push_back(space);
    if (name == "old_space" || name == "large_object_space") old_spaces_.push_back(space);
  }
}

uint64_t SurvivorMeter::BytesIn(const std::vector<size_t>& spaces) const {
  uint64_t bytes = 0;
  for (const size_t space : spaces) {
    v8::HeapSpaceStatistics statistics;
    if (isolate_->GetHeapSpaceStatistics(&statistics, space)) bytes += statistics.space_used_size();
  }
  return bytes;
}

void SurvivorMeter::AfterCollection(bool is_full, bool is_recording) {
  if (!is_recording) return old_bytes_.reset();
  if (old_spaces_.empty()) FindSpaces();
  const uint64_t old_bytes = BytesIn(old_spaces_);
  const uint64_t before = std::exchange(old_bytes_, old_bytes).value_or(old_bytes);
  if (is_full) return;
  counters_.scavenges++;
  counters_.kept_young_bytes += BytesIn(young_spaces_);
  if (old_bytes > before) counters_.promoted_bytes += old_bytes - before;
}

}  // namespace profiler
