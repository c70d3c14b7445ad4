#ifndef PROFILER_BASE_TAGS_H_
#define PROFILER_BASE_TAGS_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace profiler {

// The OpenTelemetry span that was active when something was sampled.
struct TraceSpan {
  static constexpr size_t kIdWords = 6;

  // The id of its name in the thread's LabelTable, or 0 if no span was active.
  uint32_t name = 0;
  // The 128 bits of the trace's id and the 64 of the span's, most significant word first.
  std::array<uint32_t, kIdWords> ids{};

  bool is_active() const { return name != 0; }
  bool operator==(const TraceSpan& other) const { return name == other.name && ids == other.ids; }
};

// What the program has said about the work that is running.
struct Tags {
  // The id of a label set in the thread's LabelTable, or 0.
  uint32_t labels = 0;
  TraceSpan span = {};
};

}  // namespace profiler

#endif  // PROFILER_BASE_TAGS_H_
