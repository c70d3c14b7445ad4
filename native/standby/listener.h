#ifndef PROFILER_STANDBY_LISTENER_H_
#define PROFILER_STANDBY_LISTENER_H_

#include <list>

#include "platform/condition.h"
#include "platform/listener_socket.h"
#include "standby/client.h"

namespace profiler::standby {

// Serves clients from a thread of its own, which seldom wakes while there are none.
//
// The thread is named after the socket, and clients find the socket by that name. Only this process can name
// its threads, and the names stay visible where the system hides a process's descriptors.
class Listener {
 public:
  Listener(ThreadRegistry& threads, const Limits& limits) : threads_(threads), limits_(limits) {}
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  // Returns why it failed, or nothing.
  std::string Start();
  const std::string& name() const { return socket_.name(); }

  // Ends the captures, and sends what the sockets take without blocking. If there are clients, it waits up to
  // `at_most` for the listener's thread. It never waits for a client.
  void Close(Nanos at_most);

 private:
  void Run();
  void PollOnce();
  bool RepairSocket();
  void Admit();
  void Publish(bool has_clients);

  ThreadRegistry& threads_;
  const Limits limits_;
  ListenerSocket socket_;
  std::optional<pthread_t> thread_;
  std::atomic<bool> should_close_{false};

  // Only the listener's thread uses these three.
  std::list<Client> clients_;
  Nanos next_admission_ = 0;
  Nanos next_idle_report_ = 0;

  // Guards the two flags below. The listener's thread also holds it to replace the socket, and other threads
  // hold it to use the socket.
  std::mutex lock_;
  os::Condition changed_;
  bool is_running_ = false;
  bool has_clients_ = false;
};

}  // namespace profiler::standby

#endif  // PROFILER_STANDBY_LISTENER_H_
