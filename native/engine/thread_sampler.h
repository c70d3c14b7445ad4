#ifndef PROFILER_ENGINE_THREAD_SAMPLER_H_
#define PROFILER_ENGINE_THREAD_SAMPLER_H_

#include <uv.h>
#include <v8.h>

#include <atomic>
#include <memory>

#include "capture/scavenge_samples.h"
#include "capture/schedule.h"
#include "capture/stack_walker.h"
#include "engine/helper_tasks.h"
#include "engine/memory_sampler.h"
#include "engine/pool_observer.h"
#include "engine/survivor_meter.h"
#include "holders/holder_finder.h"
#include "record/collector.h"
#include "record/remote_sampler.h"

namespace profiler {

// Shared with JavaScript (src/sampling/own-time.ts, src/tracking/probes.ts, src/labels and src/traces).
struct ControlWords {
  std::atomic<int32_t> own_time_depth;
  std::atomic<uint32_t> context;
  // The total time that sampling has taken from the thread. JavaScript subtracts it from the calls that it
  // times.
  std::atomic<double> own_millis;
  std::atomic<uint32_t> labels;
  // JavaScript keeps the name at 0 while it writes the ids, so a signal never sees half of a span.
  std::atomic<uint32_t> span_name;
  std::array<std::atomic<uint32_t>, TraceSpan::kIdWords> span_ids;

  Tags CurrentTags() const {
    Tags tags{labels.load(std::memory_order_relaxed), {span_name.load(std::memory_order_relaxed)}};
    if (!tags.span.is_active()) return tags;
    for (size_t word = 0; word < span_ids.size(); word++)
      tags.span.ids[word] = span_ids[word].load(std::memory_order_relaxed);
    return tags;
  }
};
static_assert(sizeof(ControlWords) == 48 && std::atomic<double>::is_always_lock_free);

// Samples the thread that made it, for as long as it has recordings. Call it on that thread.
class ThreadSampler final : private OriginStacks {
 public:
  ThreadSampler(v8::Isolate* isolate, uv_loop_s* loop, const Layout& layout, ControlWords& control,
                std::shared_ptr<const LabelTable> labels);
  ~ThreadSampler();
  ThreadSampler(const ThreadSampler&) = delete;
  ThreadSampler& operator=(const ThreadSampler&) = delete;

  // Returns why it failed, or nothing.
  std::string Open();

  // Returns why allocations cannot be sampled on this thread, or nothing.
  std::string PrepareForMemory() { return memory_.Prepare(); }

  int Start(const RecordingOptions& options);
  // Both give null for an unknown id.
  std::shared_ptr<ChunkSink> Snapshot(int id);
  std::shared_ptr<ChunkSink> Stop(int id);
  // Makes one full collection, unless the heap holds more bytes than this.
  void CollectGarbage(size_t largest_heap);
  // Stops the program to find what holds each sample that is alive, and adds that to a recording.
  void AddHolders(int id, HolderOptions options);
  bool is_recording() const { return collector_->wanted_rate() > 0; }
  std::shared_ptr<RemoteSampler> MakeRemote() const { return MakeRemoteSampler(collector_); }

  // These do nothing for an unknown id.
  void Inspect(int id, const std::function<void(const Recording&)>& look) {
    collector_->WithRecording(id, false, look);
  }
  // Adds records to a stream, and returns whether it did. It adds nothing if `part` is given and that part
  // has ended.
  bool Append(int id, std::string_view records, std::optional<uint64_t> part);
  void Release(int id, Nanos from);
  // From a promise hook: records the `await` about to be resumed, if any, under this number.
  bool MarkAwait(uint64_t number);

 private:
  class OwnTime;

  // Signal context. While the thread waits, another may run these in its place.
  Nanos OnTick(const Tick& tick);
  void TakeSample(const Tick& tick, Nanos now);
  uint64_t LoopTurn() const;
  RawSample UnreportedSample(Nanos now) const;
  Instants ClassifySignalTick(const Tick& tick, const cpu::Registers& registers, Nanos now);
  Instants ClassifyWaitTick(const Tick& tick, Nanos now);
  bool IsInOwnTime() const;
  bool IsIdle(const cpu::Registers& registers) const;
  Activity CurrentActivity() const;
  Nanos OffCpuTimeSinceLastCall(Nanos now);
  Nanos PreemptionInHandler(Nanos began, Nanos done);
  bool Push(RawSample sample, const cpu::Registers* registers);

  void AddOwnTime(Nanos time);
  void NotePause(Nanos cpu_time);

  Identity Identify() override;
  bool Capture(PoolOrigin& origin) override;
  void Finish() override;
  void ResolveSoon() override { collector_->Wake(); }

  void PushWithStackHere(const RawSample& sample);
  bool RecordBirth(const RawAllocation& allocation);
  void FollowMemoryWants();
  static void OnInterrupt(v8::Isolate* isolate, void* self);

  void Pause();
  void Resume();
  void BeforeScavenge();
  void AfterScavenge();
  void BeforeFullCollection();
  void AfterFullCollection();
  static void OnPrologue(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags, void* self);
  static void OnEpilogue(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags, void* self);
  static void OnMarkingStart(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags, void* self);

  v8::Isolate* const isolate_;
  uv_loop_s* const loop_;
  const int poll_fd_;
  const int thread_id_ = os::CurrentThreadId();
  const Layout& layout_;
  ControlWords& control_;
  const std::shared_ptr<Collector> collector_;
  StackWalker walker_;
  MemorySampler memory_;
  SurvivorMeter survivor_meter_{isolate_, collector_->survivors()};
  const HelperTaskHook helper_task_hook_{isolate_};
  PoolOrigins pool_origins_;
  PoolObserver pool_;
  bool was_in_own_code_ = false;
  bool is_open_ = false;
  // When V8 began to mark for the full collection that is to come or under way, or 0.
  Nanos marking_began_ = 0;

  // These belong to the handler. Other code changes them only while the timer is paused.
  Schedule schedule_;
  std::atomic<double> rate_{0};
  Nanos last_cpu_read_ = 0;
  Nanos cpu_at_last_read_ = 0;
  int ticks_until_cpu_read_ = 0;
  long voluntary_switches_ = 0;
  // Instants that no record in the ring accounts for yet.
  Instants unreported_;

  // While this is set, the handler does not touch the ring or the walker.
  std::atomic<bool> is_in_own_code_{false};
  std::atomic<Activity> collection_{Activity::kRunning};
  std::atomic<bool> has_full_collection_stack_{false};
  // The handler adds to these only during a scavenge.
  ScavengeSamples scavenge_samples_;
};

}  // namespace profiler

#endif  // PROFILER_ENGINE_THREAD_SAMPLER_H_
