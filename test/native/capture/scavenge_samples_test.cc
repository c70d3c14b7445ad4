#include "capture/scavenge_samples.h"

#include "support/check.h"

namespace profiler::test {
namespace {

TEST(ALongScavengeKeepsEveryInstant) {
  constexpr Nanos kCount = 3 * ScavengeSamples::kCapacity;
  ScavengeSamples held;
  for (Nanos i = 0; i < kCount; i++) {
    RawSample sample;
    sample.time = 10 * i;
    sample.span = 2;
    sample.instants.user = 1;
    sample.instants.own = 2;
    held.Add(sample);
  }
  Instants total;
  for (const RawSample& sample : held) total += sample.instants;
  EXPECT_EQ(total.user, kCount);
  EXPECT_EQ(total.own, 2 * kCount);
  const RawSample& last = *(held.end() - 1);
  EXPECT_EQ(last.time + last.span, 10 * (kCount - 1) + 2);

  held.Clear();
  EXPECT(held.begin() == held.end());
}

}  // namespace
}  // namespace profiler::test
