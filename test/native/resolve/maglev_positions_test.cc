#include "resolve/maglev_positions.h"

#include "support/check.h"
#include "support/encoders.h"

namespace profiler::test {
namespace {

// The function inlines call 0, which inlines call 1; then it inlines call 2.
class Maglev {
 public:
  Maglev() { JumpIf(180, 316); }

  void Jump(int from, int to) { code_.replace(from, 5, "\xe9" + LittleEndian(to - from - 5, 4)); }
  void JumpIf(int from, int to) { code_.replace(from, 6, "\x0f\x85" + LittleEndian(to - from - 6, 4)); }
  void Defer(int from, int start, int end) {
    JumpIf(from, start);
    Jump(end, from + 6);
    code_.at(end + 5) = '\xcc';
  }

  MaglevPositions Positions() const {
    return {code_,
            {{20, 300}, {60, 304}, {100, 308}, {140, 312}, {220, 320}, {230, 399}},
            {{300, {5}}, {304, {100, 0}}, {308, {200, 1}}, {312, {210, 1}}, {316, {110, 0}}, {320, {300, 2}}},
            calls_};
  }
  int32_t IdAt(int32_t offset) const { return Positions().InliningIdAt(offset, calls_); }

 private:
  std::string code_ = std::string(400, '\x90');
  std::vector<InlinedCall> calls_ = {{{10}, 0}, {{105, 0}, 1}, {{30}, 2}};
};

TEST(CodeBetweenKnownPointsBelongsToTheCallThatHoldsBoth) {
  const Maglev maglev;
  const std::vector<std::pair<int32_t, int32_t>> owners = {
      {5, -1}, {40, -1}, {59, 0}, {80, 0}, {120, 1}, {160, 0}, {180, 0}, {200, -1}, {219, 2}, {240, -1}};
  for (const auto& [offset, id] : owners) EXPECT_EQ(maglev.IdAt(offset), id);
}

TEST(DeferredCodeBelongsToThePlaceThatItReturnsTo) {
  Maglev maglev;
  EXPECT_EQ(maglev.IdAt(245), kNotInlined);
  maglev.Defer(110, 240, 260);
  maglev.Defer(70, 266, 275);
  maglev.Defer(248, 281, 290);
  EXPECT_EQ(maglev.IdAt(245), 1);
  EXPECT_EQ(maglev.IdAt(270), 0);
  EXPECT_EQ(maglev.IdAt(285), 1);
}

TEST(ALoopBelongsToTheCallThatHoldsItsKnownPoints) {
  Maglev maglev;
  EXPECT_EQ(maglev.IdAt(95), 0);
  EXPECT_EQ(maglev.IdAt(145), 0);
  maglev.Jump(150, 90);
  EXPECT_EQ(maglev.IdAt(95), 1);
  EXPECT_EQ(maglev.IdAt(145), 1);
  EXPECT_EQ(maglev.IdAt(160), 0);
}

}  // namespace
}  // namespace profiler::test
