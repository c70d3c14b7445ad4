#include "platform/signal_delay.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <mutex>

namespace profiler::signal_delay {
namespace {

constexpr std::array<int, 2> kDelayedSignals = {SIGINT, SIGTERM};
// A launcher such as npm passes on a Ctrl+C that its child has had already. That is not a second request.
constexpr Nanos kEchoTime = 500 * kMillisecond;
// The interrupted thread may hold a lock that `begin` needs, so it must not wait for ever.
constexpr Nanos kLongestWaitInHandler = 200 * kMillisecond;
constexpr Nanos kLongestWaitForDeath = 60 * kSecond;

std::mutex install_lock;
std::array<struct sigaction, kDelayedSignals.size()> old_actions;
void (*begin_work)() = nullptr;
void (*wait_for_work)() = nullptr;
os::Wakeup arrival;
std::atomic<Nanos> arrived_at{0};
std::atomic<int> arrived_signal{0};
std::atomic<bool> has_begun{false};
std::atomic<bool> has_survived{false};

// Safe in a signal handler, as are the next three.
void WaitUntilSet(const std::atomic<bool>& flag, Nanos at_most) {
  const timespec pause{0, kMillisecond};
  for (const Nanos end = os::Now() + at_most; !flag && os::Now() < end;) nanosleep(&pause, nullptr);
}

void OnEndingSignal(int signal, siginfo_t* info, void* context);

void RestoreActions() {
  for (size_t i = 0; i < kDelayedSignals.size(); i++) {
    struct sigaction current {};
    sigaction(kDelayedSignals[i], nullptr, &current);
    if (current.sa_sigaction == OnEndingSignal) sigaction(kDelayedSignals[i], &old_actions[i], nullptr);
  }
}

// The program may have set a handler since the signal came. That handler would never have run.
void ForceOldAction(int signal) {
  sigaction(signal, &old_actions[signal == kDelayedSignals[0] ? 0 : 1], nullptr);
}

void OnEndingSignal(int signal, siginfo_t* info, void*) {
  const int saved_errno = errno;
  const Nanos now = os::Now();
  Nanos first = 0;
  // A program that kills itself counts on running no further.
  const bool is_own = info != nullptr && info->si_code <= 0 && info->si_pid == getpid();
  if (!is_own && arrived_at.compare_exchange_strong(first, now)) {
    arrived_signal = signal;
    arrival.Notify();
    WaitUntilSet(has_begun, kLongestWaitInHandler);
  } else if (is_own || now - first > kEchoTime) {
    ForceOldAction(signal);
    // It is delivered to this thread as the handler returns.
    static_cast<void>(raise(signal));
  }
  errno = saved_errno;
}

void* WorkBeforeDeath(void*) {
  while (arrived_signal == 0) arrival.Wait(1000000 * kSecond);
  begin_work();
  has_begun = true;
  wait_for_work();
  ForceOldAction(arrived_signal);
  kill(getpid(), arrived_signal);
  WaitUntilSet(has_survived, kSecond);
  RestoreActions();
  has_survived = true;
  return nullptr;
}

}  // namespace

void Install(void (*begin)(), void (*wait)()) {
  const std::lock_guard guard(install_lock);
  if (arrived_at != 0) return;
  if (begin_work == nullptr) {
    pthread_t thread{};
    if (os::StartThread(WorkBeforeDeath, nullptr, &thread) != 0) return;
    pthread_detach(thread);
    begin_work = begin;
    wait_for_work = wait;
  }
  for (size_t i = 0; i < kDelayedSignals.size(); i++) {
    struct sigaction action {};
    sigaction(kDelayedSignals[i], nullptr, &action);
    // Node's own handler runs once. It resets the terminal, and raises the signal again.
    if (action.sa_handler != SIG_DFL && (action.sa_flags & SA_RESETHAND) == 0) continue;
    old_actions[i] = action;
    action.sa_sigaction = OnEndingSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigfillset(&action.sa_mask);
    sigaction(kDelayedSignals[i], &action, nullptr);
  }
}

void Remove() {
  const std::lock_guard guard(install_lock);
  if (arrived_at == 0) RestoreActions();
}

void AwaitDeath() {
  if (arrived_at != 0) WaitUntilSet(has_survived, kLongestWaitForDeath);
}

}  // namespace profiler::signal_delay
