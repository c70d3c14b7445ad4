// Bounds what one stream saves of its scripts. docs/reference/source-maps.md states the limits, and
// src/sampling/fallback/text-budget.ts has the same ones.
#ifndef PROFILER_SOURCES_TEXT_BUDGET_H_
#define PROFILER_SOURCES_TEXT_BUDGET_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string>
#include <unordered_set>

namespace profiler {

// A number of bytes that is used up. Any thread may take from it.
class Allowance {
 public:
  explicit Allowance(uint64_t bytes) : total_(bytes) {}

  uint64_t total() const { return total_; }

  // The last eighth is kept for small items, so that a flood of large scripts does not shut those out.
  bool Fits(uint64_t bytes) const {
    constexpr uint64_t kSmallBytes = uint64_t{16} << 10;
    return used_ + bytes <= (bytes <= kSmallBytes ? total_ : total_ - total_ / 8);
  }
  bool Take(uint64_t bytes) {
    if (!Fits(bytes)) return false;
    Charge(bytes);
    return true;
  }
  void Charge(uint64_t bytes) { used_ += bytes; }
  void GiveBack(uint64_t bytes) { used_ -= bytes; }

 private:
  const uint64_t total_;
  std::atomic<uint64_t> used_{0};
};

struct ScriptAllowances {
  // For sources, whole source maps and originals.
  Allowance text;
  // For the data that gives a sample its line without the text: line lengths, and maps without their sources.
  Allowance positions;
  // For what has been copied from the heap and is not yet written.
  Allowance waiting;
};

// Files and generated scripts have separate allowances, so that neither crowds out the other.
class TextBudget {
 public:
  static constexpr uint64_t kNoCap = UINT64_MAX;

  // `disk_cap` is that of the folder in continuous mode.
  explicit TextBudget(uint64_t disk_cap = kNoCap)
      : files_{Limit(256, disk_cap / 2), Limit(64, disk_cap / 10), Limit(256)},
        generated_{Limit(16, disk_cap / 20), Limit(8, disk_cap / 25), Limit(32)},
        long_names_(Limit(1, disk_cap / 100)) {}

  ScriptAllowances& For(bool is_file) { return is_file ? files_ : generated_; }
  Allowance& long_names() { return long_names_; }

  // Returns whether this is the first script with that path. Later ones count as generated. Only the
  // collector thread may call it.
  bool ClaimPath(const std::string& path) { return paths_.insert(path).second; }

 private:
  static Allowance Limit(uint64_t mebibytes, uint64_t part_of_cap = kNoCap) {
    return Allowance(std::min(mebibytes << 20, part_of_cap));
  }

  ScriptAllowances files_;
  ScriptAllowances generated_;
  Allowance long_names_;
  std::unordered_set<std::string> paths_;
};

}  // namespace profiler

#endif  // PROFILER_SOURCES_TEXT_BUDGET_H_
