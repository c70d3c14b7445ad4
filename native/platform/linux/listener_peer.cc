#include "platform/listener_peer.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/address.h"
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

// Whether every user of the machine has an id in our user namespace.
bool MapsEveryUser() {
  // A kernel without user namespaces has no such file.
  if (access("/proc/self/uid_map", F_OK) != 0) return access("/proc/self", F_OK) == 0;
  return ReadProcFile("/proc/self/uid_map").find(" 4294967295\n") != std::string::npos;
}

bool IsSameUser(uid_t user) {
  // The kernel reports this id for every user that has no id in our namespace, so it may stand for anyone.
  constexpr uid_t kOverflowUser = 65534;
  return user == geteuid() && (user != kOverflowUser || MapsEveryUser());
}

// Whether a process is in the PID namespace that /proc shows. NSpid lists the process's id in each namespace
// from that one down to its own, so it must have one entry. Unlike the links in /proc/PID/ns, NSpid can be
// read across groups, and after a change of user.
bool IsInNamespaceOfProc(const std::string& process) {
  const std::string status = ReadProcFile("/proc/" + process + "/status");
  const size_t start = status.find("\nNSpid:");
  // A kernel without PID namespaces has no such line.
  if (start == std::string::npos) return !status.empty();
  const std::string ids = status.substr(start, status.find('\n', start + 1) - start);
  return std::count(ids.begin(), ids.end(), '\t') == 1;
}

std::optional<ucred> PeerOf(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return std::nullopt;
  return peer;
}

// gVisor answers SO_PEERCRED with the credentials of whoever asks, which would let every user in. It does
// send the true ones with each message.
bool MayBeOwnCredentials(const std::optional<ucred>& peer) { return !peer || peer->pid == getpid(); }

std::string_view ReasonToRefuseProcess(const ucred& process) {
  if (!IsSameUser(process.uid)) return "user";
  // The pid is 0 if its namespace is above ours or beside it. A process in a namespace below ours does have a
  // pid here, so that case needs the check of NSpid.
  const bool is_in_our_namespace =
      process.pid != 0 && IsInNamespaceOfProc("self") && IsInNamespaceOfProc(std::to_string(process.pid));
  return is_in_our_namespace ? "" : "container";
}

}  // namespace

void AskForSenders(int socket) {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof on);
}

std::string_view ReasonToRefuse(int connection) {
  AskForSenders(connection);
  const std::optional<ucred> peer = PeerOf(connection);
  return peer ? ReasonToRefuseProcess(*peer) : "user";
}

Received ReceiveFromPeer(int connection, void* to, size_t size) {
  if (!MayBeOwnCredentials(PeerOf(connection))) return {recv(connection, to, size, 0), {}};
  iovec bytes{to, size};
  // There is room for nothing else, so any descriptor that the peer sends is closed.
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  msghdr message{};
  message.msg_iov = &bytes;
  message.msg_iovlen = 1;
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  const ssize_t received = recvmsg(connection, &message, 0);
  if (received <= 0) return {received, {}};
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (header == nullptr || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_CREDENTIALS)
    return {received, "user"};
  const auto sender = Load<ucred>(AddressOf(CMSG_DATA(header)));
  // The sender may really be this process. Checking its namespace would then waste a descriptor.
  if (sender.pid == getpid() && IsSameUser(sender.uid)) return {received, {}};
  return {received, ReasonToRefuseProcess(sender)};
}

}  // namespace profiler::standby
