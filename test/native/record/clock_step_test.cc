#include "record/clock_step.h"

#include "support/check.h"

namespace profiler {
namespace {

// Measures a clock that is a function of the time, where each reading takes `reading_time`.
Nanos StepOf(Nanos reading_time, const std::function<Nanos(Nanos)>& clock_at) {
  Nanos time = 0;
  return MeasureClockStep([&] { return clock_at(time += reading_time); }, [&] { return time; });
}

TEST(FindsTheStepOfACoarseClock) {
  constexpr Nanos kStep = 10 * kMillisecond;
  const auto coarse = [](Nanos time) { return time / kStep * kStep; };
  EXPECT_EQ(StepOf(50 * kMicrosecond, coarse), kStep);
  EXPECT_EQ(StepOf(3 * kMillisecond, coarse), kStep);
  EXPECT_EQ(StepOf(kMicrosecond, [](Nanos) { return 0; }), 100 * kMillisecond);
}

TEST(TakesNoSmoothClockForACoarseOne) {
  EXPECT_EQ(StepOf(kMicrosecond, [](Nanos time) { return time; }), 0);
  EXPECT_EQ(StepOf(kSecond, [](Nanos time) { return time; }), 0);
  // A virtual machine's clock can stand still while stolen time is taken off it, and then be charged for an
  // interrupt.
  EXPECT_EQ(StepOf(kMicrosecond, [](Nanos time) { return time < 20 * kMillisecond ? 0 : time; }), 0);
  MeasureCpuClockStep();
  EXPECT_EQ(CpuClockStep(), 0);
}

TEST(ACoarseClockGivesAJobNoMoreThanItsOwnTime) {
  constexpr Nanos kStep = 10 * kMillisecond;
  Nanos now = kSecond;
  Nanos cpu = kSecond;
  CoarseJobClock clock([&] { return cpu / kStep * kStep; });
  const auto job = [&](Nanos length, Nanos running) {
    clock.BeginJob(now, kStep);
    cpu += running;
    return clock.CpuTimeOf(length, now += length, kStep);
  };
  EXPECT_EQ(job(5 * kStep, kStep), kStep);
  EXPECT_EQ(job(kStep * 3 / 2, kStep), kStep * 3 / 2);
  for (int i = 0; i < 1000; i++) EXPECT_EQ(job(kStep / 50, kStep / 50), kStep / 50);
  EXPECT(job(20 * kStep, 0) <= kStep);
}

}  // namespace
}  // namespace profiler
