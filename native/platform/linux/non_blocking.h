// Tells whether a descriptor is non-blocking. A server would pay several percent of its CPU to ask the kernel
// before each read and write, so the answer for a socket is kept until some call may have changed it.
//
// Everything here but `WatchDescriptors` is safe in a signal handler.
#ifndef PROFILER_PLATFORM_LINUX_NON_BLOCKING_H_
#define PROFILER_PLATFORM_LINUX_NON_BLOCKING_H_

#include <vector>

#include "platform/linux/interposer.h"

namespace profiler {

// Interpose the result before the first call of `IsNonBlocking`.
std::vector<Interposition> WatchDescriptors();

// True for a closed descriptor too, as a call on it fails at once. It leaves errno as it was.
bool IsNonBlocking(int fd);

// Call these around a system call that the host makes by its number.
void BeforeSystemCall(long number, long first_argument);
void AfterSystemCall(long number, long second_argument);

}  // namespace profiler

#endif  // PROFILER_PLATFORM_LINUX_NON_BLOCKING_H_
