#include "platform/listener_peer.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>

#include "platform/descriptor.h"

namespace profiler::standby {
namespace {

// Empty if it cannot be read.
std::string ReadProcFile(const std::string& path) {
  const os::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 4096> piece{};
  for (ssize_t size = 0; (size = read(file.Get(), piece.data(), piece.size())) > 0;) {
    text.append(piece.data(), static_cast<size_t>(size));
  }
  return text;
}

// False in a user namespace that leaves some users out.
bool MapsEveryUser() {
  // A kernel without user namespaces has no such file.
  if (access("/proc/self/uid_map", F_OK) != 0) return access("/proc/self", F_OK) == 0;
  return ReadProcFile("/proc/self/uid_map").find(" 4294967295\n") != std::string::npos;
}

bool IsSameUser(uid_t user) {
  // The kernel gives this for every user that has no number in our namespace.
  constexpr uid_t kOverflowUser = 65534;
  return user == geteuid() && (user != kOverflowUser || MapsEveryUser());
}

// NSpid gives a process's id in each namespace from that of /proc down to its own. Unlike the links in
// /proc/PID/ns, it can be read across groups, and after a change of user.
bool IsInNamespaceOfProc(const std::string& process) {
  const std::string status = ReadProcFile("/proc/" + process + "/status");
  const size_t start = status.find("\nNSpid:");
  // A kernel without PID namespaces has no such line.
  if (start == std::string::npos) return !status.empty();
  const std::string ids = status.substr(start, status.find('\n', start + 1) - start);
  return std::count(ids.begin(), ids.end(), '\t') == 1;
}

}  // namespace

std::string_view ReasonToRefuse(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !IsSameUser(peer.uid))
    return "user";
  // The id is 0 for a peer in a namespace above ours or beside it. One below ours has an id here too.
  const bool is_in_our_namespace =
      peer.pid != 0 && IsInNamespaceOfProc("self") && IsInNamespaceOfProc(std::to_string(peer.pid));
  return is_in_our_namespace ? "" : "container";
}

}  // namespace profiler::standby
