#include "record/clock_step.h"

#include <algorithm>
#include <cstdlib>

#include "capture/lateness.h"

namespace profiler {
namespace {

// An interrupt between two readings can make a smooth clock leap, but not stand still first, and not twice.
constexpr int kLeapsToSee = 2;
// A clock that moves at every reading is smooth, however long a reading takes.
constexpr int kPromptMovesOfSmoothClock = 16;
// A clock counts as stopped only after both. A crowded machine can let the time pass between two readings.
constexpr Nanos kStoppedAfterTime = 100 * kMillisecond;
constexpr int kStoppedAfterReadings = 1000;

std::atomic<Nanos> cpu_clock_step{0};

}  // namespace

Nanos MeasureClockStep(const std::function<Nanos()>& read_clock, const std::function<Nanos()>& read_time) {
  Nanos smallest = INT64_MAX;
  Nanos last = read_clock();
  Nanos still_since = read_time();
  for (int leaps = 0, prompt_moves = 0, equal_readings = 0; leaps < kLeapsToSee;) {
    const Nanos reading = read_clock();
    if (reading == last) {
      if (++equal_readings >= kStoppedAfterReadings && read_time() - still_since >= kStoppedAfterTime)
        return std::min(smallest, kStoppedAfterTime);
      continue;
    }
    smallest = std::min(smallest, std::abs(reading - last));
    if (smallest <= kSignalDeliveryTime) return 0;
    if (equal_readings > 0) leaps++;
    if (equal_readings == 0 && ++prompt_moves == kPromptMovesOfSmoothClock) return 0;
    last = reading;
    still_since = read_time();
    equal_readings = 0;
  }
  return smallest;
}

Nanos CpuClockStep() { return cpu_clock_step.load(std::memory_order_relaxed); }

void GuessCpuClockStep() {
  [[maybe_unused]] static const bool is_guessed = [] {
    constexpr Nanos kUsualStep = 10 * kMillisecond;
    const int thread = os::CurrentThreadId();
    const Nanos first = os::ThreadCpuTime(thread);
    if (os::ThreadCpuTime(thread) == first) cpu_clock_step = kUsualStep;
    return true;
  }();
}

void MeasureCpuClockStep() {
  [[maybe_unused]] static const Nanos measured = cpu_clock_step =
      MeasureClockStep([thread = os::CurrentThreadId()] { return os::ThreadCpuTime(thread); }, os::Now);
}

// Without a new reading, a job that only waits would get the CPU time of the brief jobs before it.
void CoarseJobClock::BeginJob(Nanos now, Nanos step) {
  if (now - read_at_ >= step) RiseSinceLastReading(now);
}

Nanos CoarseJobClock::CpuTimeOf(Nanos length, Nanos now, Nanos step) {
  if (length < step) return length;
  const Nanos rise = RiseSinceLastReading(now);
  return rise > length - step ? length : rise;
}

Nanos CoarseJobClock::RiseSinceLastReading(Nanos now) {
  read_at_ = now;
  const Nanos before = std::exchange(reading_, read_clock_());
  return reading_ - before;
}

}  // namespace profiler
