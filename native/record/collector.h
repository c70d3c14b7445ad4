#ifndef PROFILER_RECORD_COLLECTOR_H_
#define PROFILER_RECORD_COLLECTOR_H_

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

#include "capture/sample_ring.h"
#include "platform/signal_timer.h"
#include "record/recording.h"

namespace profiler {

// What sampling has taken from the sampled thread, which alone writes these.
struct Costs {
  std::atomic<Nanos> handler_time{0};
  std::atomic<Nanos> other_time{0};
  std::atomic<uint64_t> signals{0};
  // In CPU time, since the collector last took it.
  std::atomic<Nanos> longest_pause{0};
};

// Empties one thread's ring into its recordings, from a thread of its own, so that it keeps up while
// JavaScript is stuck. That thread shares ownership, as a stalled disk can make it outlive the sampler.
//
// Recordings may be added and finished from any thread. All else is for the sampled thread.
class Collector : public std::enable_shared_from_this<Collector> {
 public:
  Collector(const Layout& layout, std::shared_ptr<const LabelTable> labels);

  // Returns why it failed, or nothing.
  std::string StartThread();
  void StopThread();

  SampleRing& ring() { return ring_; }
  SignalTimer& timer() { return timer_; }
  Costs& costs() { return costs_; }
  std::mutex& scavenge_lock() { return scavenge_lock_; }

  // Signal context: after each push.
  void WakeIfFilling();

  void DrainNow();

  // 0 once it is closed.
  int Add(const RecordingOptions& options);
  void Close();
  // The timer need no longer go on for this recording.
  void ReleaseTimer(int id);

  // Signal context, or any. That of the fastest recording, or 0; and when the first of them began.
  double wanted_rate() const { return wanted_rate_; }
  Nanos wanted_since() const { return wanted_since_; }
  // Signal context: the ring accounts for every instant up to this time, and the rate was as wanted then.
  void NoteTick(Nanos time) { last_tick_.store(time, std::memory_order_release); }
  // Has the handler run soon, even on an idle thread. Returns the time, for `WaitForTick`.
  Nanos AskForTick();
  void WaitForTick(Nanos asked_at);

  // Both wait until the samples so far are written, and give null for an unknown id.
  std::shared_ptr<ChunkSink> Flush(int id);
  std::shared_ptr<ChunkSink> Finish(int id);
  // Changes a recording that has not ended, once it has all the samples so far if `needs_samples`.
  void WithRecording(int id, bool needs_samples, const std::function<void(Recording&)>& use);
  // 0 when there is none.
  int AnyRecording();

  // `has_stack` says whether the last stack in the ring is the collection's.
  void BeforeFullCollection(bool has_stack);
  void AfterFullCollection() { is_in_full_collection_ = false; }

 private:
  void Run();
  // Returns whether the ring held anything.
  bool Drain();
  // Returns the rest of each stream that it ended.
  std::vector<PendingWrite> Rotate(Nanos complete_until);
  // Writes these first. It lets go of the lock while it writes.
  void WritePending(std::unique_lock<std::mutex>& guard, std::vector<PendingWrite> writes = {});
  Nanos NextRotation() const;
  // Kicks the timer if a tick is owed, and says how long to sleep at most.
  Nanos KickIfTickIsDue(Nanos next_rotation);
  void UpdateWantedRate();
  void ShareLongestPause();
  Usage ReadUsage() const;
  std::shared_ptr<ChunkSink> WaitUntilWritten(int id, bool should_end);

  const Layout layout_;
  const std::shared_ptr<const LabelTable> labels_;
  const int sampled_thread_id_;
  SampleRing ring_;
  SignalTimer timer_;
  Costs costs_;
  os::Wakeup wakeup_;
  std::mutex scavenge_lock_;
  pthread_t thread_{};
  std::atomic<int> thread_id_{0};
  std::atomic<double> wanted_rate_{0};
  std::atomic<Nanos> wanted_since_{0};
  std::atomic<Nanos> last_tick_{0};
  std::atomic<Nanos> tick_asked_at_{0};
  std::atomic<bool> is_in_full_collection_{false};

  // Guards all below. Nothing waits for a file, or calls V8, while holding it.
  std::mutex lock_;
  std::condition_variable progress_;
  HeapReader heap_;
  RawStack stack_;
  std::map<int, std::unique_ptr<Recording>> recordings_;
  uint64_t flushes_asked_ = 0;
  uint64_t flushes_done_ = 0;
  Nanos last_write_ = 0;
  Nanos last_usage_ = 0;
  bool has_new_samples_ = false;
  bool is_closed_ = false;
  bool should_stop_ = false;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_COLLECTOR_H_
