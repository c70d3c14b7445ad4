// What the sampler needs to know about the processor. A cpu_*.cc decodes its
// instructions, and the system's registers_*.cc reads a signal's context.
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
  // The interpreter's, meaningful only while it runs.
  Address bytecode_array = 0;
  Address bytecode_offset = 0;
  // Where a call leaves its return address, if not on the stack. It goes stale when the call returns.
  Address link_register = 0;
  // Where V8's builtins hold a return address while they rearrange the stack.
  std::array<Address, kLinkRegisterCount> links{};
  // Whether the signal met the thread on its way out of the kernel.
  SystemCall system_call = SystemCall::kNone;
  // The first is for MayBePollOf alone.
  std::array<Address, 2> system_call_arguments{};
};

// Signal context.
Registers ReadRegisters(const void* signal_context);
// Whether the system call may be the wait for events on this descriptor.
bool MayBePollOf(const Registers& registers, Address poll_fd);
// Code built for pointer authentication signs the return addresses that it saves.
Address WithoutSignature(Address return_address);

extern const bool kHasLinkRegister;

// How many bytes on each side of an address the functions below want to see.
constexpr size_t kInstructionWindow = 8;
constexpr size_t kFrameSetupWindow = 64;
constexpr size_t kFrameExitWindow = 128;

bool EndsWithCall(std::string_view code);
// `code` begins `offset` bytes into its function.
bool StartsWithDeoptExit(std::string_view code, size_t offset);

// Whether optimized code may be running with its caller's fp, at the end of `before` or at `offset`.
bool MayHaveLeftFrame(std::string_view before);
bool IsBeforeFrameSetup(std::string_view code_start, size_t offset);
// Whether `code` goes on to pop the frame at fp. Asked only where there is a link register.
bool IsAboutToLeaveFrame(std::string_view code);

struct Branch {
  uint32_t from;
  uint32_t to;
  // An unconditional jump back, followed by a trap: how Maglev ends a block of out-of-line code.
  bool ends_deferred_block;
};
// In order of `from`. It may hold a rare false one, so callers match targets against known addresses.
std::vector<Branch> FindBranches(std::string_view code);

}  // namespace profiler::cpu

#endif  // PROFILER_PLATFORM_CPU_H_
