#include <sys/syscall.h>
#include <ucontext.h>

#include <cerrno>

#include "platform/cpu.h"
#include "platform/instruction_arm64.h"
#include "platform/os.h"

namespace profiler::cpu {
namespace {

constexpr Pattern kSystemCall{0xd4000001};                   // svc #0
constexpr Pattern kPushFirstOfFour{0xa9be03e0, 0xffff83e0};  // stp any, any, [sp, #-32]!
constexpr Pattern kPushRestOfFour{0xa90103e0, 0xffff83e0};   // stp any, any, [sp, #16]

// Signal context. Reads an instruction, or gives 0. The check is needed because code may be mapped as
// execute-only, and the word before it may not be mapped at all.
Instruction Fetch(Address address) {
  return address % kSize == 0 && os::IsReadable(address) ? Load<Instruction>(address) : 0;
}

// On arm64 only the instructions around the pc show a system call. To restart a call, the kernel moves the pc
// back onto it. That looks the same as the one instant before a call is made.
SystemCall FindSystemCall(Address pc, Address number, Address result) {
  constexpr Address kAboveAllNumbers = 1024;
  if (number >= kAboveAllNumbers) return SystemCall::kNone;
  if (kSystemCall.Matches(Fetch(pc - kSize))) {
    return result == static_cast<Address>(-EINTR) ? SystemCall::kInterrupted : SystemCall::kCompleted;
  }
  return kSystemCall.Matches(Fetch(pc)) ? SystemCall::kInterrupted : SystemCall::kNone;
}

// Returns the lowest stack address that is known to have been written. V8 pushes four words by moving sp over
// all four, and stores the upper two last. Between the two stores, a new frame's fixed slots hold whatever an
// earlier frame left there.
Address EndOfWrittenStack(const Registers& registers) {
  constexpr size_t kPushed = 4 * kWordSize;
  constexpr size_t kFixedSlots = 6 * kWordSize;
  const size_t depth = registers.fp - registers.sp;
  const bool is_midway = depth >= kPushed && depth <= kFixedSlots &&
                         kPushRestOfFour.Matches(Fetch(registers.pc)) &&
                         kPushFirstOfFour.Matches(Fetch(registers.pc - kSize));
  return is_midway ? registers.sp + kPushed : registers.sp;
}

}  // namespace

Registers ReadRegisters(const void* signal_context) {
  const mcontext_t& saved = static_cast<const ucontext_t*>(signal_context)->uc_mcontext;
  Registers registers;
  registers.pc = saved.pc;
  registers.sp = saved.sp;
  registers.fp = saved.regs[29];
  registers.link_register = saved.regs[30];
  registers.bytecode_array = saved.regs[20];
  registers.bytecode_offset = saved.regs[19];
  registers.receiver = saved.regs[1];
  registers.system_call = FindSystemCall(saved.pc, saved.regs[8], saved.regs[0]);
  registers.system_call_arguments = {saved.regs[8], saved.regs[1]};
  registers.sp = EndOfWrittenStack(registers);
  return registers;
}

// The call's result has overwritten the descriptor in x0, so this checks the call's number instead.
bool MayBePollOf(const Registers& registers, Address) {
  return registers.system_call_arguments[0] == SYS_epoll_pwait;
}

}  // namespace profiler::cpu
