// Who may ask a process in standby for its samples, and so for its source text.
#ifndef PROFILER_PLATFORM_LISTENER_PEER_H_
#define PROFILER_PLATFORM_LISTENER_PEER_H_

#include <string_view>

namespace profiler::standby {

// The status to refuse this connection with, or nothing. Only the user that this process now runs as is let
// in, and only from its own PID namespace: from there, that user can reach its files through /proc anyway.
std::string_view ReasonToRefuse(int connection);

}  // namespace profiler::standby

#endif  // PROFILER_PLATFORM_LISTENER_PEER_H_
