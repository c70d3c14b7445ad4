#include "record/absences.h"

#include <algorithm>

#include "capture/lateness.h"

namespace profiler {
namespace {

// Only a long idle wait can span more. Its earlier absences then count as idle.
constexpr size_t kAbsencesToRemember = 64;

// An absence may begin with one of the collector's sleeps. The collector is then late by that much less.
constexpr Nanos kLeastLateness = kShortestAbsence - kBusyInterval;

}  // namespace

void Absences::BeginSleep(Nanos now, Nanos at_most) {
  const std::lock_guard guard(lock_);
  sleep_ = {now, now + at_most};
}

void Absences::EndSleep(Nanos now) {
  const std::lock_guard guard(lock_);
  if (const auto absence = Overslept(now)) recent_.push_back(*absence);
  if (recent_.size() > kAbsencesToRemember) recent_.pop_front();
  sleep_.reset();
}

std::optional<Absences::Stretch> Absences::Overslept(Nanos now) const {
  if (!sleep_ || now - sleep_->to < kLeastLateness) return std::nullopt;
  return Stretch{sleep_->from, now, now - sleep_->to};
}

Absence Absences::TakeFrom(RawSample& sample) {
  Absence absence;
  if (sample.span < kShortestAbsence) return absence;
  const Nanos end = sample.time + sample.span;
  const auto add = [&](const Stretch& stretch) {
    // A late signal shows by itself how long the thread stood still. In a wait, only the collector can tell.
    if (sample.is_in_wait && stretch.lateness < kShortestAbsence) return;
    const Nanos from = std::max(stretch.from, sample.time);
    const Nanos overlap = std::min(stretch.to, end) - from;
    if (overlap <= 0) return;
    if (absence.span == 0) absence.time = from;
    absence.span += overlap;
  };
  const std::lock_guard guard(lock_);
  for (const Stretch& stretch : recent_) add(stretch);
  if (const auto unnoticed = Overslept(end)) add(*unnoticed);

  Instants& instants = sample.instants;
  // The absence was counted as the one way in which the thread spent most of the sample off its CPU.
  const auto is_less = [](const uint64_t* a, const uint64_t* b) { return *a < *b; };
  uint64_t& waited =
      *std::max({&instants.blocked, &instants.idle, &instants.waiting_for_cpu, &instants.in_call}, is_less);
  absence.instants = ShareOf(waited, absence.span, sample.span);
  waited -= absence.instants;
  return absence;
}

}  // namespace profiler
