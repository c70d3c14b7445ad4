#include "platform/listener_socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <utility>

#include "platform/listener_peer.h"
#include "platform/os.h"

namespace profiler::standby {
namespace {

constexpr int kFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;
constexpr int kBacklog = 32;
constexpr int kNamesToTry = 8;
constexpr size_t kLongestThreadName = 15;

// The name is random because any user may bind any abstract address. Another user could take a predictable
// name before we do.
std::string RandomSocketName() {
  constexpr std::string_view kLetters = "0123456789abcdefghijklmnopqrstuvwxyz";
  std::string name = "profiler@";
  for (uint64_t seed = os::RandomSeed(); name.size() < kLongestThreadName; seed /= kLetters.size()) {
    name += kLetters[seed % kLetters.size()];
  }
  return name;
}

// The address includes the zeros after the name, because Node 20 cannot connect to a shorter one.
sockaddr_un AddressOf(std::string_view name) {
  sockaddr_un address{AF_UNIX, {}};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return address;
}

}  // namespace

int ListenerSocket::Listen() {
  os::Descriptor fresh(socket(AF_UNIX, SOCK_STREAM | kFlags, 0));
  if (!fresh.was_opened()) return errno;
  AskForSenders(fresh.Get());
  const sockaddr_un address = AddressOf(name_);
  if (bind(fresh.Get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(fresh.Get(), kBacklog) != 0) {
    return errno;
  }
  socket_ = std::move(fresh);
  return 0;
}

int ListenerSocket::Open() {
  int error = EADDRINUSE;
  for (int tries = 0; tries < kNamesToTry && error == EADDRINUSE; tries++) {
    name_ = RandomSocketName();
    error = Listen();
  }
  return error != 0 ? error : Repair();
}

int ListenerSocket::Repair() {
  // If the socket was closed, use a spare that is still open. A spare is a duplicate of the socket, so it
  // keeps the name taken, and a new socket could not bind to it.
  for (os::Descriptor& spare : spares_) {
    if (spare.Get() < 0) spare = {};
    if (fd() < 0) socket_ = std::move(spare);
  }
  if (const int error = fd() < 0 ? Listen() : 0; error != 0) return error;
  for (os::Descriptor& spare : spares_) {
    if (!spare.was_opened()) spare = socket_.Duplicate();
  }
  return 0;
}

os::Descriptor ListenerSocket::Accept() {
  spares_ = {};
  return os::Descriptor(accept4(fd(), nullptr, nullptr, kFlags));
}

int ConnectToListener(std::string_view name) {
  const int fd = socket(AF_UNIX, SOCK_STREAM | kFlags, 0);
  if (fd < 0) return -errno;
  const sockaddr_un address = AddressOf(name);
  if (connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return fd;
  const int error = errno;
  close(fd);
  return -error;
}

ssize_t SendSome(const os::Descriptor& connection, std::string_view bytes) {
  return send(connection.Get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

}  // namespace profiler::standby
