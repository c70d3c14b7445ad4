#include "layout/translation.h"

#include <array>

#include "base/byte_cursor.h"

namespace profiler {
namespace {

struct Operation {
  size_t opcode = 0;
  std::array<uint64_t, 3> operands{};
};

// The sign is in the lowest bit.
int32_t Signed(uint64_t operand) {
  const auto magnitude = static_cast<int32_t>((operand >> 1) & 0x7fffffff);
  return (operand & 1) != 0 ? -magnitude : magnitude;
}

Operation Next(ByteCursor& cursor, std::string_view operand_counts) {
  Operation operation{cursor.Byte()};
  // The last opcode copies a run of operations from the earlier translation. A value above it is a short form
  // that includes the run's length.
  if (operation.opcode >= operand_counts.size()) {
    return {operand_counts.size() - 1, {operation.opcode - operand_counts.size()}};
  }
  for (size_t i = 0; i < static_cast<size_t>(operand_counts[operation.opcode] - '0'); i++) {
    const uint64_t operand = cursor.Varint();
    if (i < operation.operands.size()) operation.operands[i] = operand;
  }
  return operation;
}

}  // namespace

size_t TranslationLookback(std::string_view translation) {
  ByteCursor cursor(translation);
  cursor.Byte();
  return cursor.Varint();
}

std::vector<TranslatedFrame> DecodeTranslation(std::string_view translation, std::string_view copied_from,
                                               std::string_view operand_counts) {
  // The opcodes of frames are found by their operand counts. The one for an interpreter frame with a return
  // value has the most. The next three are an interpreter frame without a return value, and the two kinds of
  // frame for builtins.
  const size_t first_frame_opcode = operand_counts.find_first_of("56");
  const size_t copy_opcode = operand_counts.size() - 1;

  ByteCursor own(translation);
  ByteCursor base(copied_from);
  int32_t frames_left = Signed(Next(own, operand_counts).operands[2]);
  size_t base_is_behind = 1;
  uint64_t left_to_copy = 0;

  std::vector<TranslatedFrame> frames;
  while (frames_left > 0) {
    Operation operation;
    if (left_to_copy > 0) {
      for (; base_is_behind > 0; base_is_behind--) Next(base, operand_counts);
      operation = Next(base, operand_counts);
      left_to_copy--;
    } else if (operation = Next(own, operand_counts); operation.opcode == copy_opcode) {
      left_to_copy = operation.operands[0];
    } else {
      base_is_behind++;
    }
    if (own.has_failed() || base.has_failed()) return {};

    const size_t frame_kind = operation.opcode - first_frame_opcode;
    if (frame_kind < 2) frames.push_back({Signed(operation.operands[0]), Signed(operation.operands[1])});
    if (frame_kind < 4) frames_left--;
  }
  return frames;
}

}  // namespace profiler
