// Decides what the instants that passed before a signal was handled would have seen. Signal context.
#ifndef PROFILER_CAPTURE_LATENESS_H_
#define PROFILER_CAPTURE_LATENESS_H_

#include <algorithm>
#include <cmath>

#include "capture/raw_sample.h"
#include "platform/cpu.h"

namespace profiler {

struct Arrival {
  // At least 1.
  uint64_t instants;
  // From the first of them to the handler.
  Nanos lateness;
  // Time the thread spent off a CPU since the handler last ran.
  Nanos off_cpu;
  // Whether any of that was by its own choice.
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

  // In the kernel the stack stands still, so every instant saw it.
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

// A wait during which the signal was held back, or the part of it since the handler last ran.
struct HeldWait {
  uint64_t instants;
  Nanos length;
  // Since the handler last ran, so it can include time before the wait.
  Nanos off_cpu;
  bool has_blocked;
  bool was_preempted;
};

// The stack stood still, so every instant saw it. What is left to decide is the thread's state.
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
