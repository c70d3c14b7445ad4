// Delays the death of the process by SIGINT or SIGTERM, for a program that handles neither.
#ifndef PROFILER_PLATFORM_SIGNAL_DELAY_H_
#define PROFILER_PLATFORM_SIGNAL_DELAY_H_

#include "platform/os.h"

namespace profiler::signal_delay {

// Takes over each of the two signals that would now end the process. A handler that the program sets later
// replaces ours.
//
// When a signal comes, another thread calls `begin`, while the thread that got the signal waits. It then
// calls `wait`, and gives the signal its old effect. A further signal has that effect at once, and so has one
// that the process sends itself.
void Install(void (*begin)(), void (*wait)());
void Remove();

// If a signal has come, this waits for it to end the process. It returns if the process survives, as the
// first process of a container does.
void AwaitDeath();

}  // namespace profiler::signal_delay

#endif  // PROFILER_PLATFORM_SIGNAL_DELAY_H_
