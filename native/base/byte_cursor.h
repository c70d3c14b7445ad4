#ifndef PROFILER_BASE_BYTE_CURSOR_H_
#define PROFILER_BASE_BYTE_CURSOR_H_

#include <cstdint>
#include <string_view>

namespace profiler {

// Reads untrusted bytes. A read past the end gives zeros and sets `has_failed`, so a caller can check once,
// after many reads.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) : rest_(bytes) {}

  bool is_at_end() const { return rest_.empty(); }
  bool has_failed() const { return has_failed_; }

  std::string_view Take(uint64_t size) {
    has_failed_ = has_failed_ || size > rest_.size();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t LittleEndian(size_t size) {
    uint64_t value = 0;
    const std::string_view bytes = Take(size);
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
      value = value << 8 | static_cast<uint8_t>(*byte);
    return value;
  }

  uint8_t Byte() { return static_cast<uint8_t>(LittleEndian(1)); }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = Byte();
      value |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    has_failed_ = true;
    return 0;
  }

  int64_t Zigzag() {
    const uint64_t coded = Varint();
    return static_cast<int64_t>((coded >> 1) ^ (0 - (coded & 1)));
  }

 private:
  std::string_view rest_;
  bool has_failed_ = false;
};

}  // namespace profiler

#endif  // PROFILER_BASE_BYTE_CURSOR_H_
