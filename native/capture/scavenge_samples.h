#ifndef PROFILER_CAPTURE_SCAVENGE_SAMPLES_H_
#define PROFILER_CAPTURE_SCAVENGE_SAMPLES_H_

#include <array>

#include "capture/raw_sample.h"

namespace profiler {

// Holds the samples that fall in one scavenge, until it ends and their stack can be read. Most scavenges get
// no sample, and so need no walk of the stack. Safe in signal context.
class ScavengeSamples {
 public:
  static constexpr size_t kCapacity = 128;

  // Past the capacity, the last sample grows to stand for the later ones too.
  void Add(const RawSample& sample) {
    if (count_ < kCapacity) {
      samples_[count_++] = sample;
      return;
    }
    RawSample& last = samples_.back();
    last.span = sample.time + sample.span - last.time;
    last.instants += sample.instants;
  }

  void Clear() { count_ = 0; }
  const RawSample* begin() const { return samples_.data(); }
  const RawSample* end() const { return samples_.data() + count_; }

 private:
  size_t count_ = 0;
  std::array<RawSample, kCapacity> samples_;
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_SCAVENGE_SAMPLES_H_
