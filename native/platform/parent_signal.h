// A cluster's primary sends SIGUSR1 to all its workers when its own debugger opens.
#ifndef PROFILER_PLATFORM_PARENT_SIGNAL_H_
#define PROFILER_PLATFORM_PARENT_SIGNAL_H_

namespace profiler::parent_signal {

// Makes this process ignore the next SIGUSR1 that its parent sends. Every other one still reaches the handler
// that is set now. Returns false, and changes nothing, if no handler is set.
bool IgnoreNext();

}  // namespace profiler::parent_signal

#endif  // PROFILER_PLATFORM_PARENT_SIGNAL_H_
