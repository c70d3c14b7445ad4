#include <unordered_set>

#include "platform/cpu.h"
#include "platform/instruction_arm64.h"

namespace profiler::cpu {
namespace {

constexpr Pattern kTrap{0xd4200000};                          // brk #0
constexpr Pattern kCopySpToFp{0x910003fd};                    // mov fp, sp
constexpr Pattern kCopyFpToSp{0x910003bf};                    // mov sp, fp
constexpr Pattern kPopFpAndLink{0xa8c17bfd};                  // ldp fp, lr, [sp], #16
constexpr Pattern kSaveFpAndLink{0xa9007bfd, 0xff407fff};     // stp fp, lr, [sp, #any], moving sp or not
constexpr Pattern kCall{0x94000000, 0xfc000000};              // bl
constexpr Pattern kCallRegister{0xd63f0000, 0xfffffc1f};      // blr
constexpr Pattern kJump{0x14000000, 0xfc000000};              // b
constexpr Pattern kJumpRegister{0xd61f0000, 0xffbff000};      // br, ret, and those that check a signature
constexpr Pattern kJumpOnFlags{0x54000000, 0xff000000};       // b.cond
constexpr Pattern kJumpOnZero{0x34000000, 0x7e000000};        // cbz, cbnz
constexpr Pattern kJumpOnBit{0x36000000, 0x7e000000};         // tbz, tbnz
constexpr Pattern kConstantPoolHead{0x5800001f, 0xff00001f};  // ldr xzr, with the pool's length as operand

// The instruction at an offset. Past the end it gives 0, which is not a valid instruction.
Instruction At(std::string_view code, size_t offset) {
  return offset < code.size() && code.size() - offset >= kSize ? Load<Instruction>(AddressOf(&code[offset]))
                                                               : 0;
}

// Decodes a signed field that counts instructions into a distance in bytes.
int64_t Distance(Instruction instruction, int lowest_bit, int width) {
  const auto at_top = static_cast<int32_t>(instruction << (32 - lowest_bit - width));
  return int64_t{at_top >> (32 - width)} * static_cast<int64_t>(kSize);
}

// 0 for an instruction that is no branch.
int64_t BranchDistance(Instruction instruction) {
  if (kJump.Matches(instruction)) return Distance(instruction, 0, 26);
  if (kJumpOnBit.Matches(instruction)) return Distance(instruction, 5, 14);
  const bool is_conditional = kJumpOnFlags.Matches(instruction) || kJumpOnZero.Matches(instruction);
  return is_conditional ? Distance(instruction, 5, 19) : 0;
}

bool NeverFallsThrough(Instruction instruction) {
  return kJump.Matches(instruction) || kJumpRegister.Matches(instruction) || kTrap.Matches(instruction);
}

}  // namespace

const bool kHasLinkRegister = true;

// XPACLRI, spelled as the hint that processors without pointer authentication skip.
Address WithoutSignature(Address return_address) {
  asm("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(return_address) : : "x30");
  return return_address;
}

bool EndsWithCall(std::string_view code) {
  const Instruction last = At(code, code.size() - kSize);
  return kCall.Matches(last) || kCallRegister.Matches(last);
}

// A deoptimization exit is a call backwards, to a jump that all exits of the code share. No other call in the
// code has its target inside that code.
bool StartsWithDeoptExit(std::string_view code, size_t offset) {
  const Instruction first = At(code, 0);
  const int64_t distance = Distance(first, 0, 26);
  return kCall.Matches(first) && distance < 0 && static_cast<size_t>(-distance) <= offset;
}

bool MayHaveLeftFrame(std::string_view before) {
  for (size_t end = before.size(); end >= kSize; end -= kSize) {
    const Instruction instruction = At(before, end - kSize);
    if (kPopFpAndLink.Matches(instruction)) return true;
    if (NeverFallsThrough(instruction)) break;
  }
  return false;
}

bool IsBeforeFrameSetup(std::string_view code_start, size_t offset) {
  for (size_t at = 0; at < code_start.size(); at += kSize) {
    if (kCopySpToFp.Matches(At(code_start, at))) return offset <= at;
  }
  return false;
}

bool IsAboutToLeaveFrame(std::string_view code) {
  for (size_t at = 0; at < code.size(); at += kSize) {
    const Instruction instruction = At(code, at);
    if (kCopyFpToSp.Matches(instruction) || (at == 0 && kPopFpAndLink.Matches(instruction))) return true;
    if (kSaveFpAndLink.Matches(instruction) || kCopySpToFp.Matches(instruction) ||
        NeverFallsThrough(instruction)) {
      break;
    }
  }
  return false;
}

std::vector<Branch> FindBranches(std::string_view code) {
  // A branch on one bit reaches only 32 KB. Near that limit V8 sends it through a veneer, which is a plain
  // jump that can be placed anywhere.
  constexpr int64_t kNearestVeneer = 16 << 10;
  std::vector<Branch> branches;
  std::unordered_set<size_t> veneers;
  for (size_t at = 0; at < code.size(); at += kSize) {
    const Instruction instruction = At(code, at);
    if (kConstantPoolHead.Matches(instruction) && Distance(instruction, 5, 19) > 0) {
      at += static_cast<size_t>(Distance(instruction, 5, 19));
      continue;
    }
    const int64_t distance = BranchDistance(instruction);
    if (distance == 0 || veneers.count(at) != 0) continue;
    size_t to = at + static_cast<size_t>(distance);
    if (kJumpOnBit.Matches(instruction) && distance >= kNearestVeneer && kJump.Matches(At(code, to))) {
      veneers.insert(to);
      to += static_cast<size_t>(BranchDistance(At(code, to)));
    }
    if (to >= code.size()) continue;
    const bool ends_block = kJump.Matches(instruction) && distance < 0 && kTrap.Matches(At(code, at + kSize));
    branches.push_back({static_cast<uint32_t>(at), static_cast<uint32_t>(to), ends_block});
  }
  return branches;
}

}  // namespace profiler::cpu
