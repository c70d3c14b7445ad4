#ifndef PROFILER_STREAM_PROFILE_FOLDER_H_
#define PROFILER_STREAM_PROFILE_FOLDER_H_

#include <dirent.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <string>

#include "platform/descriptor.h"
#include "platform/os.h"

namespace profiler {

// Where a rotating recording puts its files. Any number of threads and processes may share the folder, each
// with one of these, and each keeps the whole within the cap. For the collector thread alone.
class ProfileFolder {
 public:
  ProfileFolder(std::string path, uint64_t max_bytes, Nanos period)
      : path_(std::move(path)), max_bytes_(max_bytes), period_(period) {}

  // Names sort by time.
  static std::string FileName(Nanos unix_time, std::string_view series, uint64_t part);

  // Removes the oldest files to make room, then makes one with the file header. Sets errno if it cannot.
  os::Descriptor Create(const std::string& name);
  // The number of a file that `Create` made, which is opened again if the host has closed it. Or -1 and
  // errno.
  int KeepOpen(const std::string& name, os::Descriptor* file) const;
  // Call after each write. From time to time it removes the oldest files again.
  void NoteWritten(uint64_t bytes);
  // A disk that stays full fails every file, so this warns only when the file before was whole.
  void NoteFailure(int error);

  // From any thread: a program is waiting to end, so a long listing is left to others.
  void SkipSlowPruning() { skips_slow_pruning_ = true; }

 private:
  struct File {
    uint64_t size;
    // It had been left alone for over a period, so it is not looked at again.
    bool is_finished;
  };
  using Files = std::map<std::string, File>;

  // Whether it got through them all.
  bool List(DIR* listing);
  void Prune();

  const std::string path_;
  const uint64_t max_bytes_;
  const Nanos period_;
  Files files_;
  uint64_t listings_ = 0;
  // This writer's share of the room that the last pruning left.
  uint64_t bytes_until_pruning_ = 0;
  std::string current_name_;
  std::string last_name_;
  bool has_last_failed_ = false;
  bool has_current_failed_ = false;
  bool has_warned_of_cap_ = false;
  std::atomic<bool> skips_slow_pruning_{false};
};

}  // namespace profiler

#endif  // PROFILER_STREAM_PROFILE_FOLDER_H_
