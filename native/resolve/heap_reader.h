#ifndef PROFILER_RESOLVE_HEAP_READER_H_
#define PROFILER_RESOLVE_HEAP_READER_H_

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/text.h"
#include "layout/v8_layout.h"
#include "platform/os.h"

namespace profiler {

// Reads V8's heap from any thread while JavaScript runs. It works on copies that the kernel makes, so no
// address can make it fault. What cannot be read comes back as zeros or as nothing.
class HeapReader {
 public:
  explicit HeapReader(const V8Layout& v8);

  bool is_allocated() const { return pages_.data() != nullptr; }

  // The copied pages go stale as the program allocates. The cached types of maps go stale when a full
  // collection moves the maps.
  void ForgetPages() { page_numbers_.fill(kNoPage); }
  void ForgetMaps() { map_types_.clear(); }

  bool Read(Address from, void* to, size_t size);
  // Empty if any of it cannot be read.
  std::string Bytes(Address from, size_t size);

  template <typename T = Address>
  T Field(Address object, int offset) {
    T value{};
    if (!IsHeapObject(object) || !Read(FieldAddress(object, offset), &value, sizeof value)) return T{};
    return value;
  }

  // The instance type, or -1 if the word is not an object.
  int TypeOf(Address object);
  // 0 past the end of the array.
  Address Element(Address array, int index);
  std::optional<std::string> ByteArray(Address array);

  // Gives a string's characters in pieces, until `visit` returns false. Returns whether it gave them all.
  bool VisitString(Address string, const std::function<bool(const TextView&)>& visit);
  // Nothing if it is not a string, or longer than `max_length`.
  std::optional<Text> String(Address string, size_t max_length);

 private:
  static constexpr size_t kCachedPages = 64;
  static constexpr Address kNoPage = 0;

  const char* Page(Address number);

  const V8Layout& v8_;
  os::MemoryCopier copier_;
  os::LazyMemory pages_;
  std::array<Address, kCachedPages> page_numbers_{};
  std::unordered_map<Address, int> map_types_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_HEAP_READER_H_
