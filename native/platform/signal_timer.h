#ifndef PROFILER_PLATFORM_SIGNAL_TIMER_H_
#define PROFILER_PLATFORM_SIGNAL_TIMER_H_

#include <string>

#include "platform/os.h"

namespace profiler {

// A call of the C library during which the thread holds the timer's signal back (see waits.h).
struct Wait {
  Address function = 0;
  // Of the wrapper that called it.
  Address frame = 0;
  bool is_loop_poll = false;
  // Zeros if the timer was unset when the call began.
  Nanos began = 0;
  os::Switches switches_before;
};

// One run of a timer's handler.
struct Tick {
  // Set if the thread is in this wait, or just back from it. Otherwise there is a signal context.
  const Wait* wait = nullptr;
  const void* signal_context = nullptr;
  // The handler is running on another thread, while the sampled one waits.
  bool is_visit = false;
  // The signal met our own code around a wait.
  bool is_in_wrapper = false;
  // Whether an earlier signal went to someone else, so that the instants since then were never seen.
  bool follows_loss = false;
};

class TimerSlot;

// Interrupts the thread that opened it, at the deadlines that its handler asks for, but never in a wait.
//
// It prefers SIGPROF. When anything else in the process wants that, it moves to SIGURG, which by default is
// ignored.
class SignalTimer {
 public:
  static constexpr Nanos kNoDeadline = 0;

  // Signal context, or a visit. No two runs overlap. Returns the next deadline.
  using Handler = Nanos (*)(void* target, const Tick& tick);

  SignalTimer() = default;
  ~SignalTimer() { Close(); }
  SignalTimer(const SignalTimer&) = delete;
  SignalTimer& operator=(const SignalTimer&) = delete;

  // On the sampled thread. `Open` returns why it failed, or nothing. The handler runs only between `Resume`
  // and `Pause`.
  std::string Open(Handler handler, void* target, int loop_poll_fd);
  // Call before resuming a timer that may have been without a deadline for long.
  void CheckSignal();
  void Resume(Nanos deadline);
  void Pause();
  void Close();
  // Call before touching what the handler uses. It ends the visits to a wait that the thread has jumped out
  // of.
  void EndAbandonedWait();

  // On any thread, from time to time: gets round a handler that has replaced ours. Returns true once each
  // time it finds that it cannot.
  bool RecoverFromReplacedHandler();

  // On any thread: runs the handler once, soon, whatever the deadline and even during a wait. It can fail
  // unnoticed, so repeat it until the handler has run.
  void Kick();

  // On any thread, from time to time: runs the handler for a thread that has long been in one wait, so that
  // its samples do not depend on that wait ever ending. An idle event loop is left alone.
  void VisitLongWait();

  // Moves every timer off SIGPROF for good, before the host takes it.
  static void GiveUpProfilingSignal();

 private:
  TimerSlot* slot_ = nullptr;
};

}  // namespace profiler

#endif  // PROFILER_PLATFORM_SIGNAL_TIMER_H_
