#ifndef PROFILER_PROFILE_FOLDER_H_
#define PROFILER_PROFILE_FOLDER_H_

#include <cstdint>
#include <map>
#include <string>

#include "os.h"

namespace profiler {

// Where a rotating recording puts its files. Any number of threads and processes may share the folder, each
// with one of these, and each keeps the whole within the cap. For the collector thread alone.
class ProfileFolder {
 public:
  ProfileFolder(std::string path, uint64_t max_bytes) : path_(std::move(path)), max_bytes_(max_bytes) {}

  // Names sort by time.
  static std::string FileName(Nanos unix_time, std::string_view series, uint64_t part);

  // Removes the oldest files past the cap, then makes one with the file header. -1 and errno if it cannot.
  int Create(const std::string& name);
  // A disk that stays full fails every file, so this warns only when the file before was whole.
  void NoteFailure(int error);

 private:
  void Prune();

  const std::string path_;
  const uint64_t max_bytes_;
  // Of the files that will not grow, so that each is opened once.
  std::map<std::string, uint64_t> finished_sizes_;
  bool has_last_failed_ = false;
  bool has_current_failed_ = false;
};

}  // namespace profiler

#endif  // PROFILER_PROFILE_FOLDER_H_
