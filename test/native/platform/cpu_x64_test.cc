#include <ucontext.h>

#include <cerrno>

#include "platform/cpu.h"
#include "support/check.h"

namespace profiler::cpu {
namespace {

using std::string_literals::operator""s;

std::string AfterNops(const std::string& code) { return std::string(kInstructionWindow, '\x90') + code; }

TEST(KnowsEveryFormOfCall) {
  for (const std::string& call : {
           "\xe8\1\2\3\4"s,          // call rel32
           "\xff\xd1"s,              // call rcx
           "\x41\xff\xd2"s,          // call r10
           "\xff\x10"s,              // call [rax]
           "\x41\xff\x55\x10"s,      // call [r13+16]
           "\x41\xff\x95\1\2\3\4"s,  // call [r13+disp32]
           "\xff\x15\1\2\3\4"s,      // call [rip+disp32]
           "\xff\x14\x24"s,          // call [rsp]
           "\xff\x54\xc8\x08"s,      // call [rax+rcx*8+8]
           "\xff\x94\xc8\1\2\3\4"s,  // call [rax+rcx*8+disp32]
           "\xff\x14\xcd\1\2\3\4"s,  // call [rcx*8+disp32]
       }) {
    EXPECT(EndsWithCall(call) && EndsWithCall(AfterNops(call)));
    EXPECT(!EndsWithCall(AfterNops(call + "\x90")));
    EXPECT(!EndsWithCall(AfterNops(call.substr(0, call.size() - 1))));
  }
  // Jumps, a push and a return.
  for (const std::string& other : {"\xe9\1\2\3\4"s, "\xff\xe1"s, "\xff\x75\x08"s, "\xc3"s}) {
    EXPECT(!EndsWithCall(AfterNops(other)));
  }
  EXPECT(!EndsWithCall(""));
}

TEST(KnowsADeoptExit) {
  EXPECT(StartsWithDeoptExit("\x41\xff\x55\xd8", 0));
  EXPECT(!StartsWithDeoptExit("\x41\xff\xd2\x90", 0));
  EXPECT(!StartsWithDeoptExit("", 0));
}

TEST(KnowsWhereAFunctionHasNoFrame) {
  const std::string prologue = "\x8b\x59\xf4\x55\x48\x89\xe5\x56";
  EXPECT(IsBeforeFrameSetup(prologue, 0) && IsBeforeFrameSetup(prologue, 4));
  EXPECT(!IsBeforeFrameSetup(prologue, 7) && !IsBeforeFrameSetup(AfterNops(""), 0));
  const std::string epilogue = AfterNops("\x48\x8b\xe5\x5d");
  EXPECT(MayHaveLeftFrame(epilogue) && MayHaveLeftFrame(epilogue + "\x48\x83\xf9\x02"));
  EXPECT(!MayHaveLeftFrame(AfterNops("\x48\x8b\xe5")) &&
         !MayHaveLeftFrame(epilogue + std::string(40, '\x90')));
}

TEST(FindsBranchesThatStayInTheCode) {
  const std::string code =
      "\x0f\x84\x05\0\0\0"          // 0: je 11
      "\xe9\xf5\xff\xff\xff"        // 6: jmp 0
      "\xe9\xf6\xff\xff\xff\xcc"    // 11: jmp 6, int3
      "\xeb\xf8\xcc"                // 17: jmp 11, int3
      "\xe9\0\1\0\0"                // 20: jmp past the end
      "\xe9\0\xff\xff\xff\xe9\0"s;  // 25: jmp before the start, and one cut short
  std::string found;
  for (const Branch& branch : FindBranches(code)) {
    found += std::to_string(branch.from) + ">" + std::to_string(branch.to) +
             (branch.ends_deferred_block ? "! " : " ");
  }
  EXPECT_EQ(found, "0>11 6>0 11>6! 17>11! ");
}

TEST(TellsASystemCallFromTheRegisters) {
  constexpr greg_t kPc = 0x1000;
  constexpr greg_t kFlags = 0x246;
  const auto read = [](greg_t rcx, greg_t r11, greg_t rax) {
    ucontext_t context{};
    greg_t* saved = context.uc_mcontext.gregs;
    saved[REG_RIP] = kPc;
    saved[REG_EFL] = kFlags;
    saved[REG_RCX] = rcx;
    saved[REG_R11] = r11;
    saved[REG_RAX] = rax;
    return ReadRegisters(&context).system_call;
  };
  EXPECT_EQ(read(kPc, kFlags, 0), SystemCall::kCompleted);
  EXPECT_EQ(read(kPc, kFlags, -EINTR), SystemCall::kInterrupted);
  EXPECT_EQ(read(kPc + 2, kFlags, 0), SystemCall::kInterrupted);
  EXPECT_EQ(read(kPc, 0, 0), SystemCall::kNone);
  EXPECT_EQ(read(kPc + 64, kFlags, 0), SystemCall::kNone);
}

}  // namespace
}  // namespace profiler::cpu
