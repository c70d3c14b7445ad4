#ifndef PROFILER_RECORD_POOL_LOG_H_
#define PROFILER_RECORD_POOL_LOG_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "base/tags.h"
#include "platform/os.h"

namespace profiler {

class PoolLog;

// Sums over jobs of the thread pool.
struct PoolTotals {
  int64_t jobs = 0;
  Nanos queued = 0;
  Nanos running = 0;
  // The running time at the end of which other jobs were queued.
  Nanos ahead_of_others = 0;
  // The jobs that were skipped, and that others stand for in all these sums.
  int64_t skipped = 0;

  bool is_empty() const { return jobs == 0 && queued == 0 && running == 0 && skipped == 0; }
};

// A stack that queues jobs, with its tags. The sampled thread makes it, and the collector frees it.
class PoolOrigin {
 public:
  // Some of Node's operations take several jobs, as `readFile` does. The later ones are queued by Node's own
  // callbacks, and belong to the call that began the operation.
  //
  // A package may do the same with its addon's jobs, as bcrypt does. `kInPackage` is such a callback.
  enum class Role : uint8_t { kUnknown, kBegins, kContinues, kInPackage };

  PoolOrigin(PoolLog& its_log, const Tags& its_tags) : log(its_log), tags(its_tags) {}

  // These three are for the sampled thread.
  void BeginJob() { Increase(jobs_in_flight_, 1); }
  void EndJob(const PoolTotals& job);
  // Says that no further job will begin here, unless it continues one that is in flight.
  void Retire() { is_retired_.store(true, std::memory_order_release); }

  // These three are for the collector.
  bool is_finished() const { return is_retired_ && jobs_in_flight_ == 0; }
  bool has_more_to_report() const { return jobs_in_flight_ > 0 || jobs_ != reported_.jobs; }
  PoolTotals TakeNewTotals();

  PoolLog& log;
  const Tags tags;
  // The collector sets these two, in this order, once it has resolved the stack.
  std::atomic<bool> is_in_fs_module{false};
  std::atomic<Role> role{Role::kUnknown};
  // Set on an origin with no stack of its own, which is made for a job in a span, or while the role of
  // `stack` is unknown. It stands for `earlier`, if that is set and `stack` turns out to continue an
  // operation. Otherwise it stands for `stack`.
  const PoolOrigin* stack = nullptr;
  const PoolOrigin* earlier = nullptr;
  // If set, it stands for `earlier` only if that is in a module of `fs`.
  bool needs_fs_module = false;
  // If set and `stack` is in a package, it stands for `stack` under the program's call in `earlier`.
  bool is_addon_job = false;

 private:
  // Each counter has one writer, so it needs no locked instruction.
  static void Increase(std::atomic<int64_t>& counter, int64_t amount) {
    counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_release);
  }

  std::atomic<bool> is_retired_{false};
  std::atomic<int64_t> jobs_in_flight_{0};
  std::atomic<int64_t> jobs_{0};
  std::atomic<Nanos> queued_{0};
  std::atomic<Nanos> running_{0};
  std::atomic<Nanos> ahead_of_others_{0};
  std::atomic<int64_t> skipped_{0};
  PoolTotals reported_;
};

inline void PoolOrigin::EndJob(const PoolTotals& job) {
  Increase(queued_, job.queued);
  Increase(running_, job.running);
  Increase(ahead_of_others_, job.ahead_of_others);
  Increase(skipped_, job.skipped);
  Increase(jobs_, job.jobs);
  Increase(jobs_in_flight_, -1);
}

// What an origin's jobs did in a stretch of time.
struct PoolEvent {
  const PoolOrigin* origin;
  Nanos time;
  Nanos span;
  // Sampling instants that fell in their CPU time, and the rate at which those were drawn.
  uint64_t instants = 0;
  double rate = 0;
  PoolTotals totals = {};
};

// Carries the work of one sampled thread's jobs to its collector. Any thread may add to it.
class PoolLog {
 public:
  struct Entries {
    // New origins with no stack of their own, oldest first.
    std::vector<PoolOrigin*> undecided;
    std::vector<PoolEvent> events;
    // No later entry refers to these.
    std::vector<std::unique_ptr<PoolOrigin>> finished;

    bool is_empty() const { return undecided.empty() && events.empty() && finished.empty(); }
  };

  // Whether the pool can be watched at all. It is set before the first recording.
  bool is_watched() const { return is_watched_; }
  void set_is_watched(bool is_watched) { is_watched_ = is_watched; }

  // Instants for each second of CPU time. At 0, new jobs are not followed.
  double rate() const { return rate_.load(std::memory_order_relaxed); }
  void set_rate(double rate) { rate_ = rate; }

  // When this number changes, the sampled thread retires its origins, and captures their stacks again.
  uint64_t generation() const { return generation_.load(std::memory_order_relaxed); }
  void BeginGeneration() { generation_++; }

  PoolOrigin* Add(std::unique_ptr<PoolOrigin> origin);
  void Add(const PoolEvent& event);

  // The totals of jobs that have ended are included only `with_totals`, as that reads every origin.
  Entries Take(bool with_totals);

 private:
  bool is_watched_ = false;
  std::atomic<double> rate_{0};
  std::atomic<uint64_t> generation_{0};

  std::mutex lock_;
  std::vector<std::unique_ptr<PoolOrigin>> origins_;
  Entries entries_;
  Nanos totals_taken_at_ = os::Now();
};

}  // namespace profiler

#endif  // PROFILER_RECORD_POOL_LOG_H_
