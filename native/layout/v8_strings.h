#ifndef PROFILER_LAYOUT_V8_STRINGS_H_
#define PROFILER_LAYOUT_V8_STRINGS_H_

#include <cstdint>
#include <optional>

#include "layout/v8_layout.h"

namespace profiler {

// Characters that lie side by side in memory.
struct FlatString {
  Address chars;
  size_t length;
  bool is_one_byte;
};

inline bool IsStringType(int type) { return type >= 0 && type < string_type::kFirstNonString; }

// Finds a string's characters. Gives nothing if the object is not a string, or is a concatenation that V8 has
// not flattened. `Heap` is a LiveHeap or a HeapReader. With a LiveHeap this is safe in a signal handler.
template <typename Heap>
std::optional<FlatString> Flatten(Heap& heap, Address string) {
  constexpr int kMaxIndirections = 4;
  const auto length_of = [&heap](Address object) {
    // The length shares a word with the hash.
    return static_cast<size_t>(heap.Field(object, field::kStringLength - 4) >> 32);
  };
  const size_t length = length_of(string);
  size_t skipped = 0;
  for (int step = 0; step < kMaxIndirections; step++) {
    const int type = heap.TypeOf(string);
    if (!IsStringType(type) || skipped + length > length_of(string)) break;
    const bool is_one_byte = (type & string_type::kOneByte) != 0;
    const size_t skipped_bytes = is_one_byte ? skipped : 2 * skipped;
    switch (type & string_type::kShapeMask) {
      case string_type::kSequential:
        return FlatString{FieldAddress(string, field::kSeqStringChars) + skipped_bytes, length, is_one_byte};
      case string_type::kExternal:
        if ((type & string_type::kUncachedExternal) != 0) return std::nullopt;
        return FlatString{heap.Field(string, field::kExternalStringData) + skipped_bytes, length,
                          is_one_byte};
      case string_type::kSliced:
        skipped += static_cast<uint32_t>(SmiValue(heap.Field(string, field::kSlicedStringOffset)));
        [[fallthrough]];
      case string_type::kThin:
        string = heap.Field(string, field::kSlicedOrThinStringTarget);
        break;
      case string_type::kCons:
        string = heap.Field(string, field::kConsStringFirst);
        break;
      default:
        return std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace profiler

#endif  // PROFILER_LAYOUT_V8_STRINGS_H_
