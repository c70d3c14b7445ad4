#ifndef PROFILER_PLATFORM_INSTRUCTION_ARM64_H_
#define PROFILER_PLATFORM_INSTRUCTION_ARM64_H_

#include <cstddef>
#include <cstdint>

namespace profiler::cpu {

using Instruction = uint32_t;
constexpr size_t kSize = sizeof(Instruction);

struct Pattern {
  Instruction bits;
  Instruction mask = ~Instruction{0};

  constexpr bool Matches(Instruction instruction) const { return (instruction & mask) == bits; }
};

}  // namespace profiler::cpu

#endif  // PROFILER_PLATFORM_INSTRUCTION_ARM64_H_
