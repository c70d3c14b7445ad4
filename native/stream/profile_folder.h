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

// The folder in which a rotating recording puts its files. Any number of threads and processes may share a
// folder. Each has its own ProfileFolder, and each keeps the whole folder within the cap. Only the collector
// thread may use it.
class ProfileFolder {
 public:
  ProfileFolder(std::string path, uint64_t max_bytes, Nanos period)
      : path_(std::move(path)), max_bytes_(max_bytes), period_(period) {}

  // Names sort by time.
  static std::string FileName(Nanos unix_time, std::string_view series, uint64_t part);

  // Removes the oldest files to make room, then makes one with the file header. Sets errno if it cannot.
  os::Descriptor Create(const std::string& name);
  // Returns the descriptor of a file that `Create` made, and opens the file again if the host has closed it.
  // Returns -1 and sets errno on failure.
  int KeepOpen(const std::string& name, os::Descriptor* file) const;
  // Call after each write. From time to time it removes the oldest files again.
  void NoteWritten(uint64_t bytes);
  // Warns of a failed write, but only if the file before was written in full. A disk that stays full would
  // otherwise cause a warning for every file.
  void NoteFailure(int error);

  // Any thread may call this when the program is waiting to exit. A slow listing of the folder is then
  // abandoned, and pruning is left to other writers.
  void SkipSlowPruning() { skips_slow_pruning_ = true; }

 private:
  struct File {
    uint64_t size;
    // Set if the file had not changed for over a period. Later listings reuse its size.
    bool is_finished;
  };
  using Files = std::map<std::string, File>;

  // Updates `files_`. Returns false if it gave up before the end.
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
