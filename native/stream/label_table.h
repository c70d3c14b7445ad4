#ifndef PROFILER_STREAM_LABEL_TABLE_H_
#define PROFILER_STREAM_LABEL_TABLE_H_

#include <deque>
#include <mutex>
#include <string>

namespace profiler {

// The label sets of one thread, as record bodies. They are kept here, so that a stream that begins while
// JavaScript is stuck can still define them.
class LabelTable {
 public:
  static constexpr size_t kMaxSets = size_t{1} << 16;
  static constexpr size_t kMaxBytes = size_t{16} << 20;

  // 0 when the table is full.
  uint32_t Define(std::string_view body) {
    const std::lock_guard guard(lock_);
    if (bodies_.size() == kMaxSets || bytes_ + body.size() > kMaxBytes) return 0;
    bytes_ += bodies_.emplace_back(body).size();
    return static_cast<uint32_t>(bodies_.size());
  }

  // Null for an id that it never gave. A body never moves or changes.
  const std::string* Find(uint32_t id) const {
    const std::lock_guard guard(lock_);
    return id >= 1 && id <= bodies_.size() ? &bodies_[id - 1] : nullptr;
  }

 private:
  mutable std::mutex lock_;
  std::deque<std::string> bodies_;
  size_t bytes_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_STREAM_LABEL_TABLE_H_
