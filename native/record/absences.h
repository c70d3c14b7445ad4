// An absence is a long stretch in which the whole process did not run: it was stopped, its container was
// frozen, or its machine was paused. To a waiting thread that looks like more waiting. But the collector
// thread sleeps for known times, so it can tell by waking late.
#ifndef PROFILER_RECORD_ABSENCES_H_
#define PROFILER_RECORD_ABSENCES_H_

#include <deque>
#include <mutex>
#include <optional>

#include "capture/raw_sample.h"

namespace profiler {

// How long the collector sleeps while the thread is busy. It wakes to cold caches, so large batches of
// samples cost less than small ones.
constexpr Nanos kBusyInterval = 100 * kMillisecond;

// Well over the 100 ms for which a container's CPU limit holds its threads back.
constexpr Nanos kShortestAbsence = 250 * kMillisecond;

// The part of a sample in which the process was absent.
struct Absence {
  Nanos time = 0;
  Nanos span = 0;
  uint64_t instants = 0;
};

class Absences {
 public:
  // For the collector thread.
  void BeginSleep(Nanos now, Nanos at_most);
  void EndSleep(Nanos now);

  // Takes the instants of any absence out of the sample. Any thread may call it, even before
  // the collector has woken from that absence.
  Absence TakeFrom(RawSample& sample);

 private:
  struct Stretch {
    Nanos from;
    Nanos to;
    // How late the collector woke.
    Nanos lateness = 0;
  };

  // The sleep up to `now`, if it has lasted too long. All of it counts, as the absence may have begun at
  // once.
  std::optional<Stretch> Overslept(Nanos now) const;

  std::mutex lock_;
  // From the start of the collector's present sleep to the time at which it should end.
  std::optional<Stretch> sleep_;
  std::deque<Stretch> recent_;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_ABSENCES_H_
