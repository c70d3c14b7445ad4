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

// Reads memory with no check. The caller must know that it is mapped.
template <typename T = Address>
T Load(Address address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

}  // namespace profiler

#endif  // PROFILER_BASE_ADDRESS_H_
