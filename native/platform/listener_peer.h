// Decides who may attach to a process in standby. A client gets its samples, and with them its source text.
#ifndef PROFILER_PLATFORM_LISTENER_PEER_H_
#define PROFILER_PLATFORM_LISTENER_PEER_H_

#include <string_view>

namespace profiler::standby {

// The status to refuse this connection with, or nothing. A peer is let in only if it runs as the same user as
// this process does now, and in the same container. Such a peer can read this process's files anyway.
std::string_view ReasonToRefuse(int connection);

}  // namespace profiler::standby

#endif  // PROFILER_PLATFORM_LISTENER_PEER_H_
