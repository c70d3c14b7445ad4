#ifndef PROFILER_PLATFORM_DESCRIPTOR_H_
#define PROFILER_PLATFORM_DESCRIPTOR_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace profiler::os {

// The device and inode of an open file, pipe or socket. Nothing if the descriptor is closed.
using FileIdentity = std::optional<std::pair<uint64_t, uint64_t>>;
FileIdentity IdentityOf(int fd);

// The lock lasts until the file is closed, and the kernel releases it if the process dies. It also shows to
// other threads of the same process.
void LockForWriting(int fd);
bool IsLockedForWriting(int fd);

// A file descriptor of ours in a table that the host shares. A program may close descriptors that it did not
// open, and its next file then gets our number. So this gives out the number, or closes it, only after a
// check.
class Descriptor {
 public:
  Descriptor() = default;
  // Takes over `fd`, which may be -1 with errno set.
  explicit Descriptor(int fd);
  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  // True even if the host has closed it since.
  bool was_opened() const { return identity_.has_value(); }
  // The number, to be used at once. -1 if it is not ours any more.
  int Get() const;
  // The same, but it opens a lost file again. -1 and errno if `path` no longer leads to that file.
  int GetOrReopen(const std::string& path, int flags);
  Descriptor Duplicate() const;

 private:
  int fd_ = -1;
  FileIdentity identity_;
  int tag_ = 0;
};

}  // namespace profiler::os

#endif  // PROFILER_PLATFORM_DESCRIPTOR_H_
