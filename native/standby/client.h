#ifndef PROFILER_STANDBY_CLIENT_H_
#define PROFILER_STANDBY_CLIENT_H_

#include <poll.h>

#include <deque>

#include "platform/descriptor.h"
#include "standby/thread_registry.h"

namespace profiler::standby {

struct Limits {
  size_t clients = 8;
  // With more than this unsent, a capture ends. One large script can pass it for a moment.
  size_t unsent_bytes = size_t{64} << 20;
  // For a request to come, and for a client to read anything of what waits for it.
  Nanos timeout = 20 * kSecond;
};

// One connection, from its greeting to its last byte. Nothing here waits for the peer.
class Client {
 public:
  Client(os::Descriptor connection, ThreadRegistry& threads, const Limits& limits);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  pollfd PollRequest() const;
  // When it needs `Serve` even if its socket is quiet.
  Nanos due() const;
  void Serve(short events);
  // Ends its capture, if any, and sends this as its last line.
  void Dismiss(std::string_view status);
  bool is_gone() const { return is_gone_ || (is_dismissed_ && unsent_.empty()); }

 private:
  void Receive();
  void Begin(std::string_view line);
  void AdvanceCapture(Nanos now);
  void Queue(std::string bytes);
  void QueueCaptured();
  void Send();

  const os::Descriptor connection_;
  ThreadRegistry& threads_;
  const Limits& limits_;
  std::string request_;
  std::shared_ptr<Capture> capture_;
  Nanos capture_ends_ = 0;
  Nanos next_collection_ = 0;
  std::deque<std::string> unsent_;
  size_t sent_of_first_ = 0;
  size_t unsent_bytes_ = 0;
  Nanos waiting_since_;
  bool is_dismissed_ = false;
  bool is_gone_ = false;
};

// Sends a last line to a connection that gets no Client, and closes it.
void Refuse(os::Descriptor connection, std::string_view status);

}  // namespace profiler::standby

#endif  // PROFILER_STANDBY_CLIENT_H_
