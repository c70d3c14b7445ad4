// Linux counts a thread's CPU time to the nanosecond. A sandbox that emulates the kernel, such as gVisor,
// adds a whole step now and then to each thread that it believes to be running, and still reports a
// resolution of 1 ns. So the step is measured.
#ifndef PROFILER_RECORD_CLOCK_STEP_H_
#define PROFILER_RECORD_CLOCK_STEP_H_

#include <functional>

#include "platform/os.h"

namespace profiler {

// The step of a clock that stands still and then leaps, or 0 for one that runs smoothly. A smooth clock takes
// two readings. A coarse one takes up to two of its steps, and a stopped one gives the time that was waited.
Nanos MeasureClockStep(const std::function<Nanos()>& read_clock, const std::function<Nanos()>& read_time);

// The step of the CPU clock of threads, as far as it is known. Safe in a signal handler.
Nanos CpuClockStep();
// Only the first call of each in a process does anything. The guess takes two readings, and must come first.
// It stands while another thread measures.
void GuessCpuClockStep();
void MeasureCpuClockStep();

}  // namespace profiler

#endif  // PROFILER_RECORD_CLOCK_STEP_H_
