#include "record/collector.h"

#include <algorithm>
#include <utility>

#include "record/clock_step.h"
#include "record/pool_threads.h"

namespace profiler {
namespace {

// Room for eight of the deepest stacks. Only as much of it is touched as a burst needs.
constexpr size_t kRingBytes = size_t{8} << 20;
constexpr size_t kWakeAtBytes = size_t{256} << 10;

// For when samples must not wait for `kBusyInterval`. A full collection stops the program until the ring's
// samples are resolved, and V8 frees replaced WebAssembly code at any time.
constexpr Nanos kUrgentInterval = 25 * kMillisecond;
// A killed process loses at most the longer of these two intervals.
constexpr Nanos kIdleInterval = 200 * kMillisecond;
constexpr Nanos kWriteInterval = 100 * kMillisecond;
constexpr Nanos kUsageInterval = 500 * kMillisecond;
constexpr Nanos kPoolInterval = 250 * kMillisecond;
constexpr Nanos kDormantInterval = 1000000 * kSecond;
constexpr Nanos kShortestKickInterval = kMillisecond / 2;
constexpr Nanos kLongestWaitForTick = 500 * kMillisecond;
constexpr Nanos kLongestWaitForDisk = 5 * kSecond;

constexpr std::string_view kSignalsTakenNotice =
    "other code took both SIGPROF and SIGURG, so samples are counted as dropped until it gives SIGURG back.";

std::atomic<int> last_recording_id{0};

}  // namespace

Collector::Collector(const Layout& layout, std::shared_ptr<const LabelTable> labels)
    : layout_(layout),
      labels_(std::move(labels)),
      sampled_thread_id_(os::CurrentThreadId()),
      ring_(kRingBytes),
      heap_(layout_.v8) {}

std::string Collector::StartThread() {
  if (!ring_.is_allocated() || !heap_.is_allocated()) return "there is no memory for the sample buffer";
  GuessCpuClockStep();
  auto owner = std::make_unique<std::shared_ptr<Collector>>(shared_from_this());
  const auto run = [](void* argument) -> void* {
    const std::unique_ptr<std::shared_ptr<Collector>> self(
        static_cast<std::shared_ptr<Collector>*>(argument));
    (*self)->Run();
    return nullptr;
  };
  const int error = os::StartThread(run, owner.get(), &thread_);
  if (error != 0) return "the collector thread did not start: " + os::ErrorText(error);
  static_cast<void>(owner.release());  // NOLINT(bugprone-unused-return-value): the thread has it now.
  return {};
}

void Collector::StopThread() {
  std::unique_lock guard(lock_);
  should_stop_ = true;
  const bool is_stalled = flushes_done_ != flushes_asked_;
  guard.unlock();
  wakeup_.Notify();
  if (is_stalled) {
    pthread_detach(thread_);
  } else {
    pthread_join(thread_, nullptr);
  }
}

void Collector::WakeIfFilling() {
  if (ring_.used() >= kWakeAtBytes) wakeup_.Notify();
}

Usage Collector::ReadUsage() const {
  const int collector = thread_id_;
  Usage usage{os::ReadCpuUsage(sampled_thread_id_), collector == 0 ? 0 : os::ReadCpuUsage(collector).thread,
              costs_.handler_time, costs_.other_time, costs_.signals};
  usage.survivors = {survivors_.scavenges, survivors_.kept_young_bytes, survivors_.promoted_bytes};
  usage.helpers = helper_time::Read();
  usage.pool_cpu = PoolThread::TotalCpuTime();
  usage.cpu_clock_step = CpuClockStep();
  usage.signal_delays = signal_delays_.Read();
  return usage;
}

bool Collector::Drain(bool takes_whole_pool) {
  if (takes_whole_pool) {
    last_whole_pool_ = os::Now();
    PoolThread::VisitAll(*pool_log_);
  }
  // Take the logs first. A birth or an origin is in the ring before any event about it is in a log.
  const PoolLog::Entries pool = pool_log_->Take(takes_whole_pool);
  const MemoryLog::Entries log = memory_log_->Take();
  if (ring_.used() == 0 && log.is_empty() && pool.is_empty()) return false;
  has_new_samples_ = true;
  heap_.ForgetPages();
  DrainRing();
  for (auto& [id, recording] : recordings_) {
    if (recording->has_ended()) continue;
    recording->Add(pool);
    for (const ObjectEvent& event : log.events) recording->Add(event);
    for (const FullCollection& collection : log.collections) recording->Add(collection);
  }
  return true;
}

void Collector::DrainRing() {
  // Take only what is in the ring now, so that a fast writer cannot keep the lock held for ever.
  size_t left = ring_.used();
  const auto take = [&](void* to, size_t size) {
    ring_.Take(to, size);
    left -= size;
  };
  while (left > 0) {
    RawSample sample;
    take(&sample, sizeof sample);
    if (sample.has_stack) {
      stack_.frames.resize(size_t{sample.shared_frames} + sample.new_frames);
      take(stack_.frames.data() + sample.shared_frames, sample.new_frames * sizeof(RawFrame));
      take(&stack_.leaf, sizeof stack_.leaf);
      has_met_wasm_ = has_met_wasm_ || stack_.EndsIn(layout_.v8.wasm_frame_marker);
    }
    const Absence absence = absences_.TakeFrom(sample);
    for (auto& [id, recording] : recordings_) {
      if (!recording->has_ended()) recording->Add(sample, stack_, absence);
    }
  }
}

void Collector::ShareLongestPause() {
  const Nanos pause = costs_.longest_pause.exchange(0);
  for (auto& [id, recording] : recordings_) recording->NotePause(pause);
}

Nanos Collector::NextRotation() const {
  Nanos due = INT64_MAX;
  for (const auto& [id, recording] : recordings_) due = std::min(due, recording->RotationDue());
  return due;
}

std::vector<PendingWrite> Collector::Rotate(Nanos complete_until) {
  ShareLongestPause();
  std::vector<PendingWrite> final_writes;
  for (auto& [id, recording] : recordings_) {
    if (recording->RotationDue() <= complete_until)
      final_writes.push_back(recording->Rotate(complete_until, ReadUsage()));
  }
  return final_writes;
}

void Collector::WritePending(std::unique_lock<std::mutex>& guard, std::vector<PendingWrite> writes) {
  const uint64_t asked = flushes_asked_;
  const Nanos now = os::Now();
  const bool wants_usage =
      asked != flushes_done_ || (has_new_samples_ && now - last_usage_ >= kUsageInterval);
  if (wants_usage) last_usage_ = now;
  ShareLongestPause();
  last_write_ = now;
  has_new_samples_ = false;

  std::vector<std::unique_ptr<Recording>> ended;
  for (auto entry = recordings_.begin(); entry != recordings_.end();) {
    Recording& recording = *entry->second;
    if (wants_usage) recording.AddUsage(ReadUsage());
    writes.push_back(recording.TakePendingWrite());
    if (recording.has_ended()) ended.push_back(std::move(entry->second));
    entry = entry->second ? std::next(entry) : recordings_.erase(entry);
  }

  guard.unlock();
  // Each is destroyed as soon as it is written, so that a finished file is closed before the next is made.
  for (PendingWrite& pending : writes) std::exchange(pending, {}).Write();
  ended.clear();
  guard.lock();
  flushes_done_ = asked;
  progress_.NotifyAll();
}

Nanos Collector::AskForTick() {
  const Nanos now = tick_asked_at_ = os::Now();
  wakeup_.Notify();
  return now;
}

void Collector::WaitForTick(Nanos asked_at) {
  std::unique_lock guard(lock_);
  progress_.WaitAtMost(guard, kLongestWaitForTick, [&] { return is_closed_ || last_tick_ >= asked_at; });
}

// The longer the sampled thread has not answered, the less often it is kicked.
Nanos Collector::KickIfTickIsDue(Nanos next_rotation) {
  const Nanos now = os::Now();
  const bool is_rotation_due = next_rotation <= now;
  const Nanos due_since = std::max<Nanos>(tick_asked_at_, is_rotation_due ? next_rotation : 0);
  const bool is_tick_due = last_tick_ < due_since;
  if (is_tick_due) timer_.Kick();
  if (is_tick_due || is_rotation_due)
    return std::clamp(now - due_since, kShortestKickInterval, kIdleInterval);
  progress_.NotifyAll();
  return next_rotation - now;
}

Nanos Collector::PauseAfterDrain(bool was_busy) {
  const bool is_urgent = std::exchange(has_met_wasm_, false) || is_marking_;
  if (was_busy) return is_urgent ? kUrgentInterval : kBusyInterval;
  return recordings_.empty() ? kDormantInterval : kIdleInterval;
}

void Collector::Run() {
  thread_id_ = os::CurrentThreadId();
  MeasureCpuClockStep();
  std::shared_ptr<const SymbolFile> node_symbols;
  for (bool is_first = true;; is_first = false) {
    const bool has_lost_both_signals = wanted_rate_ > 0 && timer_.RecoverFromReplacedHandler();
    if (has_lost_both_signals) {
      os::Warn(std::string(kSignalsTakenNotice));
      AddNotice(kSignalsTakenNotice);
    }
    timer_.VisitLongWait();
    // Read Node's symbols before taking the lock, so that no collection waits for that.
    if (!is_first && !node_symbols && ring_.used() > 0) {
      node_symbols = Symbols::Preload(layout_.isolate.builtins.start);
    }
    if (node_symbols) helper_time::NameNewClasses(layout_.isolate.builtins.start);

    std::unique_lock guard(lock_);
    if (should_stop_) return WritePending(guard);
    // Read the time before draining, so that the drain takes every sample up to it. Do not rotate during a
    // full collection, whose samples share one stack and so must share one stream.
    const Nanos complete_until = is_in_full_collection_ ? 0 : last_tick_.load();
    // The next stream gets the stacks of jobs in flight. Others must be captured again, even those that queue
    // a job while this thread rotates.
    const bool will_rotate = NextRotation() <= complete_until;
    if (will_rotate) pool_log_->BeginGeneration();
    const bool was_busy = Drain(will_rotate || flushes_asked_ != flushes_done_ ||
                                os::Now() - last_whole_pool_ >= kPoolInterval);
    for (auto& [id, recording] : recordings_) {
      if (!is_in_full_collection_ && !recording->has_ended())
        recording->RecordImports(ImportRecorder::When::kIfDue);
    }
    AskForCollectionIfDue();
    std::vector<PendingWrite> final_writes = Rotate(complete_until);
    if (will_rotate) pool_log_->BeginGeneration();
    if (!was_busy || !final_writes.empty() || flushes_asked_ != flushes_done_ ||
        os::Now() - last_write_ >= kWriteInterval) {
      WritePending(guard, std::move(final_writes));
    }
    const Nanos pause = is_first ? kUrgentInterval : PauseAfterDrain(was_busy);
    const Nanos next_rotation = NextRotation();
    guard.unlock();
    const Nanos interval = std::min(KickIfTickIsDue(next_rotation), pause);
    absences_.BeginSleep(os::Now(), interval);
    wakeup_.Wait(interval);
    absences_.EndSleep(os::Now());
  }
}

void Collector::DrainNow() {
  const std::lock_guard guard(lock_);
  Drain();
}

int Collector::Add(RecordingOptions options) {
  options.can_follow_pool = pool_log_->is_watched();
  const std::lock_guard guard(lock_);
  if (is_closed_) return 0;
  Drain(true);
  // The new recording lacks the stacks that have queued jobs so far.
  pool_log_->BeginGeneration();
  ShareLongestPause();
  const int id = ++last_recording_id;
  recordings_[id] =
      std::make_unique<Recording>(options, layout_, heap_, scavenge_lock_, *labels_, ReadUsage());
  if (wanted_rate_ == 0) wanted_since_ = recordings_[id]->start_time();
  UpdateWants();
  last_write_ = 0;
  // Write the stream's description now, so that even a process that is killed at once leaves it.
  wakeup_.Notify();
  return id;
}

void Collector::UpdateWants() {
  double fastest = 0;
  double fastest_for_pool = 0;
  uint64_t gap = 0;
  for (const auto& [id, recording] : recordings_) {
    if (recording->wants_pool()) fastest_for_pool = std::max(fastest_for_pool, recording->rate());
    if (recording->wants_ticks()) fastest = std::max(fastest, recording->rate());
    if (const uint64_t wanted = recording->wanted_gap(); wanted > 0 && (gap == 0 || wanted < gap))
      gap = wanted;
  }
  wanted_rate_ = fastest;
  pool_log_->set_rate(fastest_for_pool);
  const uint64_t gap_before = wanted_gap_.exchange(gap);
  if (gap_before == 0) last_collection_ = os::Now();
  if (gap != gap_before && interrupt_) interrupt_();
}

void Collector::AskForCollectionIfDue() {
  for (const auto& [id, recording] : recordings_) {
    const Nanos within = recording->collect_within();
    if (within == 0 || os::Now() - last_collection_ < within) continue;
    last_collection_ = os::Now();
    // An idle thread does not answer, and V8 would queue each further interrupt.
    if (!wants_collection_.exchange(true) && interrupt_) interrupt_();
  }
}

void Collector::SetInterrupt(std::function<void()> interrupt) {
  const std::lock_guard guard(lock_);
  interrupt_ = std::move(interrupt);
}

void Collector::ReleaseTimer(int id) {
  WithRecording(id, false, [this](Recording& recording) {
    Drain(true);
    recording.ReleaseTimer();
    UpdateWants();
  });
}

void Collector::Close() {
  const std::lock_guard guard(lock_);
  is_closed_ = true;
  interrupt_ = nullptr;
  progress_.NotifyAll();
}

void Collector::WithRecording(int id, bool needs_samples, const std::function<void(Recording&)>& use) {
  const std::lock_guard guard(lock_);
  const auto entry = recordings_.find(id);
  if (entry == recordings_.end() || entry->second->has_ended()) return;
  if (needs_samples) Drain();
  use(*entry->second);
}

void Collector::AddNotice(std::string_view text) {
  const std::lock_guard guard(lock_);
  for (auto& [id, recording] : recordings_) recording->AddNotice(text);
}

void Collector::GiveUpAllocations(const std::string& reason) {
  const std::lock_guard guard(lock_);
  for (auto& [id, recording] : recordings_) {
    if (recording->wanted_gap() > 0) recording->GiveUpAllocations(reason);
  }
  UpdateWants();
}

int Collector::AnyRecording() {
  const std::lock_guard guard(lock_);
  for (const auto& [id, recording] : recordings_) {
    if (!recording->has_ended()) return id;
  }
  return 0;
}

std::shared_ptr<ChunkSink> Collector::WaitUntilWritten(int id, bool should_end) {
  std::unique_lock guard(lock_);
  const auto entry = recordings_.find(id);
  if (entry == recordings_.end() || entry->second->has_ended()) return nullptr;
  std::shared_ptr<ChunkSink> sink = entry->second->sink();
  Drain();
  if (!is_in_full_collection_) entry->second->RecordImports(ImportRecorder::When::kNow);
  if (should_end) {
    entry->second->End();
    UpdateWants();
  }
  const uint64_t ticket = ++flushes_asked_;
  wakeup_.Notify();
  if (!progress_.WaitAtMost(guard, kLongestWaitForDisk, [&] { return flushes_done_ >= ticket; })) {
    os::Warn("the disk did not answer in time, so the profile may lack its end.");
  }
  return sink;
}

std::shared_ptr<ChunkSink> Collector::Flush(int id) { return WaitUntilWritten(id, false); }

std::shared_ptr<ChunkSink> Collector::Finish(int id) { return WaitUntilWritten(id, true); }

void Collector::NoteMarkingStart() {
  is_marking_ = true;
  if (wanted_rate_ > 0) wakeup_.Notify();
}

void Collector::BeforeFullCollection(bool has_stack) {
  const std::lock_guard guard(lock_);
  is_in_full_collection_ = true;
  Drain();
  for (auto& [id, recording] : recordings_) {
    if (!recording->has_ended()) recording->BeforeFullCollection(has_stack ? &stack_ : nullptr);
  }
  heap_.ForgetMaps();
  WriteSoonIfSamplingMemory();
}

void Collector::AfterFullCollection(const FullCollection& collection) {
  memory_log_->Add(collection);
  last_collection_ = collection.ended;
  is_marking_ = false;
  is_in_full_collection_ = false;
  WriteSoonIfSamplingMemory();
}

// A process that runs out of heap dies right after a full collection, so what is alive must not wait for the
// next regular write.
void Collector::WriteSoonIfSamplingMemory() {
  if (wanted_gap_ == 0) return;
  last_write_ = 0;
  wakeup_.Notify();
}

}  // namespace profiler
