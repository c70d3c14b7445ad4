#include "platform/condition.h"

#include <thread>

#include "support/check.h"

namespace profiler::test {
namespace {

TEST(ConditionWaitsOutItsLimitAndNoLess) {
  std::mutex lock;
  os::Condition condition;
  std::unique_lock guard(lock);
  const Nanos began = os::Now();
  int checks = 0;
  EXPECT(!condition.WaitAtMost(guard, 20 * kMillisecond, [&] { return ++checks < 0; }));
  EXPECT(os::Now() - began >= 20 * kMillisecond);
  // On the wrong clock, each wait would end at once.
  EXPECT(checks < 10);
}

TEST(ConditionWakesWhenNotified) {
  std::mutex lock;
  os::Condition condition;
  bool is_met = false;
  std::unique_lock guard(lock);
  std::thread other([&] {
    const std::lock_guard other_guard(lock);
    is_met = true;
    condition.NotifyAll();
  });
  EXPECT(condition.WaitAtMost(guard, 1000 * kSecond, [&] { return is_met; }));
  other.join();
}

}  // namespace
}  // namespace profiler::test
