#ifndef PROFILER_PLATFORM_SIGNAL_TIMER_H_
#define PROFILER_PLATFORM_SIGNAL_TIMER_H_

#include <string>

#include "platform/os.h"

namespace profiler {

// A wait is a call of the C library that a signal could cut short. The thread blocks the timer's signal until
// the call returns (see waits.h).
struct Wait {
  Address function = 0;
  // The frame pointer of our wrapper around the function.
  Address frame = 0;
  bool is_loop_poll = false;
  // The time and the count of switches when the call began. Both are zero if the timer was unset then.
  Nanos began = 0;
  os::Switches switches_before;
};

// A tick is one run of a timer's handler. This says what caused it.
struct Tick {
  // Set if the thread is in this wait, or has just returned from it. Otherwise `signal_context` is set.
  const Wait* wait = nullptr;
  const void* signal_context = nullptr;
  // Set for a visit: the handler is running on another thread, while the sampled thread is in a wait.
  bool is_visit = false;
  // Set if the signal interrupted our wrapper's own code, before or after a wait.
  bool is_in_wrapper = false;
  // Set if an earlier signal went to another handler. Nothing saw the sampling instants since that signal.
  bool follows_loss = false;
};

class TimerSlot;

// Interrupts the thread that opened it, at the deadlines that its handler asks for. It never interrupts a
// wait.
//
// The timer uses SIGPROF. When other code in the process wants that signal, the timer moves to SIGURG, which
// a process ignores by default.
class SignalTimer {
 public:
  static constexpr Nanos kNoDeadline = 0;

  // Runs in signal context, or on another thread during a visit. No two runs overlap. Returns the next
  // deadline.
  using Handler = Nanos (*)(void* target, const Tick& tick);

  SignalTimer() = default;
  ~SignalTimer() { Close(); }
  SignalTimer(const SignalTimer&) = delete;
  SignalTimer& operator=(const SignalTimer&) = delete;

  // On the sampled thread. `Open` returns why it failed, or nothing. The handler runs only between `Resume`
  // and `Pause`.
  std::string Open(Handler handler, void* target, int loop_poll_fd);
  // Checks that the signal is still ours. Call it before resuming a timer that may have been unset for long,
  // as other code may have taken the signal meanwhile.
  void CheckSignal();
  void Resume(Nanos deadline);
  void Pause();
  void Close();
  // Call this before touching any data that the handler uses. If the thread has left a wait with longjmp,
  // other threads still believe that it is waiting, and could run the handler. This stops them.
  void EndAbandonedWait();

  // Call this from time to time, on any thread. If other code has replaced our signal handler, it moves the
  // timer to the spare signal. It returns true when it finds that signal taken too, once for each such loss.
  bool RecoverFromReplacedHandler();

  // Makes the handler run once, soon, whatever the deadline and even during a wait. Any thread may call it. A
  // kick can be lost with no error, so repeat it until the handler has run.
  void Kick();

  // Call this from time to time, on any thread. It runs the handler for a thread that has been in one wait
  // for long, so that the thread has samples even if the wait never ends. It leaves an idle event loop alone.
  void VisitLongWait();

  // Moves every timer off SIGPROF permanently. Call it before the host takes that signal.
  static void GiveUpProfilingSignal();

 private:
  TimerSlot* slot_ = nullptr;
};

}  // namespace profiler

#endif  // PROFILER_PLATFORM_SIGNAL_TIMER_H_
