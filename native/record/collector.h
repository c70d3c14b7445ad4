#ifndef PROFILER_RECORD_COLLECTOR_H_
#define PROFILER_RECORD_COLLECTOR_H_

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "capture/sample_ring.h"
#include "capture/signal_delays.h"
#include "platform/condition.h"
#include "platform/signal_timer.h"
#include "record/absences.h"
#include "record/memory_log.h"
#include "record/pool_log.h"
#include "record/recording.h"

namespace profiler {

// What sampling has cost the sampled thread. Only that thread adds to these.
struct Costs {
  std::atomic<Nanos> handler_time{0};
  std::atomic<Nanos> other_time{0};
  std::atomic<uint64_t> signals{0};
  // The longest pause, in CPU time, since the collector last reset this.
  std::atomic<Nanos> longest_pause{0};
};

// The fields of `Survivors`. Only the sampled thread adds to these.
struct SurvivorCounters {
  std::atomic<uint64_t> scavenges{0};
  std::atomic<uint64_t> kept_young_bytes{0};
  std::atomic<uint64_t> promoted_bytes{0};
};

// Moves samples from one thread's ring into that thread's recordings. It has its own thread, so it keeps up
// while JavaScript is stuck. That thread shares ownership of the collector, as a stalled disk can make it
// outlive the sampler.
//
// Any thread may add and finish recordings. The other methods are for the sampled thread.
class Collector : public std::enable_shared_from_this<Collector> {
 public:
  Collector(const Layout& layout, std::shared_ptr<const LabelTable> labels);

  // Returns why it failed, or nothing.
  std::string StartThread();
  void StopThread();

  SampleRing& ring() { return ring_; }
  SignalTimer& timer() { return timer_; }
  Costs& costs() { return costs_; }
  SignalDelays& signal_delays() { return signal_delays_; }
  SurvivorCounters& survivors() { return survivors_; }
  std::mutex& scavenge_lock() { return scavenge_lock_; }
  const std::shared_ptr<MemoryLog>& memory_log() { return memory_log_; }
  const std::shared_ptr<PoolLog>& pool_log() { return pool_log_; }

  // Sets how to have the sampled thread look at `wanted_gap` and `TakeCollectionRequest` soon. Any thread may
  // call `interrupt`, until `Close`.
  void SetInterrupt(std::function<void()> interrupt);
  // The smallest gap between sampled allocations that a recording wants, or 0 if none wants any.
  uint64_t wanted_gap() const { return wanted_gap_; }
  // Whether a recording has waited too long for a full collection.
  bool TakeCollectionRequest() { return wants_collection_.exchange(false); }

  // Signal context: after each push.
  void WakeIfFilling();
  void Wake() { wakeup_.Notify(); }

  void DrainNow();

  // Starts a recording and returns its id. Returns 0 after `Close`.
  int Add(RecordingOptions options);
  void Close();
  // Says that this recording no longer needs the timer.
  void ReleaseTimer(int id);

  // The rate of the fastest recording, or 0 if there is none, and the time at which the first recording
  // began. Any thread may read them, in signal context too.
  double wanted_rate() const { return wanted_rate_; }
  Nanos wanted_since() const { return wanted_since_; }
  // Signal context. Says that the ring accounts for every instant up to this time, and that the timer had the
  // wanted rate then.
  void NoteTick(Nanos time) { last_tick_.store(time, std::memory_order_release); }
  // Makes the handler run soon, even on an idle thread. Returns the current time, to pass to `WaitForTick`.
  Nanos AskForTick();
  void WaitForTick(Nanos asked_at);

  // Both wait until the samples so far are written, and give null for an unknown id.
  std::shared_ptr<ChunkSink> Flush(int id);
  std::shared_ptr<ChunkSink> Finish(int id);
  // Calls `use` under the lock, unless the recording has ended. With `needs_samples`, it drains the ring
  // first.
  void WithRecording(int id, bool needs_samples, const std::function<void(Recording&)>& use);
  // Adds a notice to every recording.
  void AddNotice(std::string_view text);
  // Has each recording that wants allocations go on without them, with a notice that gives this reason.
  void GiveUpAllocations(const std::string& reason);
  // Returns the id of a recording that has not ended, or 0.
  int AnyRecording();

  // Says that a full collection will soon follow.
  void NoteMarkingStart();
  // `has_stack` says whether the last stack in the ring is the collection's.
  void BeforeFullCollection(bool has_stack);
  void AfterFullCollection(const FullCollection& collection);

 private:
  void Run();
  // Returns whether the ring or a log held anything. Of the thread pool's work, it takes only the samples of
  // jobs that have ended, unless `takes_whole_pool` is set.
  bool Drain(bool takes_whole_pool = false);
  void DrainRing();
  // Rotates the recordings that are due. Returns the last write of each stream that it ended.
  std::vector<PendingWrite> Rotate(Nanos complete_until);
  // Writes `writes`, and then what each recording has ready. It releases the lock while it writes.
  void WritePending(std::unique_lock<std::mutex>& guard, std::vector<PendingWrite> writes = {});
  Nanos NextRotation() const;
  // Kicks the timer if a rotation or `AskForTick` is waiting for a tick. Returns the longest that the
  // collector may sleep.
  Nanos KickIfTickIsDue(Nanos next_rotation);
  Nanos PauseAfterDrain(bool was_busy);
  void UpdateWants();
  void AskForCollectionIfDue();
  void WriteSoonIfSamplingMemory();
  void ShareLongestPause();
  Usage ReadUsage() const;
  std::shared_ptr<ChunkSink> WaitUntilWritten(int id, bool should_end);

  const Layout layout_;
  const std::shared_ptr<const LabelTable> labels_;
  const int sampled_thread_id_;
  SampleRing ring_;
  SignalTimer timer_;
  Costs costs_;
  SignalDelays signal_delays_;
  SurvivorCounters survivors_;
  os::Wakeup wakeup_;
  Absences absences_;
  const std::shared_ptr<MemoryLog> memory_log_ = std::make_shared<MemoryLog>();
  const std::shared_ptr<PoolLog> pool_log_ = std::make_shared<PoolLog>();
  std::mutex scavenge_lock_;
  pthread_t thread_{};
  std::atomic<int> thread_id_{0};
  std::atomic<double> wanted_rate_{0};
  std::atomic<Nanos> wanted_since_{0};
  std::atomic<uint64_t> wanted_gap_{0};
  std::atomic<bool> wants_collection_{false};
  // The last time that a full collection ended or was asked for, or that allocations began to be sampled.
  std::atomic<Nanos> last_collection_{0};
  std::atomic<Nanos> last_write_{0};
  std::atomic<Nanos> last_tick_{0};
  std::atomic<Nanos> tick_asked_at_{0};
  std::atomic<bool> is_marking_{false};
  std::atomic<bool> is_in_full_collection_{false};

  // Guards all the members below. No thread waits for a file while it holds this lock, or calls V8 except
  // through `interrupt_`.
  std::mutex lock_;
  os::Condition progress_;
  std::function<void()> interrupt_;
  HeapReader heap_;
  RawStack stack_;
  std::map<int, std::unique_ptr<Recording>> recordings_;
  uint64_t flushes_asked_ = 0;
  uint64_t flushes_done_ = 0;
  Nanos last_usage_ = 0;
  Nanos last_whole_pool_ = 0;
  bool has_new_samples_ = false;
  bool has_met_wasm_ = false;
  bool is_closed_ = false;
  bool should_stop_ = false;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_COLLECTOR_H_
