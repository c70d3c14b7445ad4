// When to sample. Everything here is safe in a signal handler.
#ifndef PROFILER_CAPTURE_SCHEDULE_H_
#define PROFILER_CAPTURE_SCHEDULE_H_

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "platform/os.h"

namespace profiler {

// SplitMix64. Usable with the distributions of <random>.
class Random {
 public:
  using result_type = uint64_t;
  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return std::numeric_limits<uint64_t>::max(); }

  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t operator()() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  // Strictly between 0 and 1.
  double Uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }

  double Exponential() { return -std::log(Uniform()); }

  // The sum of `count` exponentials, by Marsaglia and Tsang's method.
  double Gamma(double count) {
    const double offset = count - 1.0 / 3;
    for (;;) {
      const double normal = std::sqrt(2 * Exponential()) * std::cos(2 * M_PI * Uniform());
      const double root = 1 + normal / std::sqrt(9 * offset);
      if (root <= 0) continue;
      const double cube = root * root * root;
      if (-Exponential() < normal * normal / 2 + offset * (1 - cube + std::log(cube))) return offset * cube;
    }
  }

 private:
  uint64_t state_;
};

// The sampling instants, as a Poisson process. Each instant is drawn from the one before it, and never from
// the present time. So a late handler finds as many instants as would have fallen in the delay.
class Schedule {
 public:
  explicit Schedule(uint64_t seed) : random_(seed) {}

  void Restart(Nanos now, double rate) {
    mean_gap_ = kSecond / rate;
    next_ = now + Gaps(NextExponential());
  }

  Nanos next() const { return next_; }

  // Moves past every instant up to `now`, and counts them. After a long delay it leaps over many at once, by
  // drawing the sum of their gaps.
  uint64_t PassUntil(Nanos now) {
    constexpr double kLeapAbove = 100;
    constexpr double kSafeSigmas = 7;  // A leap overshoots less than once in a billion.
    uint64_t passed = 0;
    while (next_ <= now) {
      const double expected = static_cast<double>(now - next_) / mean_gap_;
      const double leap =
          expected > kLeapAbove ? std::floor(expected - kSafeSigmas * std::sqrt(expected)) : 1;
      next_ += Gaps(leap > 1 ? random_.Gamma(leap) : NextExponential());
      passed += static_cast<uint64_t>(leap);
    }
    return passed;
  }

 private:
  Nanos Gaps(double count) const { return static_cast<Nanos>(count * mean_gap_); }

  // Draws many at a time. The program pushes the logarithm's code and tables out of the CPU's caches between
  // samples, so the first logarithm costs more than all the rest.
  double NextExponential() {
    if (drawn_left_ == 0) {
      for (double& draw : drawn_) draw = random_.Exponential();
      drawn_left_ = drawn_.size();
    }
    return drawn_[--drawn_left_];
  }

  Random random_;
  double mean_gap_ = kSecond;
  Nanos next_ = 0;
  size_t drawn_left_ = 0;
  std::array<double, 32> drawn_{};
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_SCHEDULE_H_
