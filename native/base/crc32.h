#ifndef PROFILER_BASE_CRC32_H_
#define PROFILER_BASE_CRC32_H_

#include <cstdint>
#include <string_view>

namespace profiler {

// The CRC-32 of zlib. To continue a checksum, pass that of the earlier bytes as `so_far`.
uint32_t Crc32(std::string_view bytes, uint32_t so_far = 0);

}  // namespace profiler

#endif  // PROFILER_BASE_CRC32_H_
