// Reads an object's properties by name. `Heap` is a LiveHeap or a HeapReader. With a LiveHeap all of this is
// safe in a signal handler.
#ifndef PROFILER_LAYOUT_V8_PROPERTIES_H_
#define PROFILER_LAYOUT_V8_PROPERTIES_H_

#include <algorithm>
#include <string_view>

#include "layout/v8_strings.h"

namespace profiler {

// Whether a string's first characters are these, which must be ASCII.
template <typename Heap>
bool BeginsWith(Heap& heap, const FlatString& string, std::string_view text) {
  if (!string.is_one_byte || string.length < text.size()) return false;
  for (size_t i = 0; i < text.size(); i++) {
    const Address at = string.chars + i;
    const Address word = heap.Field(at - at % kWordSize + kHeapObjectTag, 0);
    if (static_cast<char>(word >> (8 * (at % kWordSize))) != text[i]) return false;
  }
  return true;
}

template <typename Heap>
bool IsText(Heap& heap, Address string, std::string_view text) {
  const auto flat = Flatten(heap, string);
  return flat && flat->length == text.size() && BeginsWith(heap, *flat, text);
}

// The value of one of an object's own properties, or 0. Only the first few dozen are looked at.
template <typename Heap>
Address OwnProperty(Heap& heap, const V8Layout& v8, Address object, std::string_view name) {
  constexpr int kMostProperties = 64;
  constexpr int kWord = kWordSize;
  if (heap.TypeOf(object) < v8.types.first_object) return 0;
  const Address map = heap.Field(object, field::kMap);
  const Address properties = heap.Field(object, field::kObjectProperties);
  const auto element = [&](int index) { return heap.Field(properties, field::kArrayData + index * kWord); };

  const int type = heap.TypeOf(properties);
  if (type > v8.types.fixed_array && type <= v8.types.fixed_array + kHashTableTypes) {
    const int end = std::min(SmiValue(heap.Field(properties, field::kArrayLength)),
                             hash_table::kFirstProperty + kMostProperties * hash_table::kPropertyWords);
    for (int i = hash_table::kFirstProperty; i + 1 < end; i += hash_table::kPropertyWords) {
      if (IsText(heap, element(i), name)) return element(i + 1);
    }
    return 0;
  }

  const Address descriptors = heap.Field(map, field::kMapDescriptors);
  const auto count =
      static_cast<int>(heap.Field(map, field::kMapBits3) & descriptor::kCountMask) >> descriptor::kCountShift;
  for (int i = 0; i < std::min(count, kMostProperties); i++) {
    const auto part = [&](int word) {
      return heap.Field(descriptors, v8.first_descriptor + (i * descriptor::kWords + word) * kWord);
    };
    const int details = SmiValue(part(descriptor::kDetails));
    if ((details & descriptor::kIsNotField) != 0 || !IsText(heap, part(descriptor::kKey), name)) continue;
    // The first fields are in the object, and the rest in its array of properties.
    static_assert(field::kMapFirstFieldWord == field::kMapInstanceWords + 1);
    const Address sizes = heap.Field(map, field::kMapInstanceWords);
    const int words = static_cast<uint8_t>(sizes);
    const int slot = static_cast<uint8_t>(sizes >> 8) +
                     ((details & descriptor::kFieldIndexMask) >> descriptor::kFieldIndexShift);
    return slot < words ? heap.Field(object, slot * kWord) : element(slot - words);
  }
  return 0;
}

}  // namespace profiler

#endif  // PROFILER_LAYOUT_V8_PROPERTIES_H_
