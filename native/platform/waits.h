#ifndef PROFILER_PLATFORM_WAITS_H_
#define PROFILER_PLATFORM_WAITS_H_

#include <string>

namespace profiler {

// Wraps the C library's functions that a signal would cut short, so that a sampled thread holds the timer's
// signal back while it is in one. Call it once, from a static constructor. Returns why it failed, or nothing.
std::string WrapWaits();

}  // namespace profiler

#endif  // PROFILER_PLATFORM_WAITS_H_
