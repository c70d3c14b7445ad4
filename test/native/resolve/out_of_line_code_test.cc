#include "resolve/out_of_line_code.h"

#include "support/check.h"

namespace profiler::test {
namespace {

int32_t ScriptOffsetAt(const PositionTable& table, int32_t code_offset) {
  return FindAtOrBefore(table, code_offset)->position.script_offset;
}

TEST(ATrailingSlowPathHasThePositionOfItsBranch) {
  PositionTable table = {{0, {10}}, {40, {20, 0}}, {80, {30}}};
  // The path at 160 is entered from the one at 120, and that at 180 from two places.
  PlaceTrailingCode({{10, 100, false},
                     {20, 180, false},
                     {50, 120, false},
                     {60, 180, false},
                     {70, 204, false},
                     {110, 16, true},
                     {130, 160, false},
                     {150, 56, true}},
                    200, &table);
  const std::vector<std::pair<int32_t, int32_t>> expected = {
      {45, 20}, {99, 30}, {100, 10}, {125, 20}, {165, 20}, {185, kNoOffset}, {204, kNoOffset}};
  for (const auto& [code, script] : expected) EXPECT_EQ(ScriptOffsetAt(table, code), script);
  EXPECT_EQ(FindAtOrBefore(table, 165)->position.inlining_id, 0);
}

TEST(TheSlowPathOfAnAllocationHasOnlyWhatItsNeighboursShare) {
  const PositionTable original = {{0, {10}}, {30, {20, 0}}, {46, {21, 0}}, {100, {5}}, {170, {40}}};
  const std::vector<cpu::Branch> branches = {{10, 120, false}, {40, 140, false}, {60, 170, false},
                                             {70, 200, false}, {130, 16, false}, {150, 46, false},
                                             {180, 66, false}, {205, 76, false}, {220, 76, false}};
  PositionTable table = original;
  PlaceTrailingCode(branches, 240, &table);
  PlaceAllocationPaths(branches, original, {{{15}, 0}}, &table);
  // The path at 170 has a position of its own, and that at 200 is a write barrier.
  const std::vector<std::pair<int32_t, int32_t>> expected = {{110, 5}, {125, 10}, {145, kNoOffset},
                                                             {160, 5}, {175, 40}, {210, 21}};
  for (const auto& [code, script] : expected) EXPECT_EQ(ScriptOffsetAt(table, code), script);
  EXPECT_EQ(FindAtOrBefore(table, 145)->position.inlining_id, 0);
}

}  // namespace
}  // namespace profiler::test
