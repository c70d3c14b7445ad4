// How V8 tells the kinds of value apart in a word, without pointer compression.
#ifndef PROFILER_LAYOUT_TAGGING_H_
#define PROFILER_LAYOUT_TAGGING_H_

#include "base/address.h"

namespace profiler {

constexpr Address kHeapObjectTag = 1;
// A Smi is a small integer, held in the upper half of the word.
constexpr int kSmiShift = 32;

constexpr bool IsHeapObject(Address word) { return (word & 7) == kHeapObjectTag; }
constexpr bool IsSmi(Address word) { return static_cast<uint32_t>(word) == 0; }
constexpr int32_t SmiValue(Address word) { return static_cast<int32_t>(word >> kSmiShift); }
// Turns a weak reference into an ordinary one.
constexpr Address ToStrongReference(Address maybe_weak) { return maybe_weak & ~Address{2}; }
constexpr Address FieldAddress(Address object, size_t offset) { return object - kHeapObjectTag + offset; }

}  // namespace profiler

#endif  // PROFILER_LAYOUT_TAGGING_H_
