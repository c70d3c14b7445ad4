// That a wrong layout of the real V8 is refuted, and the right one never, is for the tests that run on Node.
#include "resolve/optimized_proof.h"

#include "support/check.h"

namespace profiler {
namespace {

bool IsRefutedBy(Evidence::Claim claim, int agreeing, int disagreeing) {
  Evidence evidence;
  for (int i = 0; i < agreeing; i++) evidence.Add(claim, true);
  for (int i = 0; i < disagreeing; i++) evidence.Add(claim, false);
  return evidence.Refuted() != nullptr;
}

TEST(OneWrongInlinedCallRefutesIfNoneWasRight) {
  EXPECT_EQ(IsRefutedBy(Evidence::Claim::kInlinedCalls, 0, 1), true);
  EXPECT_EQ(IsRefutedBy(Evidence::Claim::kInlinedCalls, 1, 1), false);
}

TEST(TheFewCallsThatV8MisplacesRefuteNothing) {
  EXPECT_EQ(IsRefutedBy(Evidence::Claim::kCallPositions, 0, 5), false);
  EXPECT_EQ(IsRefutedBy(Evidence::Claim::kCallPositions, 2, 6), false);
  EXPECT_EQ(IsRefutedBy(Evidence::Claim::kCallPositions, 1, 7), true);
}

TEST(WhatHasBeenProvedStaysProved) {
  EXPECT_EQ(IsRefutedBy(Evidence::Claim::kCallPositions, 64, 1000), false);
}

}  // namespace
}  // namespace profiler
