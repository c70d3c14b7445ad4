// One sampled thread's kernel timers, and the rules for which thread may run their handler at each moment.
#ifndef PROFILER_PLATFORM_LINUX_TIMER_SLOT_H_
#define PROFILER_PLATFORM_LINUX_TIMER_SLOT_H_

#include <array>
#include <atomic>
#include <csignal>
#include <string>

#include "platform/signal_timer.h"

namespace profiler {

// Which signal a timer sends. The first two values are indexes of `kSignals`.
enum Channel : uint8_t { kPreferred, kSpare, kNoChannel };
constexpr std::array<int, 2> kSignals = {SIGPROF, SIGURG};

// A timer fires again after this long, in case another handler took its signal.
constexpr Nanos kRepeatInterval = 50 * kMillisecond;

// A signal's bit in the kernel's signal sets.
constexpr uint64_t SignalBit(int signal) { return uint64_t{1} << (signal - 1); }

// The state behind one SignalTimer. Slots are static, so a signal that outlives its timer still points at
// valid memory.
//
// While the sampled thread is in a wait, its signal is blocked and its stack does not change. Another thread
// may then "visit" it, which means running the handler in its place. The sampled thread does not leave the
// wait until the visit is over.
class TimerSlot {
 public:
  // Call this once, before any slot opens. Returns why it failed, or nothing.
  static std::string PrepareThreads();

  // On the sampled thread, under the lock of all slots. `Open` returns 0 or an error number.
  int Open(SignalTimer::Handler handler, void* target, int loop_poll_fd);
  void Close();

  // On the sampled thread.
  void Resume(Nanos deadline);
  void Pause() { is_running_ = false; }
  void OnSignal(const siginfo_t& info, const void* context);
  void EndAbandonedWait();

  // On any thread, under the lock of all slots.
  bool is_open() const { return is_open_; }
  Channel channel() const { return channel_; }
  // How long the signal is overdue. Time during which a wait has blocked it does not count.
  Nanos Lateness();
  void NoteLostSignals() { has_lost_signals_ = true; }
  void Move(Channel channel);
  void Kick();
  void VisitLongWait();

  // The remaining methods are for the wrappers in waits.cc, on the sampled thread. Only `EndWait` may change
  // errno.
  static TimerSlot* FirstOnThisThread();
  TimerSlot* next_on_thread() const { return next_on_thread_; }
  // Returns false inside a signal handler that has interrupted a wrapper or a tick. Otherwise follow it with
  // `EndWrapping`, or with `BeginWait` and `EndWait`.
  bool BeginWrapping(Address frame);
  void EndWrapping() { phase_ = Phase::kRunning; }
  bool MayFire() const { return deadline_ != SignalTimer::kNoDeadline || HasUnseenChange(); }
  // Returns the signal that must stay blocked during the call, or 0.
  int BeginWait(Address function, int epoll_fd);
  void EndWait();

 private:
  enum class Phase : uint8_t {
    kRunning,
    // In a wrapper's own code, before or after the wait.
    kWrapping,
    kWaiting,
    kVisited,
    // The wait is over. A signal that arrives now became pending during the wait.
    kReturning,
    // The sampled thread is running the handler.
    kTicking,
  };
  class OutsideChange;

  bool HasUnseenChange() const { return outside_changes_ != seen_changes_; }
  bool IsWaiting() const;
  int CreateTimer(Channel channel);
  void Disarm(Channel channel) const;
  void Arm();
  int HoldSignal();
  void ReleaseSignals();
  Phase EnterAfterVisit(Phase next);
  bool NeedsTickAfterWait() const;
  void RunHandler(Tick tick);
  void TickHere(const Tick& tick, Phase afterwards);
  void TickAsVisitor();
  template <typename Act>
  bool TryVisit(Act act);

  std::atomic<pthread_t> thread_{};
  std::atomic<bool> is_running_{false};
  std::atomic<Channel> channel_{kNoChannel};
  std::atomic<Nanos> deadline_{0};
  std::atomic<bool> has_lost_signals_{false};
  std::atomic<Phase> phase_{Phase::kRunning};
  // Incremented when another thread begins to kick, visit or move the timer, and again when it is done. The
  // timer may not match the deadline until the sampled thread has seen the change and set the timer again.
  std::atomic<uint32_t> outside_changes_{0};
  std::atomic<uint32_t> seen_changes_{0};

  // Only the sampled thread writes these.
  int thread_id_ = 0;
  std::array<int, 2> timers_{};
  SignalTimer::Handler handler_ = nullptr;
  void* target_ = nullptr;
  int loop_poll_fd_ = 0;
  TimerSlot* next_on_thread_ = nullptr;
  Wait wait_;
  // The signals that are blocked for the wait. The second set leaves out those that the thread had already
  // blocked.
  std::atomic<uint64_t> held_signals_{0};
  std::atomic<uint64_t> signals_to_unblock_{0};
  bool is_open_ = false;
};

}  // namespace profiler

#endif  // PROFILER_PLATFORM_LINUX_TIMER_SLOT_H_
