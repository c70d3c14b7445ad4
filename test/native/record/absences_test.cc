#include "record/absences.h"

#include "support/check.h"

namespace profiler {
namespace {

constexpr Nanos kMs = kMillisecond;

// A sample with one instant for each millisecond.
RawSample WaitBetween(Nanos from, Nanos to, uint64_t Instants::*kind = &Instants::blocked) {
  RawSample sample;
  sample.is_in_wait = true;
  sample.time = from;
  sample.span = to - from;
  sample.instants.*kind = static_cast<uint64_t>(sample.span / kMs);
  return sample;
}

TEST(AWaitLosesOnlyTheTimeThatTheCollectorOverslept) {
  Absences absences;
  absences.BeginSleep(1000 * kMs, 25 * kMs);
  absences.EndSleep(4000 * kMs);
  for (const auto kind : {&Instants::blocked, &Instants::idle}) {
    RawSample sample = WaitBetween(600 * kMs, 4100 * kMs, kind);
    const Absence absence = absences.TakeFrom(sample);
    EXPECT_EQ(absence.time, 1000 * kMs);
    EXPECT_EQ(absence.span, 3000 * kMs);
    EXPECT_EQ(absence.instants, uint64_t{3000});
    EXPECT_EQ(sample.instants.*kind, uint64_t{500});
  }
  RawSample later = WaitBetween(4000 * kMs, 9000 * kMs);
  EXPECT_EQ(absences.TakeFrom(later).instants, uint64_t{0});
}

TEST(AnAbsenceIsKnownBeforeTheCollectorWakesFromIt) {
  Absences absences;
  absences.BeginSleep(1000 * kMs, 25 * kMs);
  RawSample sample = WaitBetween(1010 * kMs, 4000 * kMs);
  EXPECT_EQ(absences.TakeFrom(sample).instants, uint64_t{2990});
}

TEST(ARunningThreadsAbsenceIsFoundThoughTheCollectorSleptThroughPartOfIt) {
  Absences absences;
  absences.BeginSleep(1000 * kMs, 100 * kMs);
  absences.EndSleep(1270 * kMs);
  RawSample sample = WaitBetween(1010 * kMs, 1270 * kMs);
  EXPECT_EQ(absences.TakeFrom(sample).instants, uint64_t{0});
  sample.is_in_wait = false;
  EXPECT_EQ(absences.TakeFrom(sample).instants, uint64_t{260});
}

TEST(ALongWaitIsKeptIfTheCollectorWasOnlyALittleLateOrAtWork) {
  Absences absences;
  absences.BeginSleep(1000 * kMs, 200 * kMs);
  absences.EndSleep(1300 * kMs);
  RawSample sample = WaitBetween(0, 9000 * kMs);
  EXPECT_EQ(absences.TakeFrom(sample).instants, uint64_t{0});
  EXPECT_EQ(sample.instants.blocked, uint64_t{9000});
}

}  // namespace
}  // namespace profiler
