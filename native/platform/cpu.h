// What the sampler needs to know about the processor. A cpu_*.cc decodes its instructions. The operating
// system's registers_*.cc reads its registers from a signal's context.
#ifndef PROFILER_PLATFORM_CPU_H_
#define PROFILER_PLATFORM_CPU_H_

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace profiler::cpu {

constexpr size_t kLinkRegisterCount = 6;

enum class SystemCall : uint8_t { kNone, kCompleted, kInterrupted };

struct Registers {
  Address pc = 0;
  Address sp = 0;
  Address fp = 0;
  // The registers in which V8's interpreter keeps its position. They mean something only while it runs.
  Address bytecode_array = 0;
  Address bytecode_offset = 0;
  // The object whose property is being read or written, if one of V8's inline caches is running.
  Address receiver = 0;
  // These mean something only in a compiled regular expression, and are read only on x64. The position is in
  // bytes, and counts back from the end of the input. The top of the backtrack stack is in one of two
  // registers.
  Address match_position = 0;
  Address match_input_end = 0;
  std::array<Address, 2> backtrack_tops{};
  // Holds a call's return address, on a processor that does not push it. The value is stale once the call has
  // returned.
  Address link_register = 0;
  // The registers in which V8's builtins may hold a return address while they rearrange the stack.
  std::array<Address, kLinkRegisterCount> links{};
  // Whether the signal arrived as the thread was returning from a system call.
  SystemCall system_call = SystemCall::kNone;
  // Two words that describe that system call. The first depends on the processor, and only `MayBePollOf`
  // reads it. The second is the call's second argument.
  std::array<Address, 2> system_call_arguments{};
};

// Signal context. Reads the registers of the interrupted code.
Registers ReadRegisters(const void* signal_context);
// Whether the system call may be the wait for events on this descriptor.
bool MayBePollOf(const Registers& registers, Address poll_fd);
// Removes the signature from a return address. Code built for pointer authentication signs those that it
// saves.
Address WithoutSignature(Address return_address);

extern const bool kHasLinkRegister;

// How many bytes of code the functions below need to see, before or after an address.
constexpr size_t kInstructionWindow = 8;
constexpr size_t kFrameSetupWindow = 64;
constexpr size_t kFrameExitWindow = 128;

bool EndsWithCall(std::string_view code);
// Whether `code` starts with a deoptimization exit. `code` begins `offset` bytes into its function.
bool StartsWithDeoptExit(std::string_view code, size_t offset);

// Optimized code runs with its caller's fp after its epilogue and before its prologue. The first function
// looks for an epilogue at the end of `before`. The second says whether `offset` is before the end of the
// prologue.
bool MayHaveLeftFrame(std::string_view before);
bool IsBeforeFrameSetup(std::string_view code_start, size_t offset);
// Whether `code` goes on to pop the frame at fp. Only a processor with a link register needs this.
bool IsAboutToLeaveFrame(std::string_view code);

struct Branch {
  uint32_t from;
  uint32_t to;
  // Set for an unconditional jump backwards that is followed by a trap. Maglev ends each block of out-of-line
  // code that way.
  bool ends_deferred_block;
};
// Finds the jumps in `code`, in order of `from`. The result may hold a rare false jump, so callers must match
// the targets against addresses that they know.
std::vector<Branch> FindBranches(std::string_view code);

}  // namespace profiler::cpu

#endif  // PROFILER_PLATFORM_CPU_H_
