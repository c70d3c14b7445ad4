// Strings as V8 holds them.
#ifndef PROFILER_BASE_TEXT_H_
#define PROFILER_BASE_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/address.h"

namespace profiler {

// The values are those of docs/internals/format.md.
enum class Encoding : uint8_t { kUtf8 = 0, kLatin1 = 1, kUtf16 = 2 };

struct TextView {
  std::string_view bytes;
  Encoding encoding = Encoding::kUtf8;

  size_t length() const { return encoding == Encoding::kUtf16 ? bytes.size() / 2 : bytes.size(); }
  char16_t operator[](size_t index) const {
    return encoding == Encoding::kUtf16 ? Load<char16_t>(AddressOf(bytes.data()) + 2 * index)
                                        : static_cast<uint8_t>(bytes[index]);
  }
};

// A string that is built from pieces. It is stored as Latin-1 until a piece of UTF-16 is appended.
class Text {
 public:
  TextView view() const { return {bytes_, encoding_}; }
  bool empty() const { return bytes_.empty(); }
  std::string TakeBytes() { return std::exchange(bytes_, {}); }

  void Reserve(size_t bytes) { bytes_.reserve(bytes); }
  void Append(const TextView& piece);
  // Overwrites each occurrence of `part` with asterisks, so that no position moves.
  void Mask(const Text& part);
  std::string ToUtf8() const;

 private:
  std::string bytes_;
  Encoding encoding_ = Encoding::kLatin1;
};

}  // namespace profiler

#endif  // PROFILER_BASE_TEXT_H_
