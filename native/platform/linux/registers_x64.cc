#include <ucontext.h>

#include <cerrno>

#include "platform/cpu.h"

namespace profiler::cpu {
namespace {

constexpr size_t kSystemCallSize = 2;

}  // namespace

Registers ReadRegisters(const void* signal_context) {
  const auto& saved = static_cast<const ucontext_t*>(signal_context)->uc_mcontext.gregs;
  const auto get = [&saved](int name) { return static_cast<Address>(saved[name]); };
  Registers registers;
  registers.pc = get(REG_RIP);
  registers.sp = get(REG_RSP);
  registers.fp = get(REG_RBP);
  registers.bytecode_array = get(REG_R12);
  registers.bytecode_offset = get(REG_R9);
  registers.receiver = get(REG_RDX);
  registers.match_position = get(REG_RDI);
  registers.match_input_end = get(REG_RSI);
  registers.backtrack_tops = {get(REG_RCX), get(REG_RBX)};
  registers.links = {get(REG_R10), get(REG_R15), get(REG_RCX), get(REG_R9), get(REG_R8), get(REG_RAX)};
  registers.system_call_arguments = {get(REG_RDI), get(REG_RSI)};

  // SYSCALL leaves its return address in rcx and the flags in r11. Both must match, because a jump through
  // rcx also leaves the pc equal to rcx. To restart a call, the kernel moves the pc back over the
  // instruction.
  constexpr Address kResumeFlag = 0x10000;
  if (((get(REG_R11) ^ get(REG_EFL)) & ~kResumeFlag) != 0) return registers;
  if (get(REG_RCX) == registers.pc + kSystemCallSize) {
    registers.system_call = SystemCall::kInterrupted;
  } else if (get(REG_RCX) == registers.pc) {
    registers.system_call = saved[REG_RAX] == -EINTR ? SystemCall::kInterrupted : SystemCall::kCompleted;
  }
  return registers;
}

bool MayBePollOf(const Registers& registers, Address poll_fd) {
  return static_cast<uint32_t>(registers.system_call_arguments[0]) == poll_fd;
}

}  // namespace profiler::cpu
