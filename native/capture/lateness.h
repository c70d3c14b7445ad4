// An instant is a moment at which a sample is due. Several can pass before the handler runs. This file
// decides what the thread was doing at each of them. Signal context.
#ifndef PROFILER_CAPTURE_LATENESS_H_
#define PROFILER_CAPTURE_LATENESS_H_

#include <algorithm>
#include <cmath>

#include "capture/raw_sample.h"
#include "platform/cpu.h"

namespace profiler {

// What is known when a signal arrives outside a wait.
struct Arrival {
  // How many instants have passed. It is at least 1.
  uint64_t instants;
  // The time from the first of those instants to the handler.
  Nanos lateness;
  // Time the thread spent off a CPU since the handler last ran.
  Nanos off_cpu;
  // Whether the thread left the CPU to wait for something, and was not only preempted.
  bool has_waited;
  cpu::SystemCall system_call;
};

// Delivering a signal to a running thread takes up to about this long on a virtual machine.
constexpr Nanos kSignalDeliveryTime = 60 * kMicrosecond;

inline uint64_t ShareOf(uint64_t instants, Nanos part, Nanos whole) {
  const double share = std::clamp(static_cast<double>(part) / static_cast<double>(whole), 0.0, 1.0);
  return static_cast<uint64_t>(std::llround(share * static_cast<double>(instants)));
}

inline Instants ClassifyArrival(const Arrival& arrival) {
  Instants instants;
  const bool is_prompt = arrival.lateness <= kSignalDeliveryTime;
  const Nanos off_cpu = std::clamp<Nanos>(arrival.off_cpu, 0, arrival.lateness);

  // The stack does not change during a system call, so every instant had this stack.
  if (arrival.system_call == cpu::SystemCall::kInterrupted) {
    instants.blocked = arrival.instants;
  } else if (arrival.system_call == cpu::SystemCall::kCompleted) {
    const uint64_t away = is_prompt ? 0 : ShareOf(arrival.instants, off_cpu, arrival.lateness);
    (arrival.has_waited ? instants.blocked : instants.waiting_for_cpu) = away;
    instants.kernel = arrival.instants - away;
  } else if (is_prompt) {
    instants.user = 1;
    instants.own = arrival.instants - 1;
  } else if (arrival.lateness - off_cpu <= std::max(kSignalDeliveryTime, arrival.lateness / 8)) {
    instants.waiting_for_cpu = arrival.instants;
  } else {
    instants.user = 1;
    instants.missed = arrival.instants - 1;
  }
  return instants;
}

// A wait during which the signal was blocked. If the handler has run during the wait, this is the part since
// then.
struct HeldWait {
  uint64_t instants;
  Nanos length;
  // Time off a CPU since the handler last ran. It can include time before the wait.
  Nanos off_cpu;
  bool has_blocked;
  bool was_preempted;
};

// The stack does not change during a wait, so every instant had it. This decides only the thread's state.
inline Instants ClassifyWait(const HeldWait& wait) {
  Instants instants;
  const bool has_left_cpu = (wait.has_blocked || wait.was_preempted) && wait.length > 0;
  const uint64_t away = has_left_cpu ? ShareOf(wait.instants, wait.off_cpu, wait.length) : 0;
  (wait.has_blocked ? instants.blocked : instants.waiting_for_cpu) = away;
  instants.kernel = wait.instants - away;
  return instants;
}

// The rest is for a system whose CPU clock moves in steps of `clock_step`. That clock cannot tell whether a
// thread ran during one gap between instants. Such a system is a sandbox that emulates the kernel, so it also
// counts no context switches, and most of its signals are late.

// A signal that is later than this many steps was held up by more than the sandbox.
constexpr int kStepsOfUsualDelay = 10;

// Every instant gets the stack that the signal found, which shifts the samples in time and keeps their
// number. Counting only one would favour the waits, which keep all of theirs.
inline Instants ClassifyCoarseArrival(const Arrival& arrival, Nanos clock_step) {
  Instants instants;
  if (arrival.system_call == cpu::SystemCall::kCompleted) {
    instants.in_call = arrival.instants;
  } else if (arrival.system_call == cpu::SystemCall::kNone &&
             arrival.lateness <= kStepsOfUsualDelay * clock_step) {
    instants.user = arrival.instants;
  } else {
    instants = ClassifyArrival(arrival);
  }
  return instants;
}

// `age` is the time since the wait began. The clock tells only of a wait that spans several steps.
inline Instants ClassifyCoarseWait(const HeldWait& wait, Nanos age, Nanos clock_step) {
  constexpr int kStepsToTell = 3;
  Instants instants;
  const bool is_blocked = age >= kStepsToTell * clock_step && wait.off_cpu > wait.length / 2;
  (is_blocked ? instants.blocked : instants.in_call) = wait.instants;
  return instants;
}

// The handler and the wrappers of waits take less than this, even where each system call is emulated. Any
// more was spent without a CPU.
constexpr Nanos kLongestOwnWork = kMillisecond;

// For instants at which the handler had no CPU, for `time` in all. It also serves a smooth clock. Under a
// coarse one a brief wait for a CPU counts as running, as it does outside the handler. A long one must not,
// since it may be an absence.
inline Instants ClassifyPreemption(uint64_t count, Nanos time, Nanos clock_step) {
  Instants instants;
  (time <= kStepsOfUsualDelay * clock_step ? instants.user : instants.waiting_for_cpu) = count;
  return instants;
}

// How long before a wait an instant can have passed and still count for it. `age` is the time since the wait
// began.
inline Nanos ReachOfWait(Nanos age, Nanos clock_step) {
  if (clock_step == 0) return kMillisecond;
  // A late signal lands in a brief wait by chance, as it does anywhere else, and the wait loses as many
  // instants to the code after it as it gains. A long wait would only gain.
  return age < kMillisecond ? kStepsOfUsualDelay * clock_step : 0;
}

}  // namespace profiler

#endif  // PROFILER_CAPTURE_LATENESS_H_
