#ifndef PROFILER_STANDBY_CLIENT_H_
#define PROFILER_STANDBY_CLIENT_H_

#include <poll.h>

#include <deque>

#include "platform/descriptor.h"
#include "standby/thread_registry.h"

namespace profiler::standby {

struct Limits {
  size_t clients = 8;
  // A capture ends when more than this many bytes are unsent. One large script can pass the limit for a
  // moment.
  size_t unsent_bytes = size_t{64} << 20;
  // How long a client may take to send its request, or to read any of the bytes that wait for it.
  Nanos timeout = 20 * kSecond;
};

// Serves one connection, from the greeting to the last byte. No method waits for the peer.
class Client {
 public:
  Client(os::Descriptor connection, ThreadRegistry& threads, const Limits& limits);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  pollfd PollRequest() const;
  // The time at which `Serve` must be called, even if the socket has no events.
  Nanos due() const;
  void Serve(short events);
  // Ends the client's capture, if it has one, and sends this status as the last line.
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
