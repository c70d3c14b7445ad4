// The decoders take any bytes, and what they give keeps the promises that its users rely on.
#include <algorithm>

#include "base/byte_cursor.h"
#include "layout/opcode_tables.h"
#include "support/encoders.h"
#include "support/fuzz.h"

namespace profiler::test {
namespace {

void RequireOrder(const PositionTable& table) {
  Require(std::is_sorted(table.begin(), table.end(), [](const PositionEntry& a, const PositionEntry& b) {
    return a.code_offset < b.code_offset;
  }));
}

void DecodeAsEveryTable(std::string_view bytes) {
  for (const bool is_unsigned : {false, true}) {
    const PositionTable table = DecodePositions(bytes, is_unsigned);
    RequireOrder(table);
    const std::string encoded = EncodePositions(table, is_unsigned);
    Require(EncodePositions(DecodePositions(encoded, is_unsigned), is_unsigned) == encoded);
  }
  RequireOrder(DecodeDeoptExits(bytes, 17));

  int32_t id = 0;
  for (const InlinedCall& call : DecodeInlinedCalls(bytes)) Require(call.position.inlining_id < id++);

  const std::vector<Safepoint> safepoints = DecodeMaglevSafepoints(bytes, bytes.size() % 2 == 0);
  Require(safepoints.empty() || MaglevSafepointTableSize(bytes, bytes.size() % 2 == 0) <= bytes.size());
  for (const Safepoint& safepoint : safepoints) {
    Require(safepoint.return_offset >= 0 && safepoint.deopt_exit_offset >= 0);
  }

  ByteCursor parts(bytes);
  // Copies, so that reading past one is seen.
  const std::string lengths(parts.Take(parts.Byte()));
  const std::string bytecode(parts.Take(parts.Byte()));
  const PositionTable positions = DecodePositions(parts.Take(bytes.size()), false);
  RequireOrder(MapBaselinePositions(lengths, bytecode, kBytecodeSizes14, positions));
  for (const std::string_view counts : {kTranslationOperands11, kTranslationOperands14}) {
    Require(DecodeTranslation(lengths, bytecode, counts).size() <= bytes.size());
  }
}

}  // namespace
}  // namespace profiler::test

FUZZ_WITH(profiler::test::DecodeAsEveryTable)
