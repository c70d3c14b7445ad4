#ifndef PROFILER_TEST_FUZZ_H_
#define PROFILER_TEST_FUZZ_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace profiler::test {

inline void Require(bool condition) {
  if (!condition) std::abort();
}

}  // namespace profiler::test

#define FUZZ_WITH(function)                                                  \
  extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  \
    (function)(std::string_view(reinterpret_cast<const char*>(data), size)); \
    return 0;                                                                \
  }

#endif  // PROFILER_TEST_FUZZ_H_
