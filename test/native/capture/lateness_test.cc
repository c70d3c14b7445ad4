#include "capture/lateness.h"

#include "capture/schedule.h"
#include "support/check.h"

namespace profiler {
namespace {

using cpu::SystemCall;
constexpr Nanos kLate = 10 * kMillisecond;

std::string Describe(const Instants& instants) {
  std::string text;
  const auto add = [&text](const char* name, uint64_t count) {
    if (count > 0) text += (text.empty() ? "" : " ") + std::to_string(count) + " " + name;
  };
  add("user", instants.user);
  add("kernel", instants.kernel);
  add("blocked", instants.blocked);
  add("waiting", instants.waiting_for_cpu);
  add("in a call", instants.in_call);
  add("own", instants.own);
  add("missed", instants.missed);
  return text;
}

std::string DescribeArrival(const Arrival& arrival) { return Describe(ClassifyArrival(arrival)); }

TEST(AHeldWaitWasOffTheCpuOnlyIfTheThreadWasSwitchedOutDuringIt) {
  EXPECT_EQ(Describe(ClassifyWait({10, kLate, 3 * kMillisecond, true, true})), "7 kernel 3 blocked");
  EXPECT_EQ(Describe(ClassifyWait({10, kLate, 3 * kMillisecond, false, true})), "7 kernel 3 waiting");
  EXPECT_EQ(Describe(ClassifyWait({10, kLate, 2 * kLate, true, false})), "10 blocked");
  EXPECT_EQ(Describe(ClassifyWait({10, kLate, kLate, false, false})), "10 kernel");
  EXPECT_EQ(Describe(ClassifyWait({1, 0, kLate, true, false})), "1 kernel");
}

TEST(APromptSignalSeesOneInstant) {
  EXPECT_EQ(DescribeArrival({1, 0, 0, false, SystemCall::kNone}), "1 user");
  EXPECT_EQ(DescribeArrival({3, kSignalDeliveryTime, kLate, false, SystemCall::kNone}), "1 user 2 own");
}

TEST(InstantsInASystemCallAllSawItsStack) {
  EXPECT_EQ(DescribeArrival({10, kLate, 0, true, SystemCall::kInterrupted}), "10 blocked");
  EXPECT_EQ(DescribeArrival({10, kLate, 0, false, SystemCall::kCompleted}), "10 kernel");
  EXPECT_EQ(DescribeArrival({10, kLate, 3 * kMillisecond, true, SystemCall::kCompleted}),
            "7 kernel 3 blocked");
  EXPECT_EQ(DescribeArrival({10, kLate, 3 * kMillisecond, false, SystemCall::kCompleted}),
            "7 kernel 3 waiting");
  EXPECT_EQ(DescribeArrival({1, 0, kLate, true, SystemCall::kCompleted}), "1 kernel");
}

TEST(LateInstantsSawTheStackOnlyIfTheThreadStoodStill) {
  EXPECT_EQ(DescribeArrival({10, kLate, kLate, false, SystemCall::kNone}), "10 waiting");
  EXPECT_EQ(DescribeArrival({10, kLate, kLate / 2, false, SystemCall::kNone}), "1 user 9 missed");
  EXPECT_EQ(DescribeArrival({10, kLate, -kLate, false, SystemCall::kNone}), "1 user 9 missed");
}

constexpr Nanos kStep = 10 * kMillisecond;

TEST(WithACoarseClockALateSignalKeepsAllItsInstants) {
  const auto describe = [](const Arrival& arrival) {
    return Describe(ClassifyCoarseArrival(arrival, kStep));
  };
  EXPECT_EQ(describe({10, kLate, 0, true, SystemCall::kNone}), "10 user");
  EXPECT_EQ(describe({10, kLate, kLate, true, SystemCall::kNone}), "10 user");
  EXPECT_EQ(describe({10, kLate, 0, true, SystemCall::kCompleted}), "10 in a call");
  EXPECT_EQ(describe({10, kLate, 0, true, SystemCall::kInterrupted}), "10 blocked");
  EXPECT_EQ(describe({10, kSecond, 0, true, SystemCall::kNone}), "1 user 9 missed");
  EXPECT_EQ(describe({10, kSecond, kSecond, true, SystemCall::kNone}), "10 waiting");
}

TEST(ACoarseClockTellsOnlyOfALongWait) {
  EXPECT_EQ(Describe(ClassifyCoarseWait({10, kStep, kStep, true, false}, kStep, kStep)), "10 in a call");
  EXPECT_EQ(Describe(ClassifyCoarseWait({10, kStep, kStep, true, false}, 5 * kStep, kStep)), "10 blocked");
  EXPECT_EQ(Describe(ClassifyCoarseWait({10, 5 * kStep, kStep, true, false}, 5 * kStep, kStep)),
            "10 in a call");
}

TEST(WithACoarseClockALongWaitTakesNoInstantFromBeforeIt) {
  EXPECT_EQ(ReachOfWait(kSecond, 0), kMillisecond);
  EXPECT_EQ(ReachOfWait(2 * kMillisecond, kStep), 0);
  EXPECT_EQ(ReachOfWait(kMillisecond / 10, kStep), 10 * kStep);
}

TEST(AFreezeInTheHandlerIsNeverRunningTime) {
  EXPECT_EQ(Describe(ClassifyPreemption(10, kStep, kStep)), "10 user");
  EXPECT_EQ(Describe(ClassifyPreemption(10, kSecond, kStep)), "10 waiting");
  EXPECT_EQ(Describe(ClassifyPreemption(10, kStep, 0)), "10 waiting");
}

TEST(EveryInstantIsCountedOnce) {
  Random random(1);
  const auto any = [&random] { return static_cast<Nanos>(random() >> (24 + random() % 40)); };
  for (int i = 0; i < 20000; i++) {
    const Nanos off_cpu = any() - kMillisecond;
    const Arrival arrival{1 + static_cast<uint64_t>(any()), any(), off_cpu, i % 2 == 0,
                          static_cast<SystemCall>(i % 3)};
    const Instants instants = ClassifyArrival(arrival);
    EXPECT_EQ(instants.busy() + instants.own + instants.missed, arrival.instants);
    // A count that went below zero would still add up.
    EXPECT(std::max({instants.kernel, instants.own, instants.missed}) <= arrival.instants);
  }
}

}  // namespace
}  // namespace profiler
