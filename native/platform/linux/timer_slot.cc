#include "platform/linux/timer_slot.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace profiler {
namespace {

// Holds each thread's first slot. It is not a thread_local, because the first use of one in an addon can
// allocate.
pthread_key_t first_slot_key;

// A wait is visited after this long. It is longer than a busy machine keeps a thread from its CPU, because a
// visitor would count that time as blocked.
constexpr Nanos kLongWait = 50 * kMillisecond;

timespec ToTimespec(Nanos time) { return {time / kSecond, time % kSecond}; }

void SetTimer(int timer, Nanos deadline) {
  const itimerspec setting{ToTimespec(kRepeatInterval), ToTimespec(deadline)};
  syscall(SYS_timer_settime, timer, TIMER_ABSTIME, &setting, nullptr);
}

// Returns the mask as it was.
uint64_t ChangeSignalMask(int how, uint64_t signals) {
  uint64_t before = 0;
  syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
  return before;
}

}  // namespace

// Marks the time during which another thread changes the timer. That thread announces its change and then
// reads the phase. The sampled thread sets the phase and then looks for changes. So at least one of the two
// sees the other, and no signal is sent into a wait that has not blocked it.
class TimerSlot::OutsideChange {
 public:
  explicit OutsideChange(TimerSlot& slot) : slot_(slot) { slot_.outside_changes_++; }
  ~OutsideChange() { slot_.outside_changes_++; }
  OutsideChange(const OutsideChange&) = delete;
  OutsideChange& operator=(const OutsideChange&) = delete;

 private:
  TimerSlot& slot_;
};

std::string TimerSlot::PrepareThreads() {
  const int error = pthread_key_create(&first_slot_key, nullptr);
  return error == 0 ? "" : "pthread_key_create failed: " + os::ErrorText(error);
}

TimerSlot* TimerSlot::FirstOnThisThread() {
  return static_cast<TimerSlot*>(pthread_getspecific(first_slot_key));
}

int TimerSlot::CreateTimer(Channel channel) {
  // The kernel's struct sigevent. It is spelled out because each C library has its own name for the thread
  // id.
  struct {
    void* value;
    int signal;
    int notify;
    int thread_id;
    std::array<int, 11> padding;
  } event{this, kSignals[channel], SIGEV_THREAD_ID, thread_id_, {}};
  static_assert(sizeof event == sizeof(sigevent));
  return syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timers_[channel]) == 0 ? 0 : errno;
}

int TimerSlot::Open(SignalTimer::Handler handler, void* target, int loop_poll_fd) {
  thread_id_ = os::CurrentThreadId();
  if (const int error = CreateTimer(kPreferred); error != 0) return error;
  if (const int error = CreateTimer(kSpare); error != 0) {
    syscall(SYS_timer_delete, timers_[kPreferred]);
    return error;
  }
  is_open_ = true;
  thread_ = pthread_self();
  handler_ = handler;
  target_ = target;
  loop_poll_fd_ = loop_poll_fd;
  has_lost_signals_ = false;
  next_on_thread_ = FirstOnThisThread();
  pthread_setspecific(first_slot_key, this);
  return 0;
}

void TimerSlot::Close() {
  EndAbandonedWait();
  is_running_ = false;
  channel_ = kNoChannel;
  for (const int timer : timers_) syscall(SYS_timer_delete, timer);
  if (FirstOnThisThread() == this) pthread_setspecific(first_slot_key, next_on_thread_);
  for (TimerSlot* other = FirstOnThisThread(); other != nullptr; other = other->next_on_thread_) {
    if (other->next_on_thread_ == this) other->next_on_thread_ = next_on_thread_;
  }
  is_open_ = false;
}

void TimerSlot::Disarm(Channel channel) const {
  if (channel != kNoChannel) SetTimer(timers_[channel], SignalTimer::kNoDeadline);
}

// Signal context, or any thread.
void TimerSlot::Arm() {
  for (Channel channel = channel_; channel != kNoChannel; channel = channel_) {
    SetTimer(timers_[channel], deadline_);
    if (channel == channel_) return;
    Disarm(channel);  // Another thread moved the timer meanwhile.
  }
}

