#ifndef PROFILER_PLATFORM_CONDITION_H_
#define PROFILER_PLATFORM_CONDITION_H_

#include <pthread.h>

#include <mutex>

#include "platform/os.h"

namespace profiler::os {

// A condition variable whose time limits hold when the date is changed. Those of std::condition_variable do
// not, on musl and before glibc 2.30.
class Condition {
 public:
  Condition();
  ~Condition();
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;

  void NotifyAll();

  template <typename IsMet>
  void Wait(std::unique_lock<std::mutex>& guard, IsMet is_met) {
    while (!is_met()) WaitUntil(guard, Now() + kSecond);
  }

  // Returns whether the condition was met in time.
  template <typename IsMet>
  bool WaitAtMost(std::unique_lock<std::mutex>& guard, Nanos time, IsMet is_met) {
    for (const Nanos deadline = Now() + time; !is_met(); WaitUntil(guard, deadline)) {
      if (Now() >= deadline) return false;
    }
    return true;
  }

 private:
  // It may return early.
  void WaitUntil(std::unique_lock<std::mutex>& guard, Nanos deadline);

  pthread_cond_t condition_{};
};

}  // namespace profiler::os

#endif  // PROFILER_PLATFORM_CONDITION_H_
