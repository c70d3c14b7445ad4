#include "platform/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace profiler::os {
namespace {

// Keeps our files off descriptors 0 to 2. A host that has closed its standard streams may still write to
// those numbers.
int DuplicateAboveStandardStreams(int fd) { return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1); }

struct flock WritersLock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return lock;
}

}  // namespace

FileIdentity IdentityOf(int fd) {
  struct stat status {};
  if (fstat(fd, &status) != 0) return std::nullopt;
  return std::make_pair(status.st_dev, status.st_ino);
}

void LockForWriting(int fd) {
  struct flock lock = WritersLock();
  fcntl(fd, F_OFD_SETLK, &lock);
}

bool IsLockedForWriting(int fd) {
  struct flock lock = WritersLock();
  return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

Descriptor::Descriptor(int fd) : fd_(fd) {
  if (fd >= 0 && fd <= STDERR_FILENO) {
    fd_ = DuplicateAboveStandardStreams(fd);
    close(fd);
  }
  if (fd_ < 0) return;
  identity_ = IdentityOf(fd_);
  // The host may open the very same file under our number, so the inode does not prove that a descriptor is
  // ours. We tag ours with F_SETSIG, which has no effect without O_ASYNC.
  fcntl(fd_, F_SETSIG, SIGURG);
  tag_ = fcntl(fd_, F_GETSIG);
}

Descriptor::~Descriptor() {
  const int saved_errno = errno;
  if (const int fd = Get(); fd >= 0) close(fd);
  errno = saved_errno;
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  Descriptor replaced;
  replaced.fd_ = std::exchange(fd_, std::exchange(other.fd_, -1));
  replaced.identity_ = std::exchange(identity_, std::exchange(other.identity_, std::nullopt));
  replaced.tag_ = std::exchange(tag_, other.tag_);
  return *this;
}

int Descriptor::Get() const {
  return fd_ >= 0 && IdentityOf(fd_) == identity_ && fcntl(fd_, F_GETSIG) == tag_ ? fd_ : -1;
}

int Descriptor::GetOrReopen(const std::string& path, int flags) {
  if (const int fd = Get(); fd >= 0) return fd;
  // Forget the old number first. The new descriptor may get the same number, and the assignment below would
  // then close it.
  fd_ = -1;
  // If a FIFO has taken the file's place, O_NONBLOCK keeps `open` from waiting for its other end.
  Descriptor reopened(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!reopened.was_opened()) return -1;
  if (reopened.identity_ != identity_) {
    errno = ESTALE;
    return -1;
  }
  *this = std::move(reopened);
  return fd_;
}

Descriptor Descriptor::Duplicate() const { return Descriptor(DuplicateAboveStandardStreams(Get())); }

}  // namespace profiler::os
