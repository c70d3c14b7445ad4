#include <sys/syscall.h>
#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>

#include "signal_timer.h"

namespace profiler {
namespace {

enum Channel : uint8_t { kPreferred, kSpare, kNoChannel };
constexpr std::array<int, 2> kSignals = {SIGPROF, SIGURG};

// A timer whose signal someone else swallowed fires again after this long.
constexpr Nanos kRepeatInterval = 50 * kMillisecond;
constexpr Nanos kStarvedAfter = 4 * kRepeatInterval;
constexpr size_t kMaxThreads = 1024;

// UV_LOOP_BLOCK_SIGPROF. libuv has a call to set it and none to clear it.
constexpr unsigned long kLoopBlocksSignal = 1;

}  // namespace

// Static, so that a signal that outlives its timer still points at valid memory.
struct TimerSlot {
  std::atomic<pthread_t> thread{};
  std::atomic<bool> is_running{false};
  std::atomic<Channel> channel{kNoChannel};
  std::atomic<Nanos> deadline{0};
  std::atomic<bool> has_lost_signals{false};
  std::array<int, 2> timers{};
  // The sampled thread's own.
  SignalTimer::Handler handler = nullptr;
  void* target = nullptr;
  uv_loop_t* loop = nullptr;
  bool is_blocked_in_loop = false;
  // Under the lock.
  bool is_open = false;
};

namespace {

// Nothing here has a destructor: collector threads may still run while the process exits.
struct Registry {
  std::mutex lock;
  std::array<TimerSlot, kMaxThreads> slots;
  std::array<struct sigaction, 2> replaced{};
  bool has_given_up_preferred = false;
};
static_assert(std::is_trivially_destructible_v<Registry>);
Registry registry;

timespec ToTimespec(Nanos time) { return {time / kSecond, time % kSecond}; }

void SetTimer(int timer, Nanos deadline, Nanos repeat_interval = kRepeatInterval) {
  const itimerspec setting{ToTimespec(repeat_interval), ToTimespec(deadline)};
  syscall(SYS_timer_settime, timer, TIMER_ABSTIME, &setting, nullptr);
}

void Disarm(const TimerSlot& slot, Channel channel) {
  if (channel != kNoChannel) SetTimer(slot.timers[channel], SignalTimer::kNoDeadline);
}

// Signal context, or any thread.
void Arm(TimerSlot& slot) {
  for (Channel channel = slot.channel; channel != kNoChannel; channel = slot.channel) {
    SetTimer(slot.timers[channel], slot.deadline);
    if (channel == slot.channel) return;
    Disarm(slot, channel);  // Another thread moved the timer meanwhile.
  }
}

bool UsesPreferred(const TimerSlot& slot) {
  return slot.channel == kPreferred && slot.deadline != SignalTimer::kNoDeadline;
}

// Only while we use the signal, since it would keep another profiler from sampling an idle loop.
void BlockInLoop(TimerSlot& slot, bool should_block) {
  if (should_block == slot.is_blocked_in_loop) return;
  if (should_block) {
    slot.is_blocked_in_loop = (slot.loop->flags & kLoopBlocksSignal) == 0 &&
                              uv_loop_configure(slot.loop, UV_LOOP_BLOCK_SIGNAL, SIGPROF) == 0;
  } else {
    slot.loop->flags &= ~kLoopBlocksSignal;
    slot.is_blocked_in_loop = false;
  }
}

void Forward(int signal, siginfo_t* info, void* context) {
  const struct sigaction& action = registry.replaced[signal == SIGPROF ? kPreferred : kSpare];
  if (action.sa_handler == SIG_IGN || (action.sa_handler == SIG_DFL && signal == SIGURG)) return;
  if (action.sa_handler == SIG_DFL) {
    // Someone sent SIGPROF to a host that does not handle it, and without us that would have ended it.
    sigaction(signal, &action, nullptr);
    static_cast<void>(raise(signal));
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

void RunHandler(TimerSlot& slot, const siginfo_t& info, const void* context) {
  if (pthread_equal(slot.thread, pthread_self()) == 0 || !slot.is_running) return;
  // While a signal waits, the kernel counts the repeats that it absorbs. Any others were delivered.
  const Nanos lateness = os::Now() - slot.deadline;
  const Nanos repeats = (lateness - kRepeatInterval / 2) / kRepeatInterval;
  const bool is_repeat = info.si_overrun == 0 && lateness >= kRepeatInterval;
  const bool was_due =
      slot.deadline != SignalTimer::kNoDeadline && !(info.si_signo == SIGURG && slot.channel == kPreferred);
  const bool follows_loss =
      slot.has_lost_signals.exchange(false) || (was_due && (is_repeat || repeats > info.si_overrun));
  slot.deadline = slot.handler(slot.target, {context, follows_loss});
  BlockInLoop(slot, UsesPreferred(slot));
  Arm(slot);
}

void OnSignal(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const AddressRange slots{AddressOf(registry.slots.data()), sizeof registry.slots};
  if (info->si_code == SI_TIMER && slots.Contains(AddressOf(info->si_value.sival_ptr))) {
    RunHandler(*static_cast<TimerSlot*>(info->si_value.sival_ptr), *info, context);
  } else {
    Forward(signal, info, context);
  }
  errno = saved_errno;
}

enum class Owner : uint8_t { kNobody, kUs, kOther };

Owner OwnerOf(Channel channel) {
  struct sigaction current {};
  sigaction(kSignals[channel], nullptr, &current);
  if (current.sa_handler == SIG_DFL || current.sa_handler == SIG_IGN) return Owner::kNobody;
  return current.sa_sigaction == OnSignal ? Owner::kUs : Owner::kOther;
}

// The handler is never removed: a late signal must find it.
void Install(Channel channel) {
  struct sigaction action {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;  // Go code in an addon needs the last.
  sigaddset(&action.sa_mask, SIGPROF);
  sigaddset(&action.sa_mask, SIGURG);
  sigaction(kSignals[channel], nullptr, &registry.replaced[channel]);
  sigaction(kSignals[channel], &action, nullptr);
}

// Another handler of SIGURG is wrapped, but only once: the second time it may be one that forwards to ours.
void ClaimSpare() {
  static bool was_installed = false;
  const Owner owner = OwnerOf(kSpare);
  if (owner == Owner::kNobody || (owner == Owner::kOther && !was_installed)) Install(kSpare);
  was_installed = true;
}

Channel Claim() {
  const Owner owner = OwnerOf(kPreferred);
  if (registry.has_given_up_preferred || owner == Owner::kOther) {
    ClaimSpare();
    return kSpare;
  }
  if (owner == Owner::kNobody) Install(kPreferred);
  return kPreferred;
}

void Move(TimerSlot& slot, Channel channel) {
  Disarm(slot, slot.channel.exchange(channel));
  if (slot.is_running) Arm(slot);
}

// Nobody watches the signal of a timer that is unset, so it may have changed hands.
void Reclaim(TimerSlot& slot) {
  if (slot.channel == kPreferred && OwnerOf(kPreferred) != Owner::kUs) Move(slot, Claim());
}

int CreateTimer(TimerSlot& slot, Channel channel) {
  // The kernel's struct sigevent, whose thread id each libc names in its own way.
  struct {
    void* value;
    int signal;
    int notify;
    int thread_id;
    std::array<int, 11> padding;
  } event{&slot, kSignals[channel], SIGEV_THREAD_ID, os::CurrentThreadId(), {}};
  static_assert(sizeof event == sizeof(sigevent));
  return syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &slot.timers[channel]) == 0 ? 0 : errno;
}

}  // namespace

std::string SignalTimer::Open(Handler handler, void* target, uv_loop_s* loop) {
  const std::lock_guard guard(registry.lock);
  auto* const slot = std::find_if(registry.slots.begin(), registry.slots.end(),
                                  [](const TimerSlot& candidate) { return !candidate.is_open; });
  if (slot == registry.slots.end()) return "more than 1,024 threads are being sampled";

  int error = CreateTimer(*slot, kPreferred);
  if (error == 0) {
    error = CreateTimer(*slot, kSpare);
    if (error != 0) syscall(SYS_timer_delete, slot->timers[kPreferred]);
  }
  if (error != 0) return "timer_create failed: " + os::ErrorText(error);

  slot->is_open = true;
  slot->thread = pthread_self();
  slot->handler = handler;
  slot->target = target;
  slot->has_lost_signals = false;
  slot->channel = Claim();
  slot->loop = loop;
  slot_ = slot;
  return {};
}

void SignalTimer::CheckSignal() {
  const std::lock_guard guard(registry.lock);
  Reclaim(*slot_);
}

void SignalTimer::Resume(Nanos deadline) {
  slot_->deadline = deadline;
  BlockInLoop(*slot_, UsesPreferred(*slot_));
  slot_->is_running = true;
  Arm(*slot_);
}

void SignalTimer::Pause() { slot_->is_running = false; }

void SignalTimer::Close() {
  const std::lock_guard guard(registry.lock);
  if (slot_ == nullptr) return;
  slot_->is_running = false;
  slot_->channel = kNoChannel;
  for (const int timer : slot_->timers) syscall(SYS_timer_delete, timer);
  BlockInLoop(*slot_, false);
  slot_->is_open = false;
  slot_ = nullptr;
}

bool SignalTimer::NoticeDisplacement() {
  const std::lock_guard guard(registry.lock);
  if (slot_ == nullptr) return false;
  const Channel channel = slot_->channel;
  if (channel != kNoChannel && OwnerOf(channel) == Owner::kUs) return false;

  const Nanos deadline = slot_->deadline;
  const Nanos lateness = deadline == kNoDeadline ? 0 : os::Now() - deadline;
  if (channel != kPreferred && OwnerOf(kSpare) == Owner::kOther) {
    // If our handler still runs, the other one forwards to it.
    if (channel == kNoChannel || lateness < kStarvedAfter) return false;
    Move(*slot_, kNoChannel);
    return true;
  }
  ClaimSpare();
  slot_->has_lost_signals = lateness > 0;
  Move(*slot_, kSpare);
  return false;
}

// An idle loop holds SIGPROF back, so this uses the other signal. libuv polls again for the time that is
// left.
void SignalTimer::Kick() {
  const std::lock_guard guard(registry.lock);
  if (slot_ == nullptr || slot_->channel == kNoChannel) return;
  Reclaim(*slot_);
  ClaimSpare();
  if (slot_->channel == kSpare) {
    SetTimer(slot_->timers[kSpare], os::Now());
  } else if (OwnerOf(kSpare) == Owner::kUs) {
    SetTimer(slot_->timers[kSpare], os::Now(), 0);
  } else {
    SetTimer(slot_->timers[kPreferred], os::Now());
  }
}

void SignalTimer::GiveUpProfilingSignal() {
  const std::lock_guard guard(registry.lock);
  registry.has_given_up_preferred = true;
  for (TimerSlot& slot : registry.slots) {
    if (!slot.is_open || slot.channel != kPreferred) continue;
    ClaimSpare();
    Move(slot, kSpare);
  }
  if (OwnerOf(kPreferred) != Owner::kUs) return;
  // Ignoring a signal for a moment discards one that an idle thread is holding back.
  struct sigaction ignore {};
  struct sigaction ours {};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGPROF, &ignore, &ours);
  sigaction(SIGPROF, &ours, nullptr);
}

}  // namespace profiler
