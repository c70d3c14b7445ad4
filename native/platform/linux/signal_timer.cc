// Installs our handler for SIGPROF and SIGURG, and shares those signals with the rest of the process.
#include "platform/signal_timer.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <utility>

#include "platform/linux/timer_slot.h"

namespace profiler {
namespace {

constexpr Nanos kSignalIsLostAfter = 4 * kRepeatInterval;
constexpr size_t kMaxThreads = 1024;

// Nothing here has a destructor: collector threads may still run while the process exits.
struct Registry {
  std::mutex lock;
  std::array<TimerSlot, kMaxThreads> slots;
  std::array<struct sigaction, 2> replaced{};
  bool has_given_up_preferred = false;
};
static_assert(std::is_trivially_destructible_v<Registry>);
Registry registry;

// Signal context. Passes a signal that is not from our timers to the handler that ours replaced.
void Forward(int signal, siginfo_t* info, void* context) {
  const struct sigaction& action = registry.replaced[signal == SIGPROF ? kPreferred : kSpare];
  if (action.sa_handler == SIG_IGN || (action.sa_handler == SIG_DFL && signal == SIGURG)) return;
  if (action.sa_handler == SIG_DFL) {
    // Someone sent SIGPROF to a host that does not handle it. Without the profiler that would have ended the
    // process, so it must end now too.
    sigaction(signal, &action, nullptr);
    static_cast<void>(raise(signal));
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

void OnSignal(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const AddressRange slots{AddressOf(registry.slots.data()), sizeof registry.slots};
  if (info->si_code == SI_TIMER && slots.Contains(AddressOf(info->si_value.sival_ptr))) {
    static_cast<TimerSlot*>(info->si_value.sival_ptr)->OnSignal(*info, context);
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

// The handler is never removed, because a signal may still arrive after its timer is deleted.
void Install(Channel channel) {
  struct sigaction action {};
  action.sa_sigaction = OnSignal;
  // Go code in an addon requires every handler to have SA_ONSTACK.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigaddset(&action.sa_mask, SIGPROF);
  sigaddset(&action.sa_mask, SIGURG);
  sigaction(kSignals[channel], nullptr, &registry.replaced[channel]);
  sigaction(kSignals[channel], &action, nullptr);
}

// Takes SIGURG. If other code has a handler for it, ours replaces that handler and forwards to it. This is
// done only once. A later handler may itself forward to ours, and the two would call each other for ever.
void ClaimSpare() {
  static bool was_installed = false;
  const Owner owner = OwnerOf(kSpare);
  if (owner == Owner::kNobody || (owner == Owner::kOther && !was_installed)) Install(kSpare);
  was_installed = true;
}

// Takes SIGPROF if it is free, and otherwise SIGURG.
Channel Claim() {
  const Owner owner = OwnerOf(kPreferred);
  if (registry.has_given_up_preferred || owner == Owner::kOther) {
    ClaimSpare();
    return kSpare;
  }
  if (owner == Owner::kNobody) Install(kPreferred);
  return kPreferred;
}

// Nothing checks the signal of a timer while it is unset, so other code may have taken the signal since.
void Reclaim(TimerSlot& slot) {
  if (slot.channel() == kPreferred && OwnerOf(kPreferred) != Owner::kUs) slot.Move(Claim());
}

}  // namespace

std::string SignalTimer::Open(Handler handler, void* target, int loop_poll_fd) {
  const std::lock_guard guard(registry.lock);
  auto* const slot = std::find_if(registry.slots.begin(), registry.slots.end(),
                                  [](const TimerSlot& candidate) { return !candidate.is_open(); });
  if (slot == registry.slots.end()) return "more than 1,024 threads are being sampled";
  if (const int error = slot->Open(handler, target, loop_poll_fd); error != 0)
    return "timer_create failed: " + os::ErrorText(error);
  slot->Move(Claim());
  slot_ = slot;
  return {};
}

void SignalTimer::CheckSignal() {
  const std::lock_guard guard(registry.lock);
  Reclaim(*slot_);
}

void SignalTimer::Resume(Nanos deadline) { slot_->Resume(deadline); }

void SignalTimer::Pause() { slot_->Pause(); }

void SignalTimer::EndAbandonedWait() { slot_->EndAbandonedWait(); }

void SignalTimer::Close() {
  const std::lock_guard guard(registry.lock);
  if (slot_ != nullptr) std::exchange(slot_, nullptr)->Close();
}

bool SignalTimer::RecoverFromReplacedHandler() {
  const std::lock_guard guard(registry.lock);
  if (slot_ == nullptr) return false;
  const Channel channel = slot_->channel();
  if (channel != kNoChannel && OwnerOf(channel) == Owner::kUs) return false;

  const Nanos lateness = slot_->Lateness();
  if (channel != kPreferred && OwnerOf(kSpare) == Owner::kOther) {
    // The other handler may be forwarding to ours. Give up only if our handler has stopped running.
    if (channel == kNoChannel || lateness < kSignalIsLostAfter) return false;
    slot_->Move(kNoChannel);
    return true;
  }
  ClaimSpare();
  if (lateness > 0) slot_->NoteLostSignals();
  slot_->Move(kSpare);
  return false;
}

void SignalTimer::Kick() {
  const std::lock_guard guard(registry.lock);
  if (slot_ == nullptr) return;
  Reclaim(*slot_);
  if (slot_->channel() == kSpare) ClaimSpare();
  slot_->Kick();
}

void SignalTimer::VisitLongWait() {
  const std::lock_guard guard(registry.lock);
  if (slot_ != nullptr) slot_->VisitLongWait();
}

void SignalTimer::GiveUpProfilingSignal() {
  const std::lock_guard guard(registry.lock);
  registry.has_given_up_preferred = true;
  for (TimerSlot& slot : registry.slots) {
    if (!slot.is_open() || slot.channel() != kPreferred) continue;
    ClaimSpare();
    slot.Move(kSpare);
  }
  if (OwnerOf(kPreferred) != Owner::kUs) return;
  // A waiting thread may have a blocked SIGPROF pending, which would reach the host's handler. Ignoring the
  // signal for a moment discards it.
  struct sigaction ignore {};
  struct sigaction ours {};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGPROF, &ignore, &ours);
  sigaction(SIGPROF, &ours, nullptr);
}

}  // namespace profiler
