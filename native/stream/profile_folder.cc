#include "stream/profile_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <memory>
#include <utility>

namespace profiler {
namespace {

constexpr std::string_view kFileHeader("\x89PROF\r\n\x1a\2\0\0\0", 12);

constexpr Nanos kMinute = 60 * kSecond;

struct CloseListing {
  void operator()(DIR* listing) const { closedir(listing); }
};

// Whether the name has the form that `FileName` makes. No other file is ever removed.
bool IsOurs(std::string_view name) {
  const auto skip = [&](std::string_view text) {
    const bool is_there = name.substr(0, text.size()) == text;
    if (is_there) name.remove_prefix(text.size());
    return is_there;
  };
  // A `count` of 0 accepts any number of digits.
  const auto skip_digits = [&](size_t count, const char* digits = "0123456789") {
    const size_t length = std::min(name.find_first_not_of(digits), name.size());
    name.remove_prefix(length);
    return count == 0 ? length > 0 : length == count;
  };
  return skip("profile-") && skip_digits(8) && skip("-") && skip_digits(6) && skip("-") && skip_digits(0) &&
         skip("-") && skip_digits(8, "0123456789abcdef") && skip("-") && skip_digits(0) && name == ".prof";
}

bool IsBeingWritten(int folder, const std::string& name) {
  const os::Descriptor file(openat(folder, name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
  return os::IsLockedForWriting(file.Get());
}

Nanos UnixNow() { return os::Now() + os::WallClockOffset(); }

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

bool ProfileFolder::List(DIR* listing) {
  // Now and then, measure every file again. A writer with a longer period can add to a file that seemed
  // finished.
  constexpr uint64_t kListingsRemembered = 60;
  Files known = std::exchange(files_, {});
  if (++listings_ % kListingsRemembered == 0) known.clear();
  // One listing in 16 never gives up. Otherwise a folder that only short programs use would never be pruned.
  constexpr uint64_t kOneIn = 16;
  const Nanos give_up_at = os::RandomSeed() % kOneIn == 0 ? INT64_MAX : os::Now() + 20 * kMillisecond;
  const time_t finished_before = (UnixNow() - period_ - kMinute) / kSecond;

  // NOLINTNEXTLINE(concurrency-mt-unsafe): the listing is this thread's alone.
  while (const dirent* entry = readdir(listing)) {
    if (skips_slow_pruning_ && os::Now() > give_up_at) return false;
    struct stat status {};
    if (auto file = known.extract(entry->d_name); file && file.mapped().is_finished) {
      files_.insert(std::move(file));
    } else if (IsOurs(entry->d_name) &&
               fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
               S_ISREG(status.st_mode)) {
      constexpr uint64_t kBlock = 4096;
      files_[entry->d_name] = {(static_cast<uint64_t>(status.st_size) / kBlock + 1) * kBlock,
                               status.st_mtime < finished_before};
    }
  }
  return true;
}

void ProfileFolder::Prune() {
  const std::unique_ptr<DIR, CloseListing> listing(opendir(path_.c_str()));
  if (!listing || !List(listing.get())) return;
  const int folder = dirfd(listing.get());
  uint64_t total = 0;
  // Estimate how many writers share the folder. Each unfinished file may have one, and this writer may have
  // no file yet.
  uint64_t writers = 1;
  for (const auto& [name, file] : files_) {
    total += file.size;
    if (!file.is_finished) writers++;
  }
  const uint64_t room = max_bytes_ / 10;
  bytes_until_pruning_ = room / writers;

  // This writer's last finished file stays whatever its size, so that it can be read or pushed.
  const auto remove_from = [&](Files::iterator file) {
    while (file != files_.end() && total > max_bytes_ - room) {
      const std::string& name = file->first;
      // ENOENT means that another process removed the file first.
      const bool is_gone = name != last_name_ && !IsBeingWritten(folder, name) &&
                           (unlinkat(folder, name.c_str(), 0) == 0 || errno == ENOENT);
      if (is_gone) total -= file->second.size;
      file = is_gone ? files_.erase(file) : std::next(file);
    }
  };
  // First remove files that are dated in the future. They were made before the clock was set back, and would
  // otherwise outlast every new file.
  remove_from(files_.upper_bound(FileName(UnixNow() + 10 * kMinute, "", 0)));
  remove_from(files_.begin());

  if (total > max_bytes_ && !std::exchange(has_warned_of_cap_, true)) {
    os::Warn("the newest profiles alone are larger than the cap on " + path_ +
             ", so no other is kept. Raise the cap, or leave sources out.");
  }
}

void ProfileFolder::NoteWritten(uint64_t bytes) {
  if (bytes > bytes_until_pruning_) return Prune();
  bytes_until_pruning_ -= bytes;
}

os::Descriptor ProfileFolder::Create(const std::string& name) {
  has_last_failed_ = std::exchange(has_current_failed_, false);
  constexpr mode_t kFolderMode = 0700;
  constexpr mode_t kFileMode = 0600;
  mkdir(path_.c_str(), kFolderMode);  // Someone may have removed the folder.
  last_name_ = std::exchange(current_name_, name);
  Prune();
  const std::string path = path_ + "/" + name;
  os::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, kFileMode));
  if (!file.was_opened()) return {};
  os::LockForWriting(file.Get());
  const ssize_t written = write(file.Get(), kFileHeader.data(), kFileHeader.size());
  if (written == static_cast<ssize_t>(kFileHeader.size())) return file;
  const int error = written < 0 ? errno : ENOSPC;
  unlink(path.c_str());
  errno = error;
  return {};
}

int ProfileFolder::KeepOpen(const std::string& name, os::Descriptor* file) const {
  if (const int fd = file->Get(); fd >= 0) return fd;
  const int fd = file->GetOrReopen(path_ + "/" + name, O_WRONLY | O_APPEND);
  if (fd >= 0) os::LockForWriting(fd);
  return fd;
}

void ProfileFolder::NoteFailure(int error) {
  has_current_failed_ = true;
  if (has_last_failed_) return;
  // Name the user, since a service that drops its privileges has made the folder as another user.
  const std::string who = error == EACCES ? " for user " + std::to_string(geteuid()) : "";
  os::Warn("cannot write to " + path_ + " (" + os::ErrorText(error) + who +
           "). Samples are lost until it works again, which each rotation tries.");
}

}  // namespace profiler
