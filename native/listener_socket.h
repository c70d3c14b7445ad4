#ifndef PROFILER_LISTENER_SOCKET_H_
#define PROFILER_LISTENER_SOCKET_H_

#include <string>

namespace profiler::standby {

// A listening Unix socket with an abstract address, so that even a killed process leaves nothing on disk.
// No call blocks, and no descriptor outlives an exec.
class ListenerSocket {
 public:
  ListenerSocket() = default;
  ~ListenerSocket();
  ListenerSocket(const ListenerSocket&) = delete;
  ListenerSocket& operator=(const ListenerSocket&) = delete;

  // Returns 0 or an error number.
  int Open();
  int fd() const { return fd_; }
  // The address without the zeros around it. It is short enough to be a thread's name.
  const std::string& name() const { return name_; }

  // -1 if it failed. A host that has run out of descriptors can still have one client.
  int Accept();
  // Call this when a client's descriptor has been closed.
  void KeepSpare();

 private:
  int fd_ = -1;
  int spare_ = -1;
  std::string name_;
};

// Whether the peer connected as the user that this process now runs as.
bool IsSameUser(int connection);

}  // namespace profiler::standby

#endif  // PROFILER_LISTENER_SOCKET_H_
