#include "listener.h"

#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <limits>

namespace profiler::standby {
namespace {

constexpr Nanos kNever = std::numeric_limits<Nanos>::max();
// Any user can connect, and a flood of connections must not cost the host a core.
constexpr Nanos kAdmissionInterval = 5 * kMillisecond;
// A connection that cannot be accepted stays ready, and would be tried without pause.
constexpr Nanos kIntervalAfterFailure = 250 * kMillisecond;
constexpr Nanos kSettlingInterval = 200 * kMillisecond;

int MillisUntil(Nanos time) {
  if (time == kNever) return -1;
  return static_cast<int>((std::max<Nanos>(time - os::Now(), 0) + kMillisecond - 1) / kMillisecond);
}

}  // namespace

Listener::~Listener() {
  if (!thread_) return;
  should_close_ = true;
  shutdown(socket_.fd(), SHUT_RDWR);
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
  changed_.wait(guard, [&] { return is_running_; });
  return {};
}

void Listener::Close(Nanos at_most) {
  should_close_ = true;
  std::unique_lock guard(lock_);
  if (!has_clients_) return;
  shutdown(socket_.fd(), SHUT_RDWR);  // Wakes the thread.
  changed_.wait_for(guard, std::chrono::nanoseconds(at_most), [&] { return !has_clients_; });
}

void Listener::Publish(bool has_clients) {
  const std::lock_guard guard(lock_);
  is_running_ = true;
  has_clients_ = has_clients;
  changed_.notify_all();
}

void Listener::Run() {
  prctl(PR_SET_NAME, socket_.name().c_str());
  while (!should_close_) {
    Publish(!clients_.empty());
    Turn();
  }
  for (Client& client : clients_) client.Dismiss("off");
  clients_.clear();
  Publish(false);
}

void Listener::Turn() {
  const bool admits = os::Now() >= next_admission_;
  Nanos due = admits ? kNever : next_admission_;
  std::vector<pollfd> sockets{{socket_.fd(), static_cast<short>(admits ? POLLIN : 0), 0}};
  for (const Client& client : clients_) {
    sockets.push_back(client.Interest());
    due = std::min(due, client.due());
  }
  if (poll(sockets.data(), sockets.size(), MillisUntil(due)) < 0) {
    // It also fails, and at once, while the host's limit on descriptors is below their number.
    poll(nullptr, 0, kIntervalAfterFailure / kMillisecond);
  }

  auto socket = sockets.begin();
  for (Client& client : clients_) client.Serve((++socket)->revents);
  clients_.remove_if([](const Client& client) { return client.is_gone(); });
  if (const Nanos now = os::Now(); !clients_.empty() && now >= next_settling_) {
    next_settling_ = now + kSettlingInterval;
    roster_.Settle();
  }

  // The socket was shut down, or the host closed a descriptor that was not its own.
  if ((sockets[0].revents & ~POLLIN) != 0) should_close_ = true;
  if (should_close_) return;
  socket_.KeepSpare();
  if (sockets[0].revents == POLLIN) Admit();
}

void Listener::Admit() {
  const int fd = socket_.Accept();
  next_admission_ = os::Now() + (fd < 0 ? kIntervalAfterFailure : kAdmissionInterval);
  if (fd < 0) return;
  if (!IsSameUser(fd)) return Refuse(fd, "user");
  if (clients_.size() >= limits_.clients) return Refuse(fd, "busy");
  clients_.emplace_back(fd, roster_, limits_);
}

}  // namespace profiler::standby
