// Reads how far a running regular expression has come. Signal context. No character of its input is kept.
#ifndef PROFILER_CAPTURE_MATCH_READER_H_
#define PROFILER_CAPTURE_MATCH_READER_H_

#include <algorithm>

#include "capture/live_heap.h"
#include "capture/raw_sample.h"
#include "layout/v8_strings.h"

namespace profiler {

constexpr uint64_t MixedIn(uint64_t hash, uint64_t value) {
  const uint64_t product = (hash ^ value) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 32);
}

// Equal short inputs have the same identity wherever they are. A long one is told by its ends and its
// address. Returns 0 if it cannot be read.
inline uint64_t IdentityOfInput(LiveHeap& heap, Address start, size_t length) {
  constexpr size_t kReadAtEachEnd = 128;
  uint64_t hash = MixedIn(length, length > 2 * kReadAtEachEnd ? start : 0);
  const size_t count = std::min(length, kReadAtEachEnd);
  for (const Address from : {start, start + length - count}) {
    if (count == 0 || !heap.IsReadable(from) || !heap.IsReadable(from + count - 1)) return 0;
    for (size_t i = 0; i < count; i++) hash = MixedIn(hash, Load<uint8_t>(from + i));
  }
  return hash | 1;
}

inline RawMatch ReadFirstMatch(LiveHeap& heap, Address input) {
  const auto flat = Flatten(heap, input);
  if (!flat) return {};
  return {IdentityOfInput(heap, flat->chars, flat->length), static_cast<uint32_t>(flat->length), true};
}

// The backtrack stack grows down. Its entries have 32 bits: positions are negative, and the rest are not.
inline RawMatch ReadCompiledMatch(LiveHeap& heap, Address input_start, Address input_end, int32_t position,
                                  Address backtrack_top) {
  constexpr size_t kMostEntries = 160;
  const size_t length = input_end - input_start;
  if (length > INT32_MAX || backtrack_top % sizeof(int32_t) != 0) return {};
  const auto is_position = [length](int32_t value) {
    return value <= 0 && value >= -static_cast<int32_t>(length);
  };
  if (!is_position(position) || !heap.IsReadable(backtrack_top)) return {};

  RawMatch match{IdentityOfInput(heap, input_start, length), static_cast<uint32_t>(length), false, position};
  // The stack's other end is unknown, and the next page may belong to something that is being freed.
  const size_t entries = std::min(kMostEntries, (kPageSize - backtrack_top % kPageSize) / sizeof(int32_t));
  for (size_t i = 0; i < entries && match.choice_count < match.choices.size(); i++) {
    const auto entry = Load<int32_t>(backtrack_top + i * sizeof(int32_t));
    if (entry != 0 && is_position(entry)) match.choices[match.choice_count++] = entry;
  }
  return match;
}

}  // namespace profiler

#endif  // PROFILER_CAPTURE_MATCH_READER_H_