void TimerSlot::Resume(Nanos deadline) {
  deadline_ = deadline;
  is_running_ = true;
  Arm();
}

bool TimerSlot::IsWaiting() const {
  const Phase phase = phase_;
  return phase == Phase::kWaiting || phase == Phase::kVisited;
}

// Waits for any visit to end, then enters the phase `next` and returns the one before. A visit takes no lock,
// so it is soon over.
TimerSlot::Phase TimerSlot::EnterAfterVisit(Phase next) {
  for (;;) {
    Phase phase = phase_;
    if (phase != Phase::kVisited && phase_.compare_exchange_strong(phase, next)) return phase;
    // Sleep, because yielding would not let a visitor of lower priority run.
    const timespec moment = ToTimespec(kMicrosecond);
    syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &moment, nullptr);
  }
}

void TimerSlot::RunHandler(Tick tick) {
  if (has_lost_signals_.exchange(false)) tick.follows_loss = true;
  deadline_ = handler_(target_, tick);
}

void TimerSlot::TickHere(const Tick& tick, Phase afterwards) {
  phase_ = Phase::kTicking;
  // The count is odd while a change is under way. Rounding it down leaves that change unseen.
  seen_changes_ = outside_changes_ & ~uint32_t{1};
  RunHandler(tick);
  phase_ = afterwards;
  Arm();
}

void TimerSlot::OnSignal(const siginfo_t& info, const void* context) {
  if (pthread_equal(thread_, pthread_self()) == 0 || !is_running_) return;
  // A blocked signal arrives only if a longjmp out of the wait has restored the thread's old mask.
  if (IsWaiting() && (held_signals_ & SignalBit(info.si_signo)) != 0) EndAbandonedWait();
  // The signal can be ignored in both cases, because the wrapper will set the timer again.
  if (IsWaiting() || phase_ == Phase::kTicking) return;

  // Find out whether earlier signals went to another handler. The timer repeats, and si_overrun counts the
  // repeats that fell while this signal was pending. Any other repeats were delivered, and not to us.
  const Nanos lateness = os::Now() - deadline_;
  const Nanos repeats = (lateness - kRepeatInterval / 2) / kRepeatInterval;
  const bool is_repeat = info.si_overrun == 0 && lateness >= kRepeatInterval;
  const Phase phase = phase_;
  Tick tick;
  tick.signal_context = context;
  tick.wait = phase == Phase::kReturning ? &wait_ : nullptr;
  tick.is_in_wrapper = phase == Phase::kWrapping;
  tick.follows_loss = deadline_ != SignalTimer::kNoDeadline && (is_repeat || repeats > info.si_overrun);
  TickHere(tick, phase == Phase::kReturning ? Phase::kWrapping : phase);
}

void TimerSlot::Move(Channel channel) {
  const OutsideChange change(*this);
  Disarm(channel_.exchange(channel));
  if (is_running_ && !IsWaiting()) Arm();
}

// Keeps the sampled thread in its wait while `act` runs. Returns false if the thread is not in a wait.
template <typename Act>
bool TimerSlot::TryVisit(Act act) {
  Phase expected = Phase::kWaiting;
  if (!phase_.compare_exchange_strong(expected, Phase::kVisited)) return false;
  act();
  phase_ = Phase::kWaiting;
  return true;
}

void TimerSlot::TickAsVisitor() {
  if (!is_running_) return;
  const OutsideChange change(*this);
  Tick tick;
  tick.wait = &wait_;
  tick.is_visit = true;
  RunHandler(tick);
}

Nanos TimerSlot::Lateness() {
  Nanos reachable_until = os::Now();
  TryVisit([&] { reachable_until = wait_.began; });
  const Nanos deadline = deadline_;
  return deadline == SignalTimer::kNoDeadline ? 0 : reachable_until - deadline;
}

