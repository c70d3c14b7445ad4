#ifndef PROFILER_RECORD_POOL_FLOOD_H_
#define PROFILER_RECORD_POOL_FLOOD_H_

#include <algorithm>

#include "capture/schedule.h"

namespace profiler {

// Following a job takes a microsecond or two, which is much beside a `stat`. So while small operations on
// files come in a flood, only some are followed, at random, and each stands for those that are skipped.
class PoolFlood {
 public:
  static constexpr uint32_t kJobsForOne = 32;

  explicit PoolFlood(uint64_t seed) : random_(seed) {}

  // How many jobs the next small one is to stand for: 1 outside a flood, and 0 if it is to be skipped.
  uint32_t Draw(Nanos now) {
    if (drained_at_ - now <= kFloodFrom) return 1;
    return random_() % kJobsForOne == 0 ? kJobsForOne : 0;
  }

  void CountSmallJob(Nanos now) {
    drained_at_ = std::min(std::max(drained_at_, now) + kTimePerJob, now + kFloodFrom + kFloodEndsWithin);
  }

  // Ends the flood, until as many jobs have come as it took to begin.
  void End() { drained_at_ = 0; }

 private:
  // A flood is over 2,000 small jobs a second, after the first 1,000.
  static constexpr Nanos kTimePerJob = kMillisecond / 2;
  static constexpr Nanos kFloodFrom = 1000 * kTimePerJob;
  static constexpr Nanos kFloodEndsWithin = 50 * kMillisecond;

  Random random_;
  // When the jobs so far would all have come, at that rate.
  Nanos drained_at_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_POOL_FLOOD_H_
