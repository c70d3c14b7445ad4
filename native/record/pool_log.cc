#include "record/pool_log.h"

#include <algorithm>
#include <utility>

namespace profiler {

PoolTotals PoolOrigin::TakeNewTotals() {
  const PoolTotals now{jobs_, queued_, running_, ahead_of_others_, skipped_};
  const PoolTotals before = std::exchange(reported_, now);
  return {now.jobs - before.jobs, now.queued - before.queued, now.running - before.running,
          now.ahead_of_others - before.ahead_of_others, now.skipped - before.skipped};
}

PoolOrigin* PoolLog::Add(std::unique_ptr<PoolOrigin> origin) {
  const std::lock_guard guard(lock_);
  if (origin->stack != nullptr) entries_.undecided.push_back(origin.get());
  return origins_.emplace_back(std::move(origin)).get();
}

void PoolLog::Add(const PoolEvent& event) {
  const std::lock_guard guard(lock_);
  // With no recording, nothing would empty the log.
  if (rate() > 0) entries_.events.push_back(event);
}

PoolLog::Entries PoolLog::Take(bool with_totals) {
  const std::lock_guard guard(lock_);
  if (with_totals) {
    const Nanos now = os::Now();
    const Nanos since = std::exchange(totals_taken_at_, now);
    for (std::unique_ptr<PoolOrigin>& origin : origins_) {
      // Ask this first. The totals of a finished origin are final.
      const bool is_finished = origin->is_finished();
      if (const PoolTotals totals = origin->TakeNewTotals(); !totals.is_empty())
        entries_.events.push_back({origin.get(), since, now - since, 0, 0, totals});
      if (is_finished) entries_.finished.push_back(std::move(origin));
    }
    origins_.erase(std::remove(origins_.begin(), origins_.end(), nullptr), origins_.end());
  }
  return std::exchange(entries_, {});
}

}  // namespace profiler
