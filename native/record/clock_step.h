// Linux counts a thread's CPU time to the nanosecond. A sandbox that emulates the kernel, such as gVisor,
// adds a whole step now and then to each thread that it believes to be running, and still reports a
// resolution of 1 ns. So the step is measured.
#ifndef PROFILER_RECORD_CLOCK_STEP_H_
#define PROFILER_RECORD_CLOCK_STEP_H_

#include <functional>
#include <utility>

#include "platform/os.h"

namespace profiler {

// The step of a clock that stands still and then leaps, or 0 for one that runs smoothly. A smooth clock takes
// two readings. A coarse one takes up to two of its steps, and a stopped one gives the time that was waited.
Nanos MeasureClockStep(const std::function<Nanos()>& read_clock, const std::function<Nanos()>& read_time);

// The step of the CPU clock of threads, as far as it is known. Safe in a signal handler.
Nanos CpuClockStep();
// Each acts only on its first call in a process. Guessing takes two readings, so the sampled thread does it.
// Measuring can take two steps, so the collector's thread does it afterwards, and replaces the guess.
void GuessCpuClockStep();
void MeasureCpuClockStep();

// Estimates the CPU time of one thread's jobs from a coarse clock, which it reads at most once in a step.
class CoarseJobClock {
 public:
  explicit CoarseJobClock(std::function<Nanos()> read_clock) : read_clock_(std::move(read_clock)) {}

  void BeginJob(Nanos now, Nanos step);
  // For a stretch of the job that ends now. It is taken to have run throughout unless the clock shows
  // otherwise, since the bare rise of the clock would give whole steps to brief jobs.
  Nanos CpuTimeOf(Nanos length, Nanos now, Nanos step);

 private:
  Nanos RiseSinceLastReading(Nanos now);

  const std::function<Nanos()> read_clock_;
  Nanos reading_ = 0;
  Nanos read_at_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_CLOCK_STEP_H_
