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

// Marks a file as being written, with an advisory lock. The lock lasts until the file is closed, and the
// kernel releases it if the process dies. Other threads of this process can see it too.
void LockForWriting(int fd);
bool IsLockedForWriting(int fd);

// Owns one of our file descriptors. The host shares the table of descriptors, and some programs close
// descriptors that they did not open. The host's next file then gets our number. So this class checks that
// the number is still ours before it gives the number out or closes it.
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

  // Whether the descriptor was ever open. This stays true if the host has closed it since.
  bool was_opened() const { return identity_.has_value(); }
  // The number, to be used at once. -1 if it is not ours any more.
  int Get() const;
  // Like `Get`, but opens the file again if the host has closed it. Returns -1 and sets errno if `path` no
  // longer leads to the same file.
  int GetOrReopen(const std::string& path, int flags);
  Descriptor Duplicate() const;

 private:
  int fd_ = -1;
  FileIdentity identity_;
  int tag_ = 0;
};

}  // namespace profiler::os

#endif  // PROFILER_PLATFORM_DESCRIPTOR_H_
