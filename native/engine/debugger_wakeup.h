// On SIGUSR1, Node asks for its debugger twice: by an interrupt, and by waking a handle of its event loop
// (Agent::RequestIoThreadStart). In a stuck process only the first is served. The second would open the port
// again whenever the loop next turns, long after we closed it.
#ifndef PROFILER_ENGINE_DEBUGGER_WAKEUP_H_
#define PROFILER_ENGINE_DEBUGGER_WAKEUP_H_

#include <uv.h>

namespace profiler {

// Makes that handle do nothing. SIGUSR1 still opens the debugger, as the interrupt also wakes an idle loop.
// Returns false if the handle was not found. Call it on the main thread.
bool DisarmDebuggerWakeup(uv_loop_t* loop);

}  // namespace profiler

#endif  // PROFILER_ENGINE_DEBUGGER_WAKEUP_H_
