#include "base/byte_cursor.h"
#include "capture/schedule.h"
#include "layout/opcode_tables.h"
#include "support/check.h"
#include "support/encoders.h"

namespace profiler::test {
namespace {

using std::string_literals::operator""s;

constexpr int kRounds = 300;

std::string Describe(SourcePosition position) {
  return std::to_string(position.script_offset) + "/" + std::to_string(position.inlining_id);
}

std::string Describe(const PositionTable& table) {
  std::string text;
  for (const auto& [offset, position] : table)
    text += std::to_string(offset) + ":" + Describe(position) + " ";
  return text;
}

std::string Describe(const std::vector<InlinedCall>& calls) {
  std::string text;
  for (const auto& [position, literal] : calls)
    text += std::to_string(literal) + ":" + Describe(position) + " ";
  return text;
}

std::string Describe(const std::vector<Safepoint>& safepoints) {
  std::string text;
  for (const auto& [from, to, point] : safepoints) {
    if (to != -1) text += std::to_string(from) + ">" + std::to_string(to) + "#" + std::to_string(point) + " ";
  }
  return text;
}

std::string Describe(const std::vector<TranslatedFrame>& frames) {
  std::string text;
  for (const auto& [offset, literal] : frames)
    text += std::to_string(literal) + "@" + std::to_string(offset) + " ";
  return text;
}

// Of every length up to `bits`.
int32_t Any(Random& random, int bits) {
  const uint64_t length = random() % (bits + 1);
  return static_cast<int32_t>(random() % (uint64_t{1} << length));
}

PositionTable AnyTable(Random& random, int32_t offset) {
  PositionTable table(1 + random() % 20);
  for (PositionEntry& entry : table)
    entry = {offset += Any(random, 24), {Any(random, 30) - 1, Any(random, 16) - 1}};
  return table;
}

std::string WithoutLastByte(const std::string& bytes) { return bytes.substr(0, bytes.size() - 1); }

TEST(CursorGivesZerosPastItsEnd) {
  ByteCursor cursor("\xe5\x8e\x26\x03\x01\x02\x80");
  EXPECT_EQ(cursor.Varint(), 624485);
  EXPECT_EQ(cursor.Zigzag(), -2);
  EXPECT_EQ(cursor.LittleEndian(2), 0x201);
  EXPECT(!cursor.has_failed());
  EXPECT_EQ(cursor.Varint(), 0);
  EXPECT(cursor.has_failed());
}

TEST(DecodesPositionTables) {
  // A statement at the function's entry, then an expression 3 bytes on.
  EXPECT_EQ(Describe(DecodePositions("\x00\x2c\x07\x10"s, false)), "-1:10/-1 2:14/-1 ");
  Random random(1);
  for (int i = 0; i < kRounds; i++) {
    const bool is_unsigned = i % 2 == 0;
    const PositionTable table = AnyTable(random, kFunctionEntry);
    const std::string bytes = EncodePositions(table, is_unsigned);
    EXPECT_EQ(Describe(DecodePositions(bytes, is_unsigned)), Describe(table));
    EXPECT(DecodePositions(WithoutLastByte(bytes), is_unsigned).empty());
  }
}

TEST(APositionInAnotherLanguageIsNoOffset) {
  EXPECT_EQ(Describe(DecodePositions("\x02\x2e", false)), "0:-1/-1 ");
}

TEST(RefusesAnOffsetBeyondAnyCode) {
  EXPECT(DecodePositions(EncodePositions({{1 << 30, {1}}}, false), false).empty());
  EXPECT(DecodePositions(Varint(~uint64_t{0}) + "\x02", true).empty());
}

TEST(FindsTheLastEntryAtOrBeforeAnOffset) {
  const PositionTable table = {{2, {20}}, {5, {50}}, {5, {51}}, {9, {90}}};
  EXPECT(FindAtOrBefore(table, 1) == nullptr && FindAtOrBefore({}, 1) == nullptr);
  EXPECT(FindAtOrBefore(table, 4) == table.data());
  EXPECT(FindAtOrBefore(table, 5) == &table[2] && FindExactly(table, 5) == &table[2]);
  EXPECT(FindAtOrBefore(table, 99) == &table[3] && FindExactly(table, 99) == nullptr);
}

TEST(DecodesInlinedCallsUnlessTheyFormACircle) {
  Random random(2);
  for (int i = 0; i < kRounds; i++) {
    std::vector<InlinedCall> calls;
    for (int id = 0; id <= i % 20; id++) {
      calls.push_back({{Any(random, 29), Any(random, 8) % (id + 1) - 1}, Any(random, 20) - 1});
    }
    EXPECT_EQ(Describe(DecodeInlinedCalls(EncodeInlinedCalls(calls))), Describe(calls));
    EXPECT(DecodeInlinedCalls(WithoutLastByte(EncodeInlinedCalls(calls))).empty());
    calls.back().position.inlining_id = i % 20;
    EXPECT(DecodeInlinedCalls(EncodeInlinedCalls(calls)).empty());
  }
}

TEST(MapsBytecodePositionsToBaselineCode) {
  // Four prefixes, a bytecode with no operand and one with two.
  constexpr std::string_view kSizes =
      "111113"
      "111115"
      "111119";
  const std::string bytecode =
      "\4"
      "\5ab"
      "\0\5aabb"
      "\1\5aaaabbbb"
      "\2\5aabb"
      "\4"s;
  const std::string lengths =
      Varint(7) + Varint(0) + Varint(300) + Varint(10) + Varint(20) + Varint(1) + Varint(5);
  const PositionTable positions = {{kFunctionEntry, {1}}, {1, {2}}, {10, {3}}, {26, {4}}};
  const auto map = [&](const std::string& table, const std::string& code) {
    return Describe(MapBaselinePositions(table, code, kSizes, positions));
  };
  EXPECT_EQ(map(lengths, bytecode), "0:1/-1 7:2/-1 317:3/-1 338:4/-1 ");
  EXPECT_EQ(map(WithoutLastByte(lengths), bytecode), "");
  EXPECT_EQ(map(lengths, WithoutLastByte(bytecode)), "");
  EXPECT_EQ(map(lengths, WithoutLastByte(bytecode) + "\5"), "");
  EXPECT_EQ(map(lengths, WithoutLastByte(bytecode) + "\6"), "");
}

// An operand that scales takes 1, 2 and 4 bytes.
TEST(BytecodeSizesAgreeAcrossOperandWidths) {
  for (const std::string_view sizes :
       {kBytecodeSizes11, kBytecodeSizes12, kBytecodeSizes13, kBytecodeSizes14}) {
    const size_t count = sizes.size() / 3;
    EXPECT_EQ(sizes.size() % 3, 0);
    for (size_t i = 0; i < count; i++)
      EXPECT_EQ(sizes[2 * count + i] - sizes[i], 3 * (sizes[count + i] - sizes[i]));
  }
}

TEST(DecodesDeoptExitsAmongOtherRelocations) {
  Random random(3);
  for (int i = 0; i < kRounds; i++) {
    const int first_mode = 14 + i % 4;
    const PositionTable exits = AnyTable(random, 0);
    const std::string bytes = EncodeDeoptExits(exits, first_mode);
    EXPECT_EQ(Describe(DecodeDeoptExits(bytes, first_mode)), Describe(exits));
    EXPECT(DecodeDeoptExits(bytes.substr(1), first_mode).empty());
  }
}

TEST(DecodesTranslationsThatCopyFromAnother) {
  Random random(5);
  for (const std::string_view counts :
       {kTranslationOperands11, kTranslationOperands12, kTranslationOperands13, kTranslationOperands14}) {
    for (int i = 0; i < 40; i++) {
      std::vector<TranslatedFrame> basis(1 + i % 8);
      for (TranslatedFrame& frame : basis) frame = {Any(random, 20) - 1, Any(random, 10)};
      std::vector<TranslatedFrame> frames = basis;
      frames[random() % frames.size()].bytecode_offset++;
      if (i % 3 == 0) frames.push_back({7, 8});
      const std::string whole = EncodeTranslation(basis, counts);
      const std::string copying = EncodeTranslation(frames, counts, basis, whole.size());
      EXPECT_EQ(TranslationLookback(copying), whole.size());
      EXPECT_EQ(Describe(DecodeTranslation(whole, "", counts)), Describe(basis));
      EXPECT_EQ(Describe(DecodeTranslation(copying, whole, counts)), Describe(frames));
      EXPECT(DecodeTranslation(whole.substr(0, 6), "", counts).empty());
      EXPECT(basis.size() == 1 || DecodeTranslation(copying, "", counts).empty());
    }
  }
}

TEST(DecodesMaglevSafepoints) {
  Random random(4);
  for (int i = 0; i < kRounds; i++) {
    std::vector<Safepoint> safepoints(1 + i);
    for (Safepoint& safepoint : safepoints) {
      const int32_t exit = Any(random, i % 30) - 1;
      safepoint = {Any(random, i % 30), exit, exit < 0 ? -1 : Any(random, i % 17)};
    }
    const bool has_slots_first = i % 2 == 0;
    const std::string bytes = EncodeMaglevSafepoints(safepoints, i % 5, has_slots_first);
    EXPECT_EQ(MaglevSafepointTableSize(bytes.substr(0, kMaglevSafepointHeaderSize), has_slots_first),
              Describe(safepoints).empty() ? 0 : bytes.size());
    EXPECT_EQ(Describe(DecodeMaglevSafepoints(bytes, has_slots_first)), Describe(safepoints));
    EXPECT(DecodeMaglevSafepoints(WithoutLastByte(bytes), has_slots_first).empty());
  }
}

}  // namespace
}  // namespace profiler::test
