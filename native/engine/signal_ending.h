// Gives threads a last turn when SIGINT or SIGTERM is about to end the process.
#ifndef PROFILER_ENGINE_SIGNAL_ENDING_H_
#define PROFILER_ENGINE_SIGNAL_ENDING_H_

#include <functional>

namespace profiler::signal_ending {

// `last_work` will run on the calling thread, where V8 could collect. No JavaScript runs there after it.
// If a signal has come, this does not return.
void Join(std::function<void()> last_work);
// A thread that has joined must call this before it ends. If a signal has come, it does not return.
void Leave();

}  // namespace profiler::signal_ending

#endif  // PROFILER_ENGINE_SIGNAL_ENDING_H_
