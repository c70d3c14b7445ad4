#ifndef PROFILER_PLATFORM_LISTENER_SOCKET_H_
#define PROFILER_PLATFORM_LISTENER_SOCKET_H_

#include <sys/types.h>

#include <array>
#include <string>
#include <string_view>

#include "platform/descriptor.h"

namespace profiler::standby {

// A listening Unix socket. Its address is abstract, so even a killed process leaves nothing on disk. No
// method blocks, and every descriptor is closed on exec.
class ListenerSocket {
 public:
  // Both return 0 or an error number. `Repair` opens again whatever has been closed, and keeps the socket's
  // name.
  int Open();
  int Repair();
  // -1 if the host has closed it.
  int fd() const { return socket_.Get(); }
  // The address without the zeros around it. It is short enough to be a thread's name.
  const std::string& name() const { return name_; }

  // Closes the spare descriptors first, so that a host that has run out of descriptors can still accept one
  // client. Call `Repair` afterwards to get the spares back.
  os::Descriptor Accept();

 private:
  int Listen();

  os::Descriptor socket_;
  // Duplicates of the socket that only reserve two descriptors. One is for a connection, and one is for
  // reading the files that identify the peer.
  std::array<os::Descriptor, 2> spares_;
  std::string name_;
};

// For the client. Returns a connected descriptor, or a negated error number. It does not block: a listener
// whose queue is full gives EAGAIN.
int ConnectToListener(std::string_view name);

// Sends as much as the connection takes at once, and returns how much, or -1 and errno. A peer that has gone
// raises no SIGPIPE in the host.
ssize_t SendSome(const os::Descriptor& connection, std::string_view bytes);

}  // namespace profiler::standby

#endif  // PROFILER_PLATFORM_LISTENER_SOCKET_H_
