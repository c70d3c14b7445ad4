// Decides who may attach to a process in standby. A client gets its samples, and with them its source text.
#ifndef PROFILER_PLATFORM_LISTENER_PEER_H_
#define PROFILER_PLATFORM_LISTENER_PEER_H_

#include <sys/types.h>

#include <string_view>

namespace profiler::standby {

// The status to refuse this connection with, or nothing. A peer is let in only if it runs as the same user as
// this process does now, and in the same container. Such a peer can read this process's files anyway.
std::string_view ReasonToRefuse(int connection);

// Has the system say who sent each message. A listening socket needs it for what is sent before a connection
// is accepted.
void AskForSenders(int socket);

struct Received {
  // As from `recv`.
  ssize_t size;
  // The status to refuse the sender with, or nothing.
  std::string_view refusal;
};
// Receives from a connection that `ReasonToRefuse` has let in. Some systems tell who the peer is only with
// the bytes that it sends.
Received ReceiveFromPeer(int connection, void* to, size_t size);

}  // namespace profiler::standby

#endif  // PROFILER_PLATFORM_LISTENER_PEER_H_
