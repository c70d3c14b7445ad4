#ifndef PROFILER_PLATFORM_WAITS_H_
#define PROFILER_PLATFORM_WAITS_H_

#include <string>

namespace profiler {

// Wraps the C library's functions that a signal would cut short. A sampled thread then blocks the timer's
// signal while it is in one of them. Call this once, from a static constructor. Returns why it failed, or
// nothing.
std::string WrapWaits();

}  // namespace profiler

#endif  // PROFILER_PLATFORM_WAITS_H_
