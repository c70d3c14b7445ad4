#include "platform/cpu.h"

namespace profiler::cpu {
namespace {

using std::string_view_literals::operator""sv;

constexpr auto kPushFpAndCopySp = "\x55\x48\x89\xe5"sv;
constexpr auto kRestoreSpAndPopFp = "\x48\x8b\xe5\x5d"sv;
constexpr auto kCallThroughRootRegister = "\x41\xff\x55"sv;
constexpr uint8_t kCallRelative = 0xe8;
constexpr uint8_t kJumpNear = 0xe9;
constexpr uint8_t kJumpShort = 0xeb;
constexpr uint8_t kTrap = 0xcc;

uint8_t ByteAt(std::string_view code, size_t index) {
  return index < code.size() ? static_cast<uint8_t>(code[index]) : 0;
}

// The length of FF /2 (an indirect call) with this ModRM and SIB byte, or 0 for another instruction.
size_t IndirectCallLength(uint8_t modrm, uint8_t sib) {
  if (((modrm >> 3) & 7) != 2) return 0;
  const int mode = modrm >> 6;
  if (mode == 3) return 2;
  const bool has_sib = (modrm & 7) == 4;
  const bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
  const size_t displacement = mode == 2 || has_no_base ? 4 : static_cast<size_t>(mode);
  return (has_sib ? 3 : 2) + displacement;
}

}  // namespace

const bool kHasLinkRegister = false;

Address WithoutSignature(Address return_address) { return return_address; }

bool EndsWithCall(std::string_view code) {
  constexpr size_t kCallRelativeSize = 5;
  if (code.size() >= kCallRelativeSize && ByteAt(code, code.size() - kCallRelativeSize) == kCallRelative) {
    return true;
  }
  for (size_t length = 2; length <= code.size() && length < kInstructionWindow; length++) {
    const size_t at = code.size() - length;
    if (ByteAt(code, at) == 0xff &&
        IndirectCallLength(ByteAt(code, at + 1), ByteAt(code, at + 2)) == length) {
      return true;
    }
  }
  return false;
}

bool StartsWithDeoptExit(std::string_view code, size_t) {
  return code.substr(0, kCallThroughRootRegister.size()) == kCallThroughRootRegister;
}

bool MayHaveLeftFrame(std::string_view before) {
  constexpr size_t kLongestArgumentDrop = 28;
  const size_t found = before.rfind(kRestoreSpAndPopFp);
  return found != std::string_view::npos &&
         before.size() - found <= kRestoreSpAndPopFp.size() + kLongestArgumentDrop;
}

bool IsBeforeFrameSetup(std::string_view code_start, size_t offset) {
  const size_t found = code_start.find(kPushFpAndCopySp);
  return found != std::string_view::npos && offset < found + kPushFpAndCopySp.size();
}

bool IsAboutToLeaveFrame(std::string_view) { return false; }

// Tries every byte as the start of a jump, instead of decoding the instructions. That is enough, because
// other bytes seldom look like a 32-bit jump that lands inside the code.
std::vector<Branch> FindBranches(std::string_view code) {
  std::vector<Branch> branches;
  const auto add = [&](size_t from, size_t length, int64_t distance, bool is_unconditional) {
    const int64_t to = static_cast<int64_t>(from + length) + distance;
    if (to < 0 || to >= static_cast<int64_t>(code.size())) return;
    const bool ends_block = is_unconditional && distance < 0 && ByteAt(code, from + length) == kTrap;
    branches.push_back({static_cast<uint32_t>(from), static_cast<uint32_t>(to), ends_block});
  };
  const auto distance_at = [&](size_t index) { return Load<int32_t>(AddressOf(code.data() + index)); };
  for (size_t at = 0; at < code.size(); at++) {
    const uint8_t opcode = ByteAt(code, at);
    if (opcode == 0x0f && (ByteAt(code, at + 1) & 0xf0) == 0x80 && at + 6 <= code.size()) {
      add(at, 6, distance_at(at + 2), false);
    } else if (opcode == kJumpNear && at + 5 <= code.size()) {
      add(at, 5, distance_at(at + 1), true);
    } else if (opcode == kJumpShort && ByteAt(code, at + 1) >= 0x80 && ByteAt(code, at + 2) == kTrap) {
      add(at, 2, static_cast<int8_t>(ByteAt(code, at + 1)), true);
    }
  }
  return branches;
}

}  // namespace profiler::cpu
