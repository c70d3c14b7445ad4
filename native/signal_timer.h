#ifndef PROFILER_SIGNAL_TIMER_H_
#define PROFILER_SIGNAL_TIMER_H_

#include <string>

#include "os.h"

struct uv_loop_s;

namespace profiler {

struct Tick {
  const void* signal_context;
  // Whether an earlier signal went to someone else, so that the instants since then were never seen.
  bool follows_loss;
};

struct TimerSlot;

// Interrupts the thread that opened it, at the deadlines that its handler asks for.
//
// It prefers SIGPROF, the one signal that libuv can hold back while the event loop is idle. When anything
// else in the process wants SIGPROF it moves to SIGURG, which by default is ignored.
class SignalTimer {
 public:
  static constexpr Nanos kNoDeadline = 0;

  // Signal context. Returns the next deadline.
  using Handler = Nanos (*)(void* target, const Tick& tick);

  SignalTimer() = default;
  ~SignalTimer() { Close(); }
  SignalTimer(const SignalTimer&) = delete;
  SignalTimer& operator=(const SignalTimer&) = delete;

  // On the sampled thread. `Open` returns why it failed, or nothing. The handler runs only between `Resume`
  // and `Pause`.
  std::string Open(Handler handler, void* target, uv_loop_s* loop);
  // Call before resuming a timer that may have been without a deadline for long.
  void CheckSignal();
  void Resume(Nanos deadline);
  void Pause();
  void Close();

  // On any thread, from time to time: gets round a handler that has replaced ours. Returns true once each
  // time it finds that it cannot.
  bool NoticeDisplacement();

  // On any thread: runs the handler once, soon, whatever the deadline and even in an idle event loop. It can
  // fail unnoticed, so repeat it until the handler has run.
  void Kick();

  // Moves every timer off SIGPROF for good, before the host takes it.
  static void GiveUpProfilingSignal();

 private:
  TimerSlot* slot_ = nullptr;
};

}  // namespace profiler

#endif  // PROFILER_SIGNAL_TIMER_H_
