#ifndef PROFILER_ENGINE_POOL_OBSERVER_H_
#define PROFILER_ENGINE_POOL_OBSERVER_H_

#include <uv.h>

#include <memory>

#include "record/pool_origins.h"

namespace profiler {

// Follows the jobs that this thread queues for libuv's pool, while its log has a rate. It replaces a job's
// two functions with ones that time it and then call libuv's.
class PoolObserver {
 public:
  // Call this once, from a static constructor. If it fails, no job is followed.
  static void WatchThePool();

  // `origins` is used only while this observer lasts.
  PoolObserver(uv_loop_t* loop, std::shared_ptr<PoolLog> log, PoolOrigins& origins);
  ~PoolObserver();
  PoolObserver(const PoolObserver&) = delete;
  PoolObserver& operator=(const PoolObserver&) = delete;

  // The part of an observer that its jobs need. It lasts until the last of them is done.
  struct Shared;

 private:
  Shared* const shared_;
};

}  // namespace profiler

#endif  // PROFILER_ENGINE_POOL_OBSERVER_H_
