#include "profile_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <optional>
#include <utility>

namespace profiler {
namespace {

constexpr std::string_view kFileHeader("\x89PROF\r\n\x1a\1\0\0\0", 12);

// Only what FileName makes is ever removed.
bool IsOurs(std::string_view name) {
  const auto skip = [&](std::string_view text) {
    const bool is_there = name.substr(0, text.size()) == text;
    if (is_there) name.remove_prefix(text.size());
    return is_there;
  };
  // With a `count` of 0, any number of them.
  const auto skip_digits = [&](size_t count, const char* digits = "0123456789") {
    const size_t length = std::min(name.find_first_not_of(digits), name.size());
    name.remove_prefix(length);
    return count == 0 ? length > 0 : length == count;
  };
  return skip("profile-") && skip_digits(8) && skip("-") && skip_digits(6) && skip("-") && skip_digits(0) &&
         skip("-") && skip_digits(8, "0123456789abcdef") && skip("-") && skip_digits(0) && name == ".prof";
}

// A writer holds this for as long as its file is open, and the kernel lets go if it dies.
struct flock WritersLock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return lock;
}

struct FileState {
  uint64_t size;
  bool is_being_written;
  bool is_finished;
};

std::optional<FileState> ReadState(int folder, const char* name) {
  struct stat status {};
  if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode)) return {};
  // The lock comes before the first byte.
  const bool has_begun = status.st_size > 0;
  struct flock lock = WritersLock();
  const int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  const bool is_known = fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && fstat(fd, &status) == 0;
  if (fd >= 0) close(fd);
  constexpr uint64_t kBlock = 4096;
  const uint64_t size = (static_cast<uint64_t>(status.st_size) / kBlock + 1) * kBlock;
  const bool is_locked = is_known && lock.l_type != F_UNLCK;
  return FileState{size, is_locked, is_known && has_begun && !is_locked};
}

}  // namespace

std::string ProfileFolder::FileName(Nanos unix_time, std::string_view series, uint64_t part) {
  const time_t seconds = unix_time / kSecond;
  tm fields{};
  std::array<char, 64> start{};
  gmtime_r(&seconds, &fields);
  const size_t length = strftime(start.data(), start.size(), "profile-%Y%m%d-%H%M%S-", &fields);
  return std::string(start.data(), length) + std::to_string(getpid()) + "-" + std::string(series) + "-" +
         std::to_string(part) + ".prof";
}

void ProfileFolder::Prune() {
  DIR* const listing = opendir(path_.c_str());
  if (listing == nullptr) return;
  const int folder = dirfd(listing);
  std::map<std::string, uint64_t> finished;
  // Where locks do not work or the file is another user's, it may still be growing.
  std::map<std::string, uint64_t> unsure;
  uint64_t total = 0;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the listing is this thread's alone.
  while (const dirent* entry = readdir(listing)) {
    if (auto known = finished_sizes_.extract(entry->d_name)) {
      total += known.mapped();
      finished.insert(std::move(known));
    } else if (const auto state = IsOurs(entry->d_name) ? ReadState(folder, entry->d_name) : std::nullopt) {
      total += state->size;
      if (!state->is_being_written) (state->is_finished ? finished : unsure)[entry->d_name] = state->size;
    }
  }

  while (total > max_bytes_ && !(finished.empty() && unsure.empty())) {
    const bool is_finished = unsure.empty() || (!finished.empty() && *finished.begin() < *unsure.begin());
    auto& files = is_finished ? finished : unsure;
    const auto oldest = files.extract(files.begin());
    // Another process may have been quicker.
    if (unlinkat(folder, oldest.key().c_str(), 0) == 0 || errno == ENOENT) total -= oldest.mapped();
  }
  closedir(listing);
  finished_sizes_ = std::move(finished);
}

int ProfileFolder::Create(const std::string& name) {
  has_last_failed_ = std::exchange(has_current_failed_, false);
  constexpr mode_t kFolderMode = 0700;
  constexpr mode_t kFileMode = 0666;
  mkdir(path_.c_str(), kFolderMode);  // Someone may have cleared it away.
  Prune();
  const std::string path = path_ + "/" + name;
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, kFileMode);
  if (fd < 0) return -1;
  struct flock lock = WritersLock();
  fcntl(fd, F_OFD_SETLK, &lock);
  const ssize_t written = write(fd, kFileHeader.data(), kFileHeader.size());
  if (written == static_cast<ssize_t>(kFileHeader.size())) return fd;
  const int error = written < 0 ? errno : ENOSPC;
  unlink(path.c_str());
  close(fd);
  errno = error;
  return -1;
}

void ProfileFolder::NoteFailure(int error) {
  has_current_failed_ = true;
  if (has_last_failed_) return;
  os::Warn("cannot write to " + path_ + " (" + os::ErrorText(error) +
           "). Samples are lost until it works again, which each rotation tries.");
}

}  // namespace profiler
