#include "layout/v8_tables.h"

#include <algorithm>
#include <string>

#include "base/byte_cursor.h"

namespace profiler {
namespace {

constexpr int64_t kMaxCodeOffset = int64_t{1} << 30;

SourcePosition UnpackPosition(uint64_t bits) {
  const bool is_in_another_language = (bits & 1) != 0;
  const auto script_offset = static_cast<int32_t>((bits >> 1) & 0x3fffffff) - 1;
  return {is_in_another_language ? kNoOffset : script_offset,
          static_cast<int32_t>((bits >> 31) & 0xffff) - 1};
}

// Adds `step` to the offset. Returns false if the sum is too large to be an offset in any code.
bool Advance(int32_t* offset, uint64_t step) {
  if (step > kMaxCodeOffset || *offset + static_cast<int64_t>(step) > kMaxCodeOffset) return false;
  *offset += static_cast<int32_t>(step);
  return true;
}

// 0 if there is no whole bytecode at the start of `code`.
size_t BytecodeSize(std::string_view code, std::string_view sizes) {
  // The first opcodes are prefixes: Wide and ExtraWide, then the debugger's versions of the two.
  constexpr size_t kPrefixCount = 4;
  const size_t kinds = sizes.size() / 3;
  ByteCursor cursor(code);
  size_t opcode = cursor.Byte();
  size_t width = 0;
  if (opcode < kPrefixCount) {
    width = 1 + opcode % 2;
    opcode = cursor.Byte();
  }
  if (cursor.has_failed() || opcode >= kinds) return 0;
  const size_t size = static_cast<size_t>(sizes[width * kinds + opcode] - '0') + (width > 0 ? 1 : 0);
  return size <= code.size() ? size : 0;
}

struct SafepointFormat {
  size_t count;
  bool has_exits;
  size_t register_bytes;
  size_t pc_bytes;
  size_t index_bytes;

