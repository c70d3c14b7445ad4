#include "engine/thread_sampler.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "capture/lateness.h"
#include "record/clock_step.h"

namespace profiler {
namespace {

// Every kind of collection that moves or frees objects. Bit 1 is the young generation's collection that does
// not move them.
constexpr auto kCollections =
    static_cast<v8::GCType>(v8::kGCTypeScavenge | (1 << 1) | v8::kGCTypeMarkSweepCompact);

// JavaScript detects that a call was sampled by a change in `own_millis`, so each sample adds at least this
// much.
constexpr Nanos kLeastOwnTime = kMicrosecond / 10;

// The registers that a signal would find at the first instruction of the function that waits.
cpu::Registers RegistersIn(const Wait& wait) {
  cpu::Registers registers;
  registers.pc = wait.function;
  registers.sp = registers.fp = wait.frame;
  return registers;
}

// The shortest time off a CPU that the CPU clock can tell from none.
Nanos ShortestMeasurable() { return std::max(kSignalDeliveryTime, CpuClockStep()); }

void Add(std::atomic<Nanos>& total, Nanos amount) {
  total.store(total.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

// An interrupt may run after its sampler has gone, so it looks for the sampler here. A thread has several if
// it loads the addon again.
thread_local std::vector<const void*> open_samplers;

}  // namespace

// Marks and times the profiler's work on the sampled thread, outside the handler.
class ThreadSampler::OwnTime {
 public:
  // Work that is frequent and usually brief does not count for the longest pause, as measuring that takes two
  // system calls.
  enum class Length : uint8_t { kBrief, kAny };

  explicit OwnTime(ThreadSampler& sampler, Length length = Length::kAny)
      : sampler_(sampler), start_(os::Now()), handler_time_at_start_(handler_time()) {
    if (length == Length::kAny) cpu_at_start_ = os::ThreadCpuTime(sampler.thread_id_);
    sampler_.collector_->timer().EndAbandonedWait();
    sampler_.is_in_own_code_ = true;
  }
  ~OwnTime() {
    if (cpu_at_start_) sampler_.NotePause(os::ThreadCpuTime(sampler_.thread_id_) - *cpu_at_start_);
    const Nanos time = os::Now() - start_;
    Add(sampler_.collector_->costs().other_time, time);
    sampler_.AddOwnTime(std::max<Nanos>(time - (handler_time() - handler_time_at_start_), 0));
    sampler_.is_in_own_code_ = false;
  }
  OwnTime(const OwnTime&) = delete;
  OwnTime& operator=(const OwnTime&) = delete;

 private:
  Nanos handler_time() const { return sampler_.collector_->costs().handler_time; }

  ThreadSampler& sampler_;
  const Nanos start_;
  const Nanos handler_time_at_start_;
  std::optional<Nanos> cpu_at_start_;
};

ThreadSampler::ThreadSampler(v8::Isolate* isolate, uv_loop_s* loop, const Layout& layout,
                             ControlWords& control, std::shared_ptr<const LabelTable> labels)
    : isolate_(isolate),
      loop_(loop),
      poll_fd_(uv_backend_fd(loop)),
      layout_(layout),
      control_(control),
      collector_(std::make_shared<Collector>(layout, std::move(labels))),
      walker_(layout),
      memory_(isolate, layout, collector_->memory_log(),
              [this](const RawAllocation& allocation) { return RecordBirth(allocation); }),
      pool_origins_(*collector_->pool_log(), *this),
      pool_(loop, collector_->pool_log(), pool_origins_),
      schedule_(os::RandomSeed()) {}

std::string ThreadSampler::Open() {
  if (!walker_.is_allocated()) return "there is no memory for the stack buffer";
  const auto on_tick = [](void* self, const Tick& tick) {
    return static_cast<ThreadSampler*>(self)->OnTick(tick);
  };
  std::string failure = collector_->timer().Open(on_tick, this, poll_fd_);
  if (failure.empty()) failure = collector_->StartThread();
  if (!failure.empty()) return failure;
  isolate_->AddGCPrologueCallback(OnPrologue, this, kCollections);
  isolate_->AddGCEpilogueCallback(OnEpilogue, this, kCollections);
  isolate_->AddGCPrologueCallback(OnMarkingStart, this, v8::kGCTypeIncrementalMarking);
  open_samplers.push_back(this);
  collector_->SetInterrupt([this] { isolate_->RequestInterrupt(OnInterrupt, this); });
  is_open_ = true;
  Resume();
  return {};
}

ThreadSampler::~ThreadSampler() {
  if (is_open_) {
    collector_->Close();
    open_samplers.erase(std::find(open_samplers.begin(), open_samplers.end(), this));
    while (const int id = collector_->AnyRecording()) Stop(id);
    memory_.SetGap(0);
    isolate_->RemoveGCPrologueCallback(OnMarkingStart, this);
    isolate_->RemoveGCPrologueCallback(OnPrologue, this);
    isolate_->RemoveGCEpilogueCallback(OnEpilogue, this);
  }
  collector_->timer().Close();
  if (is_open_) collector_->StopThread();
}

// A record with no stack that carries the unreported instants.
RawSample ThreadSampler::UnreportedSample(Nanos now) const {
  RawSample sample;
  sample.time = std::min(now, schedule_.next());
  sample.span = now - sample.time;
  sample.rate = rate_;
  sample.loop_turn = LoopTurn();
  sample.instants = unreported_;
  return sample;
}

// Stops the handler, and reports every instant so far to the ring.
void ThreadSampler::Pause() {
  // Read the time before pausing. After the pause no signal comes, so a preemption there must not look like a
  // lost signal.
  const Nanos running_until = os::Now();
  collector_->timer().Pause();
  const Nanos now = os::Now();
  if (rate_ > 0) {
    RawSample last = UnreportedSample(now);
    unreported_ = {};
    // A signal that is long overdue was lost, so its instants count as dropped.
    if (running_until - schedule_.next() > kMillisecond)
      last.instants.dropped += schedule_.PassUntil(running_until);
    last.instants.own += schedule_.PassUntil(now);
    while (!collector_->ring().TryPush(last)) collector_->DrainNow();
  }
}

// A Poisson process has no memory, so restarting the schedule adds no bias.
void ThreadSampler::Resume() {
  rate_ = collector_->wanted_rate();
  if (rate_ == 0) return collector_->timer().Resume(SignalTimer::kNoDeadline);
  const Nanos now = os::Now();
  schedule_.Restart(now, rate_);
  OffCpuTimeSinceLastCall(now);
  collector_->timer().Resume(schedule_.next());
}

int ThreadSampler::Start(const RecordingOptions& options) {
  const OwnTime own_time(*this);
  Pause();
  const int id = collector_->Add(options);
  if (rate_ == 0) collector_->timer().CheckSignal();
  Resume();
  memory_.SetGap(collector_->wanted_gap());
  return id;
}

std::shared_ptr<ChunkSink> ThreadSampler::Snapshot(int id) {
  const OwnTime own_time(*this);
  memory_.LookAtObjects();
  Pause();
  Resume();
  return collector_->Flush(id);
}

std::shared_ptr<ChunkSink> ThreadSampler::Stop(int id) {
  const OwnTime own_time(*this);
  memory_.LookAtObjects();
  collector_->ReleaseTimer(id);
  Pause();
  Resume();
  std::shared_ptr<ChunkSink> sink = collector_->Finish(id);
  memory_.SetGap(collector_->wanted_gap());
  return sink;
}

void ThreadSampler::CollectGarbage(size_t largest_heap) {
  v8::HeapStatistics heap;
  isolate_->GetHeapStatistics(&heap);
  if (heap.used_heap_size() > largest_heap) return;
  // The collection's own callbacks use OwnTime, which does not nest.
  const Nanos start = os::Now();
  const helper_time::OwnWork own_work;
  control_.own_time_depth++;
  // If marking is under way, the first collection only finishes it, and keeps all that has died meanwhile.
  if (marking_began_ != 0) memory_.CollectGarbage();
  memory_.CollectGarbage();
  control_.own_time_depth--;
  Add(collector_->costs().other_time, os::Now() - start);
}

void ThreadSampler::AddHolders(int id, HolderOptions options) {
  const OwnTime own_time(*this);
  const v8::HandleScope handles(isolate_);
  // A handle is a pointer to its place among all the others.
  const v8::Global<v8::Value> any_handle(isolate_, v8::Undefined(isolate_));
  // The search must not be what takes a container over its limit.
  if (const uint64_t available = uv_get_available_memory(); available > 0)
    options.most_bytes = std::min<uint64_t>(options.most_bytes, available / 2);
  const FoundHolders found = FindHolders(layout_, Load(AddressOf(&any_handle)), memory_.Survivors(), options);
  collector_->WithRecording(id, true, [&](Recording& recording) {
    recording.AddRecords(found.record);
    if (!found.notice.empty()) recording.AddNotice(found.notice);
  });
}

// Unlike the signal handler, this can wait for room, so it drops nothing.
void ThreadSampler::PushWithStackHere(const RawSample& sample) {
  while (!walker_.Capture(RegistersHere(), sample, collector_->ring())) collector_->DrainNow();
  collector_->WakeIfFilling();
}

// Returns false if the allocation is the profiler's own, and so is left out.
bool ThreadSampler::RecordBirth(const RawAllocation& allocation) {
  if (IsInOwnTime() || collection_ != Activity::kRunning) return false;
  const OwnTime own_time(*this, OwnTime::Length::kBrief);
  RawSample sample;
  sample.time = os::Now();
  sample.allocation = allocation;
  sample.context = control_.context.load(std::memory_order_relaxed);
  sample.tags = control_.CurrentTags();
  PushWithStackHere(sample);
  return true;
}

OriginStacks::Identity ThreadSampler::Identify() {
  const Tags tags = control_.CurrentTags();
  was_in_own_code_ = is_in_own_code_.load(std::memory_order_relaxed);
  // An addon may queue a job from a callback of the collection.
  if (was_in_own_code_ || collection_ != Activity::kRunning) return {0, tags};
  collector_->timer().EndAbandonedWait();
  is_in_own_code_ = true;
  return {walker_.Identify(RegistersHere()), tags, layout_.isolate.HasJavaScriptOnStack()};
}

bool ThreadSampler::Capture(PoolOrigin& origin) {
  RawSample sample;
  sample.time = os::Now();
  sample.pool_origin = AddressOf(&origin);
  const bool is_captured = walker_.CaptureIdentified(sample, collector_->ring());
  collector_->WakeIfFilling();
  Add(collector_->costs().other_time, os::Now() - sample.time);
  return is_captured;
}

void ThreadSampler::Finish() { is_in_own_code_.store(was_in_own_code_, std::memory_order_release); }

// Acts on what another thread has asked for.
void ThreadSampler::FollowMemoryWants() {
  const OwnTime own_time(*this);
  const uint64_t gap = collector_->wanted_gap();
  const std::string failure = gap > 0 ? memory_.Prepare() : "";
  if (!failure.empty()) return collector_->GiveUpAllocations(failure);
  memory_.SetGap(gap);
}

void ThreadSampler::OnInterrupt(v8::Isolate* isolate, void* self) {
  if (std::find(open_samplers.begin(), open_samplers.end(), self) == open_samplers.end()) return;
  ThreadSampler& sampler = *static_cast<ThreadSampler*>(self);
  sampler.FollowMemoryWants();
  // This starts marking in the background, and does not stop the program for it.
  if (sampler.collector_->TakeCollectionRequest() && sampler.memory_.is_sampling())
    isolate->MemoryPressureNotification(v8::MemoryPressureLevel::kModerate);
}

bool ThreadSampler::Append(int id, std::string_view records, std::optional<uint64_t> part) {
  const OwnTime own_time(*this);
  bool is_written = false;
  collector_->WithRecording(id, false, [&](Recording& recording) {
    is_written = !part || part == recording.part();
    if (is_written) recording.AddRecords(records);
  });
  return is_written;
}

void ThreadSampler::Release(int id, Nanos from) {
  const OwnTime own_time(*this);
  collector_->WithRecording(id, true, [&](Recording& recording) { recording.Release(from); });
}

// This time is not added to `own_millis`, because a change there tells JavaScript that the call was sampled.
bool ThreadSampler::MarkAwait(uint64_t number) {
  collector_->timer().EndAbandonedWait();
  is_in_own_code_ = true;
  RawSample sample;
  sample.time = os::Now();
  sample.await_number = number;
  const bool is_marked = walker_.CaptureResumption(sample, collector_->ring());
  collector_->WakeIfFilling();
  Add(collector_->costs().other_time, os::Now() - sample.time);
  is_in_own_code_ = false;
  return is_marked;
}

// Uses compare-and-swap, because the handler may interrupt another caller of this function.
void ThreadSampler::AddOwnTime(Nanos time) {
  const double millis = static_cast<double>(time) / kMillisecond;
  double total = control_.own_millis.load(std::memory_order_relaxed);
  while (!control_.own_millis.compare_exchange_weak(total, total + millis, std::memory_order_relaxed)) {
  }
}

void ThreadSampler::NotePause(Nanos cpu_time) {
  std::atomic<Nanos>& longest = collector_->costs().longest_pause;
  if (cpu_time > longest.load(std::memory_order_relaxed)) longest.store(cpu_time, std::memory_order_relaxed);
}

// Safe in signal context. libuv increments the count on this thread, just before each poll, and
// `uv_metrics_info` only copies it.
uint64_t ThreadSampler::LoopTurn() const {
  uv_metrics_t metrics;
  uv_metrics_info(loop_, &metrics);
  return metrics.loop_count;
}

// Whether the thread is returning from a poll of the event loop with a timeout of 0. Such a poll is not
// wrapped as a wait. It is recognized by its arguments: the loop's descriptor, and then an array on the
// stack.
bool ThreadSampler::IsIdle(const cpu::Registers& registers) const {
  return registers.system_call != cpu::SystemCall::kNone && !layout_.isolate.HasJavaScriptOnStack() &&
         cpu::MayBePollOf(registers, static_cast<Address>(poll_fd_)) &&
         layout_.isolate.stack.Contains(registers.system_call_arguments[1]);
}

Activity ThreadSampler::CurrentActivity() const {
  if (collection_ != Activity::kRunning) return collection_;
  switch (Load<uint16_t>(layout_.isolate.vm_state_slot)) {
    case v8::GC:
      return Activity::kIncrementalGc;
    case v8::PARSER:
    case v8::BYTECODE_COMPILER:
    case v8::COMPILER:
      return Activity::kCompiling;
    default:
      return Activity::kRunning;
  }
}

Nanos ThreadSampler::OffCpuTimeSinceLastCall(Nanos now) {
  const Nanos cpu = os::ThreadCpuTime(thread_id_);
  const Nanos off_cpu =
      (now - std::exchange(last_cpu_read_, now)) - (cpu - std::exchange(cpu_at_last_read_, cpu));
  // Reading the CPU clock is a system call, so most ticks skip it. While the thread stays on its CPU, an old
  // reading is as good as a new one.
  constexpr int kTicksBetweenReads = 15;
  ticks_until_cpu_read_ = off_cpu > ShortestMeasurable() ? 0 : kTicksBetweenReads;
  return off_cpu;
}

bool ThreadSampler::IsInOwnTime() const {
  return is_in_own_code_ || control_.own_time_depth.load(std::memory_order_relaxed) != 0;
}

// Counts the instants up to `now` by what the thread was doing, for a tick during or just after a wait.
Instants ThreadSampler::ClassifyWaitTick(const Tick& tick, Nanos now) {
  const Wait& wait = *tick.wait;
  const Nanos clock_step = CpuClockStep();
  // These instants passed well before the wait began, and their signal never arrived.
  const uint64_t unseen = schedule_.PassUntil(wait.began - ReachOfWait(now - wait.began, clock_step));
  HeldWait held{schedule_.PassUntil(now), now - std::max(wait.began, last_cpu_read_), 0, true, false};
  held.off_cpu = OffCpuTimeSinceLastCall(now);

  Instants instants;
  if (IsInOwnTime()) {
    instants.own = held.instants;
  } else if (wait.is_loop_poll && !layout_.isolate.HasJavaScriptOnStack()) {
    instants.idle = held.instants;
  } else if (clock_step > 0) {
    instants = ClassifyCoarseWait(held, now - wait.began, clock_step);
  } else {
    // Only the thread itself can count its context switches. A visitor assumes that all time off a CPU was
    // spent blocked.
    if (!tick.is_visit) {
      const os::Switches switches = os::CountSwitches();
      voluntary_switches_ = switches.voluntary;
      held.has_blocked = switches.voluntary != wait.switches_before.voluntary;
      held.was_preempted = switches.forced != wait.switches_before.forced;
    }
    instants = ClassifyWait(held);
  }
  const bool was_only_late = (tick.signal_context != nullptr || clock_step > 0) && !tick.follows_loss;
  (was_only_late ? instants.missed : instants.dropped) = unseen;
  return instants;
}

// Counts the instants up to `now` by what the thread was doing, for a signal that arrived outside a wait.
Instants ThreadSampler::ClassifySignalTick(const Tick& tick, const cpu::Registers& registers, Nanos now) {
  Arrival arrival{0, now - schedule_.next(), 0, true, registers.system_call};
  if (arrival.lateness > ShortestMeasurable() || ticks_until_cpu_read_-- <= 0)
    arrival.off_cpu = OffCpuTimeSinceLastCall(now);
  arrival.instants = schedule_.PassUntil(now);

  // In a sandbox, a thread often loses its CPU at one of the wrapper's system calls. That wait belongs to the
  // host's stack. The margin also allows for the signal's own delay.
  const Nanos clock_step = CpuClockStep();
  const bool was_held_up = clock_step > 0 && arrival.lateness > 2 * kLongestOwnWork;

  Instants instants;
  // A thread that is preempted as the signal arrives looks as if it had lost signals. So instants count as
  // dropped only if the thread has run for over a millisecond since. The margin is that wide because, on a
  // crowded machine, getting back on a CPU takes longer than delivering a signal.
  if (tick.follows_loss && arrival.lateness - arrival.off_cpu > kMillisecond) {
    instants.dropped = arrival.instants;
  } else if ((tick.is_in_wrapper && !was_held_up) || IsInOwnTime()) {
    instants.own = arrival.instants;
  } else if (IsIdle(registers)) {
    instants.idle = arrival.instants;
  } else if (clock_step > 0) {
    if (arrival.system_call == cpu::SystemCall::kNone) collector_->signal_delays().Add(arrival.lateness);
    instants = ClassifyCoarseArrival(arrival, clock_step);
  } else {
    if (arrival.off_cpu > kSignalDeliveryTime) {
      const long switches = os::CountSwitches().voluntary;
      arrival.has_waited = std::exchange(voluntary_switches_, switches) != switches;
    }
    if (arrival.system_call == cpu::SystemCall::kNone)
      collector_->signal_delays().Add(arrival.lateness - std::max<Nanos>(arrival.off_cpu, 0));
    instants = ClassifyArrival(arrival);
  }
  return instants;
}

// Puts a sample in the ring, with any unreported instants. If `registers` is null, its busy instants have the
// stack that was pushed last. If it cannot be pushed, its instants are kept for the next record, and the busy
// ones count as dropped.
bool ThreadSampler::Push(RawSample sample, const cpu::Registers* registers) {
  Instants& instants = sample.instants;
  instants += std::exchange(unreported_, {});
  if (!is_in_own_code_ && collection_ == Activity::kMinorGc) {
    scavenge_samples_.Add(sample);
    return true;
  }

  SampleRing& ring = collector_->ring();
  const bool is_collecting = collection_ != Activity::kRunning;
  bool is_pushed = !is_in_own_code_ && (!is_collecting || has_full_collection_stack_);
  if (is_pushed && registers != nullptr && instants.busy() > 0 && !is_collecting) {
    is_pushed = walker_.Capture(*registers, sample, ring);
  } else if (is_pushed) {
    is_pushed = ring.TryPush(sample);
  }
  if (!is_pushed) {
    unreported_.idle = instants.idle;
    unreported_.own = instants.own;
    unreported_.missed = instants.missed;
    unreported_.dropped = instants.dropped + instants.busy();
  }
  collector_->WakeIfFilling();
  return is_pushed;
}

// The timer's handler. It takes a sample if one is due, applies any change of rate, and returns the next
// deadline.
Nanos ThreadSampler::OnTick(const Tick& tick) {
  const Nanos now = os::Now();
  const bool can_use_ring = !is_in_own_code_ && collection_ != Activity::kMinorGc;
  // The wanted rate differs from `rate_` after another thread has started or finished a recording. It waits
  // until the instants at the old rate can be reported.
  const double wanted_rate = can_use_ring ? collector_->wanted_rate() : rate_.load();
  if (rate_ == 0 && wanted_rate > 0) {
    rate_ = wanted_rate;
    OffCpuTimeSinceLastCall(collector_->wanted_since());
    schedule_.Restart(last_cpu_read_, wanted_rate);
  }
  // Nothing is due if the timer was kicked, reset or moved to another signal.
  if (rate_ > 0 && now >= schedule_.next()) TakeSample(tick, now);
  // Report the instants at the old rate before changing it. If the ring is full, the next tick tries again.
  if (rate_ != wanted_rate && collector_->ring().TryPush(UnreportedSample(now))) {
    unreported_ = {};
    rate_ = wanted_rate;
    if (wanted_rate > 0) schedule_.Restart(os::Now(), wanted_rate);
  }
  if (can_use_ring && rate_ == wanted_rate) collector_->NoteTick(now);
  return rate_ > 0 ? schedule_.next() : SignalTimer::kNoDeadline;
}

// How long the thread had no CPU during a run of the handler.
Nanos ThreadSampler::PreemptionInHandler(Nanos began, Nanos done) {
  const Nanos time = done - began;
  if (CpuClockStep() > 0) return std::max<Nanos>(time - kLongestOwnWork, 0);
  return time > kSignalDeliveryTime ? std::clamp<Nanos>(OffCpuTimeSinceLastCall(done), 0, time) : 0;
}

void ThreadSampler::TakeSample(const Tick& tick, Nanos now) {
  const cpu::Registers registers =
      tick.wait != nullptr ? RegistersIn(*tick.wait) : cpu::ReadRegisters(tick.signal_context);
  RawSample sample;
  sample.time = schedule_.next();
  sample.span = now - sample.time;
  sample.rate = rate_;
  sample.instants =
      tick.wait != nullptr ? ClassifyWaitTick(tick, now) : ClassifySignalTick(tick, registers, now);
  sample.context = control_.context.load(std::memory_order_relaxed);
  sample.tags = control_.CurrentTags();
  sample.loop_turn = LoopTurn();
  sample.activity = CurrentActivity();
  sample.is_in_wait = tick.wait != nullptr;
  const bool has_stack = Push(sample, &registers) && sample.instants.busy() > 0;
  if (tick.is_visit) return AddOwnTime(kLeastOwnTime);

  // Instants that pass during the handler count as the profiler's own time. Giving them to the stack would
  // favour stacks that are slow to walk. Preemption is the exception: a busy kernel often preempts the thread
  // at one of our system calls, and that wait for a CPU belongs to the host.
  const Nanos done = os::Now();
  const Nanos preempted = PreemptionInHandler(now, done);
  sample.time = schedule_.next();
  sample.span = done - sample.time;
  const uint64_t passed = schedule_.PassUntil(done);
  const uint64_t of_host = has_stack && preempted > 0 ? ShareOf(passed, preempted, done - now) : 0;
  sample.instants = ClassifyPreemption(of_host, preempted, CpuClockStep());
  unreported_.own += passed - of_host;
  if (of_host > 0) Push(sample, nullptr);

  Costs& costs = collector_->costs();
  Add(costs.handler_time, done - now - preempted);
  AddOwnTime(std::max(done - now - preempted, kLeastOwnTime));
  costs.signals.store(costs.signals.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  NotePause(done - now - preempted);
}

void ThreadSampler::BeforeScavenge() {
  const OwnTime own_time(*this, memory_.is_sampling() ? OwnTime::Length::kAny : OwnTime::Length::kBrief);
  memory_.BeforeCollection(false);
  walker_.ForgetPages();
  collector_->scavenge_lock().lock();
  collection_ = Activity::kMinorGc;
}

// No stack can be read while objects move. The program has not run since, so its stack is still the same.
void ThreadSampler::AfterScavenge() {
  const OwnTime own_time(*this, OwnTime::Length::kBrief);
  collection_ = Activity::kRunning;
  collector_->scavenge_lock().unlock();
  for (const RawSample& sample : scavenge_samples_) {
    if (&sample == scavenge_samples_.begin()) {
      PushWithStackHere(sample);
    } else {
      while (!collector_->ring().TryPush(sample)) collector_->DrainNow();
    }
  }
  scavenge_samples_.Clear();
  memory_.AfterCollection(false);
  survivor_meter_.AfterCollection(false, rate_ > 0);
}

// The samples inside a full collection share the stack taken here. It cannot wait until afterwards, as the
// process may run out of memory before then.
void ThreadSampler::BeforeFullCollection() {
  const OwnTime own_time(*this);
  memory_.BeforeCollection(true);
  has_full_collection_stack_ = rate_ > 0 && walker_.Capture(RegistersHere(), {}, collector_->ring());
  if (marking_began_ == 0) marking_began_ = os::Now();
  collector_->BeforeFullCollection(has_full_collection_stack_);
  walker_.ForgetAddresses();
  pool_origins_.Forget();
  collection_ = Activity::kMajorGc;
}

void ThreadSampler::AfterFullCollection() {
  const OwnTime own_time(*this);
  collection_ = Activity::kRunning;
  memory_.AfterCollection(true);
  survivor_meter_.AfterCollection(true, rate_ > 0);
  v8::HeapStatistics heap;
  isolate_->GetHeapStatistics(&heap);
  // This reads a file, which plain sampling never does on the sampled thread.
  size_t resident = 0;
  if (memory_.is_sampling() && uv_resident_set_memory(&resident) != 0) resident = 0;
  collector_->AfterFullCollection(
      {std::exchange(marking_began_, 0), os::Now(), heap.used_heap_size(), heap.external_memory(), resident});
}

void ThreadSampler::OnMarkingStart(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  ThreadSampler& sampler = *static_cast<ThreadSampler*>(self);
  if (sampler.marking_began_ == 0) sampler.marking_began_ = os::Now();
  sampler.collector_->NoteMarkingStart();
}

void ThreadSampler::OnPrologue(v8::Isolate*, v8::GCType type, v8::GCCallbackFlags, void* self) {
  ThreadSampler& sampler = *static_cast<ThreadSampler*>(self);
  if (sampler.collection_ != Activity::kRunning) return;
  type == v8::kGCTypeMarkSweepCompact ? sampler.BeforeFullCollection() : sampler.BeforeScavenge();
}

void ThreadSampler::OnEpilogue(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* self) {
  ThreadSampler& sampler = *static_cast<ThreadSampler*>(self);
  if (sampler.collection_ == Activity::kMinorGc) sampler.AfterScavenge();
  if (sampler.collection_ == Activity::kMajorGc) sampler.AfterFullCollection();
}

}  // namespace profiler
