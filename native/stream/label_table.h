#ifndef PROFILER_STREAM_LABEL_TABLE_H_
#define PROFILER_STREAM_LABEL_TABLE_H_

#include <deque>
#include <mutex>
#include <string>

namespace profiler {

// The label sets and span names of one thread, each as the body of a record. The addon keeps them so that it
// can define them in a new stream even while JavaScript is stuck.
class LabelTable {
 public:
  static constexpr size_t kMaxSets = size_t{1} << 16;
  static constexpr size_t kMaxBytes = size_t{16} << 20;

  // Returns the new set's id, or 0 if the table is full.
  uint32_t Define(std::string_view body) {
    const std::lock_guard guard(lock_);
    if (bodies_.size() == kMaxSets || bytes_ + body.size() > kMaxBytes) return 0;
    bytes_ += bodies_.emplace_back(body).size();
    return static_cast<uint32_t>(bodies_.size());
  }

  // Null for an unknown id. A body never moves or changes, so the pointer stays valid.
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
