// Any jumps, calls and exits give an answer for every instruction, and it is a call that some exit lies in.
#include <set>

#include "base/byte_cursor.h"
#include "resolve/maglev_positions.h"
#include "support/encoders.h"
#include "support/fuzz.h"

namespace profiler::test {
namespace {

void InferPositions(std::string_view bytes) {
  constexpr int kCodeSize = 256;
  std::string code(kCodeSize + kWordSize, '\x90');
  std::vector<Safepoint> safepoints;
  PositionTable exits;
  std::vector<InlinedCall> calls;
  for (ByteCursor input(bytes); !input.is_at_end();) {
    const int choice = input.Byte() % 7;
    const int first = input.Byte();
    const int second = input.Byte();
    const auto put = [&](const std::string& instruction) {
      code.replace(first, instruction.size(), instruction);
    };
    if (choice == 0) put("\x0f\x84" + LittleEndian(second - first - 6, 4));
    if (choice == 1) put("\xe9" + LittleEndian(second - first - 5, 4));
    if (choice == 2) put("\xe9" + LittleEndian(second - first - 5, 4) + "\xcc");
    if (choice == 3) put(LittleEndian(second, 1));
    if (choice == 4) safepoints.push_back({first, second});
    if (choice == 5)
      exits.push_back({(exits.empty() ? 0 : exits.back().code_offset) + first, {1, second % 8 - 2}});
    if (choice == 6) calls.push_back({{1, first % static_cast<int>(calls.size() + 1) - 1}, 0});
  }

  std::set<int32_t> possible = {kNotInlined};
  for (const PositionEntry& exit : exits) {
    int32_t id = exit.position.inlining_id;
    while (possible.insert(id).second && static_cast<size_t>(id) < calls.size())
      id = calls[id].position.inlining_id;
  }
  const MaglevPositions positions(code, safepoints, exits, calls);
  for (int32_t offset = -1; offset <= kCodeSize; offset++) {
    Require(possible.count(positions.InliningIdAt(offset, calls)) == 1);
  }

  cpu::EndsWithCall(bytes);
  cpu::MayHaveLeftFrame(bytes);
  for (const cpu::Branch& branch : cpu::FindBranches(bytes)) Require(branch.to < bytes.size());
}

}  // namespace
}  // namespace profiler::test

FUZZ_WITH(profiler::test::InferPositions)
