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

// The same for the CPU clock of threads. Only the first call in a process measures.
Nanos CpuClockStep();

}  // namespace profiler

#endif  // PROFILER_RECORD_CLOCK_STEP_H_
