#include "record/pool_threads.h"

#include <algorithm>
#include <utility>

#include "record/addon_threads.h"

namespace profiler {
namespace {

constexpr Nanos kLongestSmallJob = 100 * kMicrosecond;

std::atomic<PoolThread*> newest_pool_thread{nullptr};

}  // namespace

PoolThread* PoolThread::Register(QueueTest has_queue) {
  auto* thread = new PoolThread(has_queue);
  thread->next_ = newest_pool_thread;
  while (!newest_pool_thread.compare_exchange_weak(thread->next_, thread)) {
  }
  return thread;
}

int PoolThread::Count() {
  int count = 0;
  for (const PoolThread* thread = newest_pool_thread; thread != nullptr; thread = thread->next_) count++;
  return count;
}

Nanos PoolThread::TotalCpuTime() {
  Nanos total = addon_threads::CountedCpuTime();
  for (const PoolThread* thread = newest_pool_thread; thread != nullptr; thread = thread->next_)
    total += std::max<Nanos>(os::ThreadCpuTime(thread->thread_id_) - thread->cpu_at_start_, 0);
  return total;
}

void PoolThread::VisitAll(const PoolLog& log) {
  for (PoolThread* thread = newest_pool_thread; thread != nullptr; thread = thread->next_) {
    if (thread->origin_ == nullptr) continue;
    const std::lock_guard guard(thread->lock_);
    const PoolOrigin* origin = thread->origin_;
    if (origin == nullptr || &origin->log != &log) continue;
    const Nanos now = os::Now();
    const Nanos since = thread->logged_until_;
    thread->CountInstants(*origin, now);
    origin->log.Add({origin, since, now - since, 0, 0, thread->TakeRunningTime(now)});
  }
  addon_threads::CountInstants();
}

void PoolThread::Begin(const PoolOrigin& origin, Address addon_call, Nanos now, JobsBetween between) {
  const double rate = origin.log.rate();
  if (const Nanos clock_step = CpuClockStep(); clock_step > 0) {
    if (rate > 0) coarse_clock_.BeginJob(now, clock_step);
    if (std::exchange(rate_, rate) != rate && rate > 0) schedule_.Restart(cpu_, rate);
  } else if (between.count != 0 || rate != rate_) {
    // The schedule usually runs on, so a job also gets the CPU time of waking the thread for it.
    const Nanos cpu_before = std::exchange(cpu_, os::ThreadCpuTime(thread_id_));
    // More than this is no skipped small job's, but that of a thread which is not being sampled.
    const bool were_small = cpu_ - cpu_before <= kMillisecond + between.count * kLongestSmallJob;
    if (rate > 0 && !(rate == rate_ && between.are_represented && were_small)) schedule_.Restart(cpu_, rate);
    rate_ = rate;
    earliest_instant_ = now + (schedule_.next() - cpu_);
  }
  logged_until_ = now;
  addon_call_ = addon_call;
  origin_.store(&origin, std::memory_order_release);
  if (addon_call != 0) addon_threads::BeginJob(addon_call, origin);
}

PoolTotals PoolThread::End(Nanos now) {
  const PoolOrigin& origin = *origin_.load(std::memory_order_relaxed);
  if (addon_call_ != 0) addon_threads::EndJob(std::exchange(addon_call_, 0), origin);
  const std::lock_guard guard(lock_);
  // A visit may have come since the time was read.
  now = std::max(now, logged_until_);
  CountInstants(origin, now);
  const PoolTotals rest = TakeRunningTime(now);
  origin_.store(nullptr, std::memory_order_relaxed);
  return rest;
}

void PoolThread::CountInstants(const PoolOrigin& origin, Nanos now) {
  const Nanos clock_step = CpuClockStep();
  if (rate_ == 0 || (clock_step == 0 && now < earliest_instant_)) return;
  if (clock_step == 0) {
    cpu_ = os::ThreadCpuTime(thread_id_);
  } else {
    cpu_ += coarse_clock_.CpuTimeOf(now - logged_until_, now, clock_step);
  }
  const uint64_t instants = schedule_.PassUntil(cpu_);
  earliest_instant_ = now + (schedule_.next() - cpu_);
  if (instants > 0) origin.log.Add({&origin, logged_until_, now - logged_until_, instants, rate_});
}

PoolTotals PoolThread::TakeRunningTime(Nanos now) {
  const Nanos running = now - std::exchange(logged_until_, now);
  return {0, 0, running, has_queue_() ? running : 0};
}

}  // namespace profiler