void TimerSlot::Kick() {
  const OutsideChange change(*this);
  if (TryVisit([this] { TickAsVisitor(); }) || channel_ == kNoChannel) return;
  // If the deadline has passed, a signal is on its way already. Setting the timer would lose its count of
  // repeats.
  const Nanos now = os::Now();
  const Nanos deadline = deadline_;
  if (deadline == SignalTimer::kNoDeadline || deadline > now) SetTimer(timers_[channel_], now);
}

void TimerSlot::VisitLongWait() {
  const Nanos deadline = deadline_;
  if (deadline == SignalTimer::kNoDeadline || deadline > os::Now()) return;
  TryVisit([this] {
    if (!wait_.is_loop_poll && os::Now() - wait_.began >= kLongWait) TickAsVisitor();
  });
}

// A host's signal handler can leave a wait with longjmp or an exception, and so skip `EndWait`.
void TimerSlot::EndAbandonedWait() {
  if (phase_ == Phase::kRunning) return;
  EnterAfterVisit(Phase::kRunning);
  ReleaseSignals();
  if (is_running_ && HasUnseenChange()) Arm();
}

bool TimerSlot::BeginWrapping(Address frame) {
  if (const Phase phase = phase_; phase != Phase::kRunning) {
    // Either a signal handler has interrupted a wrapper, or an earlier wait was abandoned. The stack grows
    // down, so an interrupting handler has its frame below the wrapper's.
    if (phase == Phase::kTicking || frame < wait_.frame) return false;
    const int saved_errno = errno;
    EndAbandonedWait();
    errno = saved_errno;
  }
  phase_ = Phase::kWrapping;
  wait_.frame = frame;
  return true;
}

// Blocks the timer's signal and returns its number. Returns 0 if the timer cannot fire, so that a wait in
// standby costs no system call.
int TimerSlot::HoldSignal() {
  const Channel channel = channel_;
  if (channel == kNoChannel || !MayFire()) return 0;
  const uint64_t bit = SignalBit(kSignals[channel]);
  if ((held_signals_ & bit) == 0) {
    signals_to_unblock_ |= bit & ~ChangeSignalMask(SIG_BLOCK, bit);
    held_signals_ |= bit;
  }
  return kSignals[channel];
}

void TimerSlot::ReleaseSignals() {
  held_signals_ = 0;
  if (const uint64_t signals = signals_to_unblock_.exchange(0); signals != 0)
    ChangeSignalMask(SIG_UNBLOCK, signals);
}

int TimerSlot::BeginWait(Address function, int epoll_fd) {
  const bool is_timed = MayFire();
  wait_.function = function;
  wait_.is_loop_poll = epoll_fd == loop_poll_fd_;
  wait_.began = is_timed ? os::Now() : 0;
  wait_.switches_before = is_timed && !wait_.is_loop_poll ? os::CountSwitches() : os::Switches{};
  HoldSignal();
  phase_ = Phase::kWaiting;
  // Block the signal again, in case another thread kicked or moved the timer before the phase was set.
  return HoldSignal();
}

// Whether the wrapper must run the handler itself. Usually the pending signal runs it, as soon as it is
// unblocked. That fails if the timer is out of date, or if the thread had blocked the signal itself.
bool TimerSlot::NeedsTickAfterWait() const {
  if (!is_running_) return false;
  if (HasUnseenChange()) return true;
  const Nanos deadline = deadline_;
  if (held_signals_ == signals_to_unblock_ || deadline == SignalTimer::kNoDeadline) return false;
  // Skip a brief wait that began after the deadline. It may be inside another signal handler that has taken
  // our signal.
  const Nanos now = os::Now();
  return deadline <= now && (deadline >= wait_.began || now - wait_.began > kMillisecond);
}

void TimerSlot::EndWait() {
  EnterAfterVisit(Phase::kReturning);
  // The thread id rules out a forked child, which has a copy of this slot but not of V8's heap.
  if (NeedsTickAfterWait() && os::CurrentThreadId() == thread_id_) {
    Tick tick;
    tick.wait = &wait_;
    TickHere(tick, Phase::kWrapping);
  }
  ReleaseSignals();
  phase_ = Phase::kRunning;
}

}  // namespace profiler
