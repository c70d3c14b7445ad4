#include "standby/listener.h"

#include <sys/socket.h>

#include <algorithm>

#include "platform/listener_peer.h"

namespace profiler::standby {
namespace {

// The least time between two accepted connections. Any user can connect, and a flood of connections must not
// cost the host a core.
constexpr Nanos kAdmissionInterval = 5 * kMillisecond;
// The pause after a failure. A connection that cannot be accepted stays ready, so the thread would otherwise
// spin.
constexpr Nanos kIntervalAfterFailure = 250 * kMillisecond;
// How often the thread checks that its socket is still open. Nothing wakes a poll when the host closes one of
// its descriptors. A client waits longer than this for an answer.
constexpr Nanos kRepairInterval = 10 * kSecond;
constexpr Nanos kIdleReportInterval = 200 * kMillisecond;

int MillisUntil(Nanos time) {
  return static_cast<int>((std::max<Nanos>(time - os::Now(), 0) + kMillisecond - 1) / kMillisecond);
}

}  // namespace

Listener::~Listener() {
  if (!thread_) return;
  std::unique_lock guard(lock_);
  should_close_ = true;
  shutdown(socket_.fd(), SHUT_RDWR);
  guard.unlock();
  pthread_join(*thread_, nullptr);
}

std::string Listener::Start() {
  if (const int error = socket_.Open(); error != 0) return "its socket did not open: " + os::ErrorText(error);
  const auto run = [](void* self) -> void* {
    static_cast<Listener*>(self)->Run();
    return nullptr;
  };
  pthread_t thread{};
  if (const int error = os::StartThread(run, this, &thread); error != 0) {
    return "its listener thread did not start: " + os::ErrorText(error);
  }
  thread_ = thread;
  // A client cannot find the process until the thread has its name.
  std::unique_lock guard(lock_);
  changed_.Wait(guard, [&] { return is_running_; });
  return {};
}

void Listener::Close(Nanos at_most) {
  should_close_ = true;
  std::unique_lock guard(lock_);
  if (!has_clients_) return;
  shutdown(socket_.fd(), SHUT_RDWR);  // Wakes the thread.
  changed_.WaitAtMost(guard, at_most, [&] { return !has_clients_; });
}

// Tells `Start` and `Close` that the thread is running, and whether it has clients.
void Listener::Publish(bool has_clients) {
  const std::lock_guard guard(lock_);
  is_running_ = true;
  has_clients_ = has_clients;
  changed_.NotifyAll();
}

void Listener::Run() {
  os::NameThisThread(socket_.name());
  while (!should_close_) {
    Publish(!clients_.empty());
    PollOnce();
  }
  for (Client& client : clients_) client.Dismiss("off");
  clients_.clear();
  Publish(false);
}

void Listener::PollOnce() {
  if (!RepairSocket()) next_admission_ = os::Now() + kIntervalAfterFailure;
  if (should_close_) return;
  const bool admits = os::Now() >= next_admission_;
  Nanos due = admits ? os::Now() + kRepairInterval : next_admission_;
  std::vector<pollfd> sockets{{socket_.fd(), static_cast<short>(admits ? POLLIN : 0), 0}};
  for (const Client& client : clients_) {
    sockets.push_back(client.PollRequest());
    due = std::min(due, client.due());
  }
  if (poll(sockets.data(), sockets.size(), MillisUntil(due)) < 0) {
    // Sleep, so as not to spin. `poll` fails at once while the host's limit on descriptors is below the
    // number that it is given.
    poll(nullptr, 0, kIntervalAfterFailure / kMillisecond);
  }

  auto socket = sockets.begin();
  for (Client& client : clients_) client.Serve((++socket)->revents);
  clients_.remove_if([](const Client& client) { return client.is_gone(); });
  if (const Nanos now = os::Now(); !clients_.empty() && now >= next_idle_report_) {
    next_idle_report_ = now + kIdleReportInterval;
    threads_.ReportIdleTime();
  }

  // Stop if other code has shut the socket down, as `poll` would report it for ever.
  if ((sockets[0].revents & POLLHUP) != 0 && socket_.fd() == sockets[0].fd) should_close_ = true;
  if ((sockets[0].revents & POLLIN) != 0 && RepairSocket()) Admit();
}

// Returns whether the socket can accept connections.
bool Listener::RepairSocket() {
  const std::lock_guard guard(lock_);
  return !should_close_ && socket_.Repair() == 0;
}

void Listener::Admit() {
  os::Descriptor connection = socket_.Accept();
  next_admission_ = os::Now() + (connection.was_opened() ? kAdmissionInterval : kIntervalAfterFailure);
  if (!connection.was_opened()) return;
  if (const std::string_view reason = ReasonToRefuse(connection.Get()); !reason.empty())
    return Refuse(std::move(connection), reason);
  if (clients_.size() >= limits_.clients) return Refuse(std::move(connection), "busy");
  clients_.emplace_back(std::move(connection), threads_, limits_);
}

}  // namespace profiler::standby
