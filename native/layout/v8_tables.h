// Decoders for the tables that V8 keeps beside its code. They are safe on any bytes, and give an empty result
// for an inconsistent table.
#ifndef PROFILER_LAYOUT_V8_TABLES_H_
#define PROFILER_LAYOUT_V8_TABLES_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace profiler {

constexpr int32_t kNoOffset = -1;
constexpr int32_t kNotInlined = -1;
// The bytecode offset that a function has before its first bytecode runs.
constexpr int32_t kFunctionEntry = -1;

struct SourcePosition {
  int32_t script_offset = kNoOffset;
  int32_t inlining_id = kNotInlined;
};

struct PositionEntry {
  int32_t code_offset;
  SourcePosition position;
};
// In order of code offset.
using PositionTable = std::vector<PositionEntry>;

PositionTable DecodePositions(std::string_view bytes, bool has_unsigned_code_offsets);

// The last entry at or before the offset, or null.
const PositionEntry* FindAtOrBefore(const PositionTable& table, int32_t code_offset);
const PositionEntry* FindExactly(const PositionTable& table, int32_t code_offset);

struct InlinedCall {
  // Where the caller made the call.
  SourcePosition position;
  // The index of the callee among the code's literals, or -1 if the callee is the outermost function itself.
  int32_t literal_index;
};
// The result is indexed by inlining id. A caller always comes before its callees.
std::vector<InlinedCall> DecodeInlinedCalls(std::string_view bytes);

// Turns a bytecode's position table into that of the baseline code made from it.
PositionTable MapBaselinePositions(std::string_view offset_table, std::string_view bytecode,
                                   std::string_view bytecode_sizes, const PositionTable& bytecode_positions);

// The position at which each deoptimization exit would resume, from the relocation entries.
PositionTable DecodeDeoptExits(std::string_view relocations, int first_deopt_mode);

struct Safepoint {
  int32_t return_offset;
  int32_t deopt_exit_offset;
  int32_t deopt_point = -1;
};
// The calls that have a deoptimization exit, from Maglev's safepoint table.
constexpr size_t kMaglevSafepointHeaderSize = 16;
size_t MaglevSafepointTableSize(std::string_view header, bool starts_with_slots = true);
std::vector<Safepoint> DecodeMaglevSafepoints(std::string_view table, bool starts_with_slots = true);

}  // namespace profiler

#endif  // PROFILER_LAYOUT_V8_TABLES_H_
