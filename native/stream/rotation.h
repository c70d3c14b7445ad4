#ifndef PROFILER_STREAM_ROTATION_H_
#define PROFILER_STREAM_ROTATION_H_

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <string>

#include "stream/chunk_sink.h"

namespace profiler {

struct RotationOptions {
  std::string folder;
  Nanos period = 0;
  uint64_t max_bytes = 0;
};

// Divides a rotating recording into parts. It says when each part should end, and gives each its file and its
// fields of the description.
class Rotation {
 public:
  explicit Rotation(const RotationOptions& options)
      : period_(options.period),
        disk_cap_(options.max_bytes),
        max_part_bytes_(options.max_bytes / 10),
        folder_(std::make_shared<ProfileFolder>(options.folder, disk_cap_, options.period)) {
    std::array<char, 9> digits{};
    static_cast<void>(
        snprintf(digits.data(), digits.size(), "%08x", static_cast<unsigned>(os::RandomSeed())));
    series_ = digits.data();
  }

  // Cuts are due at multiples of the period on the wall clock, so that a fleet's files line up.
  std::shared_ptr<ChunkSink> BeginPart(Nanos time, Nanos unix_time) {
    began_ = time;
    first_second_bytes_ = 0;
    due_ = time + period_ - unix_time % period_;
    return std::make_shared<ChunkSink>(folder_, ProfileFolder::FileName(unix_time, series_, parts_++));
  }

  // Ends a part early if it grows large, so that it stays within the caps. What the part wrote in its first
  // second does not count, because that is mostly definitions that the next part would need too. The text of
  // scripts does not count either, as it has its own budget.
  void NoteGrowth(Nanos now, uint64_t bytes, size_t stacks) {
    constexpr size_t kMostStacks = size_t{1} << 19;  // About 12 MB.
    if (now - began_ < kSecond) first_second_bytes_ = bytes;
    if (stacks >= kMostStacks || bytes - first_second_bytes_ > std::max(max_part_bytes_, first_second_bytes_))
      due_ = std::min(due_, now);
  }

  // Any thread may call this when the program is waiting for the last part.
  void SkipSlowPruning() { folder_->SkipSlowPruning(); }

  Nanos due() const { return due_; }
  uint64_t disk_cap() const { return disk_cap_; }
  uint64_t part() const { return parts_ - 1; }

  std::string Fields() const {
    return R"("series":")" + series_ + R"(","part":)" + std::to_string(part()) + R"(,"rotate":)" +
           std::to_string(period_ / kMillisecond);
  }

 private:
  const Nanos period_;
  const uint64_t disk_cap_;
  const uint64_t max_part_bytes_;
  const std::shared_ptr<ProfileFolder> folder_;
  std::string series_;
  uint64_t parts_ = 0;
  Nanos began_ = 0;
  Nanos due_ = 0;
  uint64_t first_second_bytes_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_STREAM_ROTATION_H_
