#ifndef PROFILER_RESOLVE_HEAP_READER_H_
#define PROFILER_RESOLVE_HEAP_READER_H_

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "base/text.h"
#include "base/word_map.h"
#include "layout/v8_layout.h"
#include "layout/v8_strings.h"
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
  void ForgetMaps() { map_types_.Clear(); }

  bool Read(Address from, void* to, size_t size) {
    const Address page = from / kPageSize;
    const size_t slot = SlotOf(page);
    if (page_numbers_[slot] != page || page == kNoPage || size > kPageSize - from % kPageSize)
      return ReadAnew(from, to, size);
    std::memcpy(to, CopyIn(slot) + from % kPageSize, size);
    return true;
  }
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
  bool VisitChars(const FlatString& flat, const std::function<bool(const TextView&)>& visit);
  // Nothing if it is not a string, or longer than `max_length`.
  std::optional<Text> String(Address string, size_t max_length);

 private:
  static constexpr size_t kCachedPages = 256;
  static constexpr Address kNoPage = 0;

  static size_t SlotOf(Address page) { return (page ^ (page >> 8) ^ (page >> 16)) % kCachedPages; }
  char* CopyIn(size_t slot) const { return static_cast<char*>(pages_.data()) + slot * kPageSize; }
  const char* Page(Address number);
  bool ReadAnew(Address from, void* to, size_t size);

  const V8Layout& v8_;
  os::MemoryCopier copier_;
  os::LazyMemory pages_;
  std::array<Address, kCachedPages> page_numbers_{};
  WordMap<int> map_types_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_HEAP_READER_H_
