#include "platform/linux/non_blocking.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace profiler {
namespace {

// Newer than some systems' headers, and the same on every processor.
constexpr long kCloseRange = 436;

struct DescriptorFunction {
  const char* name;
  // The system call whose effect on descriptors it has.
  long number;
};
constexpr DescriptorFunction kDescriptorFunctions[] = {
    {"close", SYS_close},    {"fcntl", SYS_fcntl}, {"fcntl64", SYS_fcntl},       {"ioctl", SYS_ioctl},
    {"dup2", SYS_dup3},      {"dup3", SYS_dup3},   {"close_range", kCloseRange}, {"closefrom", kCloseRange},
    {"fclose", kCloseRange}, {"fork", SYS_clone},
};
constexpr size_t kDescriptorFunctionCount = std::size(kDescriptorFunctions);
std::array<std::atomic<Address>, kDescriptorFunctionCount> descriptor_originals{};

// An answer holds only in the era in which it was asked for. A new era forgets them all at once.
std::atomic<uint64_t> era{1};
constexpr uint64_t kNotAsked = 0;
constexpr uint64_t kNotASocket = ~uint64_t{0};
// For each descriptor, one of the two values above, or the era in which it was a non-blocking socket.
std::array<std::atomic<uint64_t>, 65536> answers{};

// Other processes often share the standard streams, and may change their mode at any time.
std::atomic<uint64_t>* AnswerFor(int fd) {
  return fd > STDERR_FILENO && static_cast<size_t>(fd) < answers.size() ? &answers[static_cast<size_t>(fd)]
                                                                        : nullptr;
}

// Each function takes up to three integers or pointers.
template <size_t kIndex>
long DescriptorWrapper(long a, long b, long c) {
  constexpr long kNumber = kDescriptorFunctions[kIndex].number;
  BeforeSystemCall(kNumber, a);
  const long result =
      reinterpret_cast<long (*)(long, long, long)>(descriptor_originals[kIndex].load())(a, b, c);
  AfterSystemCall(kNumber, b);
  return result;
}

template <size_t... kIndexes>
std::vector<Interposition> DescriptorInterpositions(std::index_sequence<kIndexes...>) {
  return {{kDescriptorFunctions[kIndexes].name, reinterpret_cast<Address>(&DescriptorWrapper<kIndexes>),
           &descriptor_originals[kIndexes]}...};
}

}  // namespace

std::vector<Interposition> WatchDescriptors() {
  return DescriptorInterpositions(std::make_index_sequence<kDescriptorFunctionCount>());
}

bool IsNonBlocking(int fd) {
  std::atomic<uint64_t>* const answer = AnswerFor(fd);
  const uint64_t now = era;
  const uint64_t known = answer == nullptr ? kNotASocket : answer->load();
  if (known == now) return true;

  const int saved_errno = errno;
  const bool is_non_blocking = (fcntl(fd, F_GETFL) & O_NONBLOCK) != 0;
  if (struct stat status{}; is_non_blocking && known != kNotASocket && fstat(fd, &status) == 0)
    *answer = S_ISSOCK(status.st_mode) ? now : kNotASocket;
  errno = saved_errno;
  return is_non_blocking;
}

// A descriptor is forgotten before it is closed, since another thread may get its number at once.
void BeforeSystemCall(long number, long first_argument) {
  if (number == kCloseRange) era++;
  if (number != SYS_close) return;
  // Storing only what differs leaves the unused part of the table untouched.
  if (auto* answer = AnswerFor(static_cast<int>(first_argument)); answer != nullptr && *answer != kNotAsked)
    *answer = kNotAsked;
}

void AfterSystemCall(long number, long second_argument) {
  const auto request = static_cast<int>(second_argument);
  bool may_have_changed = number == SYS_dup3 || (number == SYS_fcntl && request == F_SETFL) ||
                          (number == SYS_ioctl && request == FIONBIO);
#ifdef SYS_dup2
  may_have_changed = may_have_changed || number == SYS_dup2;
#endif
  // A child makes its standard streams blocking, and so changes a socket that it was given as one of them.
  if (may_have_changed || number == SYS_clone) era++;
}

}  // namespace profiler
