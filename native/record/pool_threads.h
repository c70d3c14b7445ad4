// Samples the CPU time of the thread pool. No signal goes to its threads. Each thread draws instants along
// its own CPU clock, and counts those that have passed whenever a job ends.
#ifndef PROFILER_RECORD_POOL_THREADS_H_
#define PROFILER_RECORD_POOL_THREADS_H_

#include <atomic>
#include <mutex>

#include "capture/schedule.h"
#include "record/clock_step.h"
#include "record/pool_log.h"

namespace profiler {

// Tells whether any job is waiting for a thread.
using QueueTest = bool (*)();

// One thread of the pool. It is never destroyed, as the pool's threads last as long as the process.
class PoolThread {
 public:
  // Makes the record of the calling thread.
  static PoolThread* Register(QueueTest has_queue);
  // The number of threads that have run a job which was followed.
  static int Count();
  // Their CPU time since each first did, with that of the threads which their jobs handed work to.
  static Nanos TotalCpuTime();
  // From any thread: adds to `log` what its jobs that are still running have done so far.
  static void VisitAll(const PoolLog& log);

  // The rest is for the thread itself.

  // The jobs that this thread has run since the last one that was followed.
  struct JobsBetween {
    int64_t count = 0;
    // Whether the new job stands for skipped ones, and so gets their CPU time.
    bool are_represented = false;
  };

  // `addon_call` is the instruction from which an addon queued the job, or 0.
  void Begin(const PoolOrigin& origin, Address addon_call, Nanos now, JobsBetween between);
  // Returns the running time that no visit has logged yet.
  PoolTotals End(Nanos now);
  // The `addon_call` of the job that is running, or 0.
  Address addon_call() const { return addon_call_; }

 private:
  explicit PoolThread(QueueTest has_queue) : has_queue_(has_queue) {}

  void CountInstants(const PoolOrigin& origin, Nanos now);
  PoolTotals TakeRunningTime(Nanos now);

  const QueueTest has_queue_;
  const int thread_id_ = os::CurrentThreadId();
  const Nanos cpu_at_start_ = os::ThreadCpuTime(thread_id_);
  // Where this is in use, `cpu_` is the sum of its estimates.
  CoarseJobClock coarse_clock_{[this] { return os::ThreadCpuTime(thread_id_); }};
  PoolThread* next_ = nullptr;
  Address addon_call_ = 0;

  // Null between jobs. While it is set, the members below are guarded by `lock_`.
  std::atomic<const PoolOrigin*> origin_{nullptr};
  std::mutex lock_;
  Schedule schedule_{os::RandomSeed()};
  double rate_ = 0;
  // CPU time runs no faster than the wall clock, so the next instant cannot come before this time. Most short
  // jobs end earlier, and need not read the CPU clock, which takes a system call.
  Nanos earliest_instant_ = 0;
  Nanos logged_until_ = 0;
  // The last reading of the CPU clock.
  Nanos cpu_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_POOL_THREADS_H_
