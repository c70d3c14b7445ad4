#include "listener_socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string_view>
#include <utility>

#include "os.h"

namespace profiler::standby {
namespace {

constexpr int kFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;
constexpr int kBacklog = 32;
constexpr int kNamesToTry = 8;
constexpr size_t kLongestThreadName = 15;

// Drawn at random, as any user may bind any abstract address, and so could take one that was known before.
std::string DrawName() {
  constexpr std::string_view kLetters = "0123456789abcdefghijklmnopqrstuvwxyz";
  std::string name = "profiler@";
  for (uint64_t seed = os::RandomSeed(); name.size() < kLongestThreadName; seed /= kLetters.size()) {
    name += kLetters[seed % kLetters.size()];
  }
  return name;
}

int Duplicate(int fd) { return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1); }

// A host that has closed its standard streams may still write to their numbers.
int AboveStandardStreams(int fd) {
  if (fd < 0 || fd > STDERR_FILENO) return fd;
  const int moved = Duplicate(fd);
  close(fd);
  return moved;
}

// False in a user namespace that leaves some users out.
bool NamesEveryUser() {
  const int fd = open("/proc/self/uid_map", O_RDONLY | O_CLOEXEC);
  // A kernel without user namespaces has no such file.
  if (fd < 0) return errno == ENOENT && access("/proc/self", F_OK) == 0;
  std::array<char, 64> map{};
  const bool was_read = read(fd, map.data(), map.size() - 1) > 0;
  close(fd);
  return was_read && std::string_view(map.data()).find(" 4294967295\n") != std::string_view::npos;
}

}  // namespace

ListenerSocket::~ListenerSocket() {
  for (const int fd : {fd_, spare_}) {
    if (fd >= 0) close(fd);
  }
}

int ListenerSocket::Open() {
  fd_ = AboveStandardStreams(socket(AF_UNIX, SOCK_STREAM | kFlags, 0));
  if (fd_ < 0) return errno;
  for (int tries = 1;; tries++) {
    name_ = DrawName();
    sockaddr_un address{AF_UNIX, {}};
    name_.copy(&address.sun_path[1], name_.size());
    // The zeros after the name are part of the address: Node 20 can connect to no shorter one.
    if (bind(fd_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) break;
    if (errno != EADDRINUSE || tries == kNamesToTry) return errno;
  }
  if (listen(fd_, kBacklog) != 0) return errno;
  KeepSpare();
  return 0;
}

int ListenerSocket::Accept() {
  int connection = accept4(fd_, nullptr, nullptr, kFlags);
  if (connection < 0 && errno == EMFILE && spare_ >= 0) {
    close(std::exchange(spare_, -1));
    connection = accept4(fd_, nullptr, nullptr, kFlags);
  }
  return AboveStandardStreams(connection);
}

void ListenerSocket::KeepSpare() {
  if (spare_ < 0) spare_ = Duplicate(fd_);
}

bool IsSameUser(int connection) {
  // The kernel gives this for every user that has no number in our namespace.
  constexpr uid_t kOverflowUser = 65534;
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid() &&
         (peer.uid != kOverflowUser || NamesEveryUser());
}

}  // namespace profiler::standby
