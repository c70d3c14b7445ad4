#ifndef PROFILER_CAPTURE_SIGNAL_DELAYS_H_
#define PROFILER_CAPTURE_SIGNAL_DELAYS_H_

#include <array>
#include <atomic>

#include "platform/os.h"

namespace profiler {

// Counts signals by how late they reached a running thread. Bin i has those under 2^i microseconds that are
// in no earlier bin, and the last bin has the rest.
class SignalDelays {
 public:
  static constexpr size_t kBins = 16;
  using Counts = std::array<uint64_t, kBins>;

  // Signal context. Only one thread may add.
  void Add(Nanos delay) {
    size_t bin = 0;
    while (bin + 1 < kBins && delay >= kMicrosecond << bin) bin++;
    bins_[bin].store(bins_[bin].load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  Counts Read() const {
    Counts counts{};
    for (size_t bin = 0; bin < kBins; bin++) counts[bin] = bins_[bin].load(std::memory_order_relaxed);
    return counts;
  }

 private:
  std::array<std::atomic<uint64_t>, kBins> bins_{};
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_SIGNAL_DELAYS_H_
