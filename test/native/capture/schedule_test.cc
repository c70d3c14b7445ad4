// The generators are seeded, but each limit is one that any seed breaks less than once in a billion.
#include "capture/schedule.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "support/check.h"

namespace profiler {
namespace {

constexpr double kFalseAlarm = 1e-9;
constexpr double kRate = 1000;
constexpr Nanos kGap = kMillisecond;
constexpr size_t kDraws = 20000;

using Distribution = std::function<double(double)>;

// The Dvoretzky-Kiefer-Wolfowitz bound, which holds for discrete distributions too.
bool Follows(const std::function<double()>& draw, const Distribution& at_most) {
  std::vector<double> draws(kDraws);
  std::generate(draws.begin(), draws.end(), draw);
  std::sort(draws.begin(), draws.end());
  const double limit = std::sqrt(std::log(2 / kFalseAlarm) / (2 * kDraws));
  for (size_t i = 0; i < kDraws; i++) {
    if (i + 1 < kDraws && draws[i + 1] == draws[i]) continue;
    if (std::abs(static_cast<double>(i + 1) / kDraws - at_most(draws[i])) > limit) return false;
  }
  return true;
}

double LogFactorial(double count) {
  int sign = 0;
  return lgamma_r(count + 1, &sign);
}

double Exponential(double gaps) { return 1 - std::exp(-gaps); }

Distribution Poisson(double mean) {
  std::vector<double> sums(static_cast<size_t>(2 * mean + 100));
  double sum = 0;
  for (size_t i = 0; i < sums.size(); i++) {
    const auto count = static_cast<double>(i);
    sums[i] = sum += std::exp(count * std::log(mean) - mean - LogFactorial(count));
  }
  return [sums](double count) { return sums.at(static_cast<size_t>(count)); };
}

Schedule Started(uint64_t seed) {
  Schedule schedule(seed);
  schedule.Restart(0, kRate);
  return schedule;
}

TEST(RandomIsSplitMix64) {
  Random random(0);
  EXPECT_EQ(random(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(random(), 0x6e789e6aa1b965f4);
}

TEST(GapsAreExponentialAndJitterIsNot) {
  Schedule schedule = Started(1);
  const auto gap = [&schedule] {
    const Nanos instant = schedule.next();
    schedule.PassUntil(instant);
    return static_cast<double>(schedule.next() - instant) / kGap;
  };
  EXPECT(Follows(gap, Exponential));
  Random random(2);
  EXPECT(!Follows([&random] { return 2 * random.Uniform(); }, Exponential));
}

TEST(AStallLeavesAPoissonCountOfInstantsAndAnExponentialWait) {
  // On both sides of the length from which the schedule leaps.
  for (const Nanos gaps : {3, 90, 110, 1000, 100000}) {
    Schedule schedule = Started(gaps);
    Nanos now = 0;
    const auto mean = static_cast<double>(gaps);
    const auto count = [&] { return static_cast<double>(schedule.PassUntil(now += gaps * kGap)); };
    const auto wait = [&] {
      count();
      return static_cast<double>(schedule.next() - now) / kGap;
    };
    EXPECT(Follows(count, Poisson(mean)));
    EXPECT(Follows(wait, Exponential));
    EXPECT(!Follows([mean] { return mean; }, Poisson(mean)));
  }
}

TEST(AYearOfSleepIsCounted) {
  constexpr double kInstants = 365 * 86400 * kRate;
  const auto count = static_cast<double>(Started(3).PassUntil(static_cast<Nanos>(kInstants) * kGap));
  EXPECT(std::abs(count - kInstants) < 6.2 * std::sqrt(kInstants));
}

struct Tally {
  uint64_t hits = 0;
  uint64_t samples = 0;
};
constexpr double kTrueShare = 0.3;

// Whether the 95% Clopper-Pearson interval holds the true share.
bool Covers(Tally tally) {
  const auto n = static_cast<double>(tally.samples);
  double at_most = 0;
  double exactly = 0;
  for (uint64_t hits = 0; hits <= tally.hits; hits++) {
    const auto k = static_cast<double>(hits);
    at_most += exactly = std::exp(LogFactorial(n) - LogFactorial(k) - LogFactorial(n - k) +
                                  k * std::log(kTrueShare) + (n - k) * std::log(1 - kTrueShare));
  }
  return at_most >= 0.025 && 1 - at_most + exactly >= 0.025;
}

bool CoversOftenEnough(const std::function<Tally(uint64_t seed)>& run) {
  Random seeds(4);
  int covered = 0;
  for (int repeat = 0; repeat < 1000; repeat++) covered += Covers(run(seeds())) ? 1 : 0;
  return covered >= 904;
}

constexpr Nanos kRunLength = 1000 * kGap;

TEST(IntervalsCoverALoadLockedToTheMeanGapButNotWithAFixedPeriod) {
  const auto look = [](Nanos instant, Tally* tally) {
    tally->samples++;
    if (static_cast<double>(instant % kGap) < kTrueShare * kGap) tally->hits++;
  };
  EXPECT(CoversOftenEnough([&](uint64_t seed) {
    Tally tally;
    for (Schedule schedule = Started(seed); schedule.next() < kRunLength;
         schedule.PassUntil(schedule.next())) {
      look(schedule.next(), &tally);
    }
    return tally;
  }));
  EXPECT(!CoversOftenEnough([&](uint64_t seed) {
    Tally tally;
    for (auto instant = static_cast<Nanos>(seed % kGap); instant < kRunLength; instant += kGap)
      look(instant, &tally);
    return tally;
  }));
}

// Each cycle begins with a call that holds the signal back until it returns.
Tally SampleStalls(uint64_t seed, Nanos cycle, bool is_weighted) {
  const auto stall = static_cast<Nanos>(std::llround(kTrueShare * static_cast<double>(cycle)));
  Tally tally;
  for (Schedule schedule = Started(seed); schedule.next() < kRunLength;) {
    const Nanos phase = schedule.next() % cycle;
    const uint64_t passed = schedule.PassUntil(schedule.next() + std::max<Nanos>(stall - phase, 0));
    const uint64_t weight = is_weighted ? passed : 1;
    tally.samples += weight;
    if (phase < stall) tally.hits += weight;
  }
  return tally;
}

TEST(IntervalsCoverStallsOnlyIfTheyAreWeighted) {
  for (const Nanos cycle : {20 * kGap, kRunLength}) {
    EXPECT(CoversOftenEnough([cycle](uint64_t seed) { return SampleStalls(seed, cycle, true); }));
    EXPECT(!CoversOftenEnough([cycle](uint64_t seed) { return SampleStalls(seed, cycle, false); }));
  }
}

}  // namespace
}  // namespace profiler