  SafepointFormat(ByteCursor& header, bool starts_with_slots) {
    header.Take(starts_with_slots ? 4 : 0);
    count = header.LittleEndian(4);
    const uint64_t configuration = header.LittleEndian(4);
    header.Take(starts_with_slots ? 4 : 8);
    has_exits = (configuration & 1) != 0;
    register_bytes = (configuration >> 1) & 7;
    pc_bytes = (configuration >> 4) & 7;
    index_bytes = (configuration >> 7) & 7;
  }
};

}  // namespace

PositionTable DecodePositions(std::string_view bytes, bool has_unsigned_code_offsets) {
  PositionTable table;
  table.reserve(bytes.size() / 2);  // An entry takes at least two bytes.
  ByteCursor cursor(bytes);
  int32_t code_offset = kFunctionEntry;
  uint64_t position = 0;
  while (!cursor.is_at_end()) {
    // The low bits, or in older versions the sign, say what kind of position it is.
    const uint64_t step = cursor.Varint() >> (has_unsigned_code_offsets ? 2 : 1);
    position += static_cast<uint64_t>(cursor.Zigzag());
    if (cursor.has_failed() || !Advance(&code_offset, step)) return {};
    table.push_back({code_offset, UnpackPosition(position)});
  }
  return table;
}

const PositionEntry* FindAtOrBefore(const PositionTable& table, int32_t code_offset) {
  const auto after =
      std::upper_bound(table.begin(), table.end(), code_offset,
                       [](int32_t offset, const PositionEntry& entry) { return offset < entry.code_offset; });
  return after == table.begin() ? nullptr : &*(after - 1);
}

const PositionEntry* FindExactly(const PositionTable& table, int32_t code_offset) {
  const PositionEntry* entry = FindAtOrBefore(table, code_offset);
  return entry != nullptr && entry->code_offset == code_offset ? entry : nullptr;
}

std::vector<InlinedCall> DecodeInlinedCalls(std::string_view bytes) {
  std::vector<InlinedCall> calls;
  for (ByteCursor cursor(bytes); !cursor.is_at_end();) {
    const SourcePosition position = UnpackPosition(cursor.LittleEndian(8));
    const auto literal_index = static_cast<int32_t>(cursor.LittleEndian(4));
    cursor.Take(4);
    if (cursor.has_failed() || position.inlining_id >= static_cast<int32_t>(calls.size())) return {};
    calls.push_back({position, literal_index});
  }
  return calls;
}

PositionTable MapBaselinePositions(std::string_view offset_table, std::string_view bytecode,
                                   std::string_view bytecode_sizes, const PositionTable& bytecode_positions) {
  PositionTable table;
  ByteCursor lengths(offset_table);
  int32_t code_offset = 0;
  table.reserve(bytecode_positions.size());
  auto next = bytecode_positions.begin();
  // The first length is the prologue's. The lengths and the bytecodes must end together, which proves that
  // `bytecode_sizes` fits this V8.
  for (int32_t at = kFunctionEntry; at < static_cast<int32_t>(bytecode.size());) {
    const auto first = next;
    while (next != bytecode_positions.end() && next->code_offset <= at) ++next;
    if (next != first) table.push_back({code_offset, (next - 1)->position});
    const size_t size = at == kFunctionEntry ? 1 : BytecodeSize(bytecode.substr(at), bytecode_sizes);
    if (size == 0 || !Advance(&code_offset, lengths.Varint()) || lengths.has_failed()) return {};
    at += static_cast<int32_t>(size);
  }
  if (!lengths.is_at_end()) return {};
  return table;
}

PositionTable DecodeDeoptExits(std::string_view relocations, int first_deopt_mode) {
  enum DeoptMode : uint8_t { kScriptOffset, kInliningId, kReason, kId, kNodeId };
  // The two modes before the first deopt mode are arm64's constant and veneer pools. Each has a size as its
  // data.
  constexpr int kPoolModes = 2;
  constexpr int kLongFormTag = 3;
  constexpr int kShortStepBits = 6;
  // V8 writes the entries backwards, and PC_JUMP is the last mode.
  const std::string forwards(relocations.rbegin(), relocations.rend());
  const int jump_mode = first_deopt_mode + kNodeId + 1;

  PositionTable exits;
  int32_t code_offset = 0;
  int32_t script_offset = kNoOffset;
  for (ByteCursor cursor(forwards); !cursor.is_at_end();) {
    const uint8_t head = cursor.Byte();
    const bool is_long = (head & 3) == kLongFormTag;
    const int mode = head >> 2;
    uint64_t step = head >> 2;
    if (is_long) step = mode == jump_mode ? cursor.Varint() << kShortStepBits : cursor.Byte();
    if (!Advance(&code_offset, step)) return {};

    if (is_long && mode < first_deopt_mode && mode >= first_deopt_mode - kPoolModes) cursor.Take(4);
    const int deopt_mode = is_long ? mode - first_deopt_mode : -1;
    if (deopt_mode >= kScriptOffset && deopt_mode <= kNodeId) {
      const auto data = static_cast<int32_t>(cursor.LittleEndian(deopt_mode == kReason ? 1 : 4));
      if (deopt_mode == kScriptOffset) script_offset = data;
      if (deopt_mode == kInliningId) exits.push_back({code_offset, {script_offset, data}});
    }
    if (cursor.has_failed()) return {};
  }
  return exits;
}

size_t MaglevSafepointTableSize(std::string_view header, bool starts_with_slots) {
  ByteCursor cursor(header);
  const SafepointFormat format(cursor, starts_with_slots);
  if (cursor.has_failed() || !format.has_exits) return 0;
  return kMaglevSafepointHeaderSize +
         format.count * (2 * format.pc_bytes + format.index_bytes + 1 + format.register_bytes);
}

std::vector<Safepoint> DecodeMaglevSafepoints(std::string_view table, bool starts_with_slots) {
  std::vector<Safepoint> safepoints;
  ByteCursor cursor(table);
  const SafepointFormat format(cursor, starts_with_slots);
  for (size_t i = 0; format.has_exits && i < format.count; i++) {
    const uint64_t return_offset = cursor.LittleEndian(format.pc_bytes);
    const uint64_t point_plus_one = cursor.LittleEndian(format.index_bytes) & 0x7fffffff;
    const uint64_t exit_plus_one = cursor.LittleEndian(format.pc_bytes);
    cursor.Take(1 + format.register_bytes);
    if (cursor.has_failed() || return_offset > kMaxCodeOffset || exit_plus_one > kMaxCodeOffset) return {};
    if (exit_plus_one == 0) continue;
    safepoints.push_back({static_cast<int32_t>(return_offset), static_cast<int32_t>(exit_plus_one) - 1,
                          static_cast<int32_t>(point_plus_one) - 1});
  }
  return safepoints;
}

}  // namespace profiler
