#include "stream/packed_text.h"

#include <dlfcn.h>

#include <memory>

#include "stream/records.h"

namespace profiler {
namespace {

// docs/internals/format.md states this. A shorter text saves too little to be worth setting zstd up for.
constexpr size_t kShortestPackedBytes = size_t{64} << 10;
// Readers refuse a text that unpacks to more than this many times its frame.
constexpr size_t kLargestRatio = 2000;
// The faster levels save no time on source code, and leave a fifth more bytes.
constexpr int kZstdLevel = 1;

using ZstdCompress = size_t(void* into, size_t capacity, const void* bytes, size_t size, int level);

}  // namespace

std::optional<std::string> PackText(const TextView& text) {
  if (text.bytes.size() < kShortestPackedBytes) return std::nullopt;
  // Node has zstd only from 22.15, so the addon may not import it. Every Node has zlib, but that would take
  // over twice as much of the host's CPU.
  static auto* const compress = reinterpret_cast<ZstdCompress*>(dlsym(RTLD_DEFAULT, "ZSTD_compress"));
  if (compress == nullptr) return std::nullopt;

  const size_t capacity = text.bytes.size() - text.bytes.size() / 8;
  // This is not zeroed, so the pages that the frame does not reach cost nothing.
  const std::unique_ptr<char[]> frame(new char[capacity]);
  const size_t size = compress(frame.get(), capacity, text.bytes.data(), text.bytes.size(), kZstdLevel);
  // zstd's errors, such as too little room, are the largest values of size_t.
  if (size > capacity || text.bytes.size() > kLargestRatio * size) return std::nullopt;
  std::string packed = RecordBody().TextHeader(text).bytes();
  packed.append(frame.get(), size);
  return packed;
}

}  // namespace profiler
