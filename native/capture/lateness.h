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

}  // namespace profiler

#endif  // PROFILER_CAPTURE_LATENESS_H_
