#ifndef PROFILER_BASE_ADDRESS_H_
#define PROFILER_BASE_ADDRESS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace profiler {

using Address = uintptr_t;
constexpr size_t kWordSize = sizeof(Address);

// The smallest unit in which any supported system maps memory.
constexpr size_t kPageSize = 4096;

struct AddressRange {
  Address start = 0;
  size_t size = 0;

  Address end() const { return start + size; }
  bool Contains(Address address) const { return address - start < size; }
};

template <typename T>
Address AddressOf(const T* pointer) {
  return reinterpret_cast<Address>(pointer);
}

// The caller vouches that the memory is mapped.
template <typename T = Address>
T Load(Address address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

// V8's tagging, without pointer compression.
constexpr Address kHeapObjectTag = 1;
constexpr bool IsHeapObject(Address word) { return (word & 7) == kHeapObjectTag; }
constexpr bool IsSmi(Address word) { return static_cast<uint32_t>(word) == 0; }
constexpr int32_t SmiValue(Address word) { return static_cast<int32_t>(word >> 32); }
constexpr Address Strengthen(Address maybe_weak) { return maybe_weak & ~Address{2}; }
constexpr Address FieldAddress(Address object, size_t offset) { return object - kHeapObjectTag + offset; }

}  // namespace profiler

#endif  // PROFILER_BASE_ADDRESS_H_
