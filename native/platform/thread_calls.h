#ifndef PROFILER_PLATFORM_THREAD_CALLS_H_
#define PROFILER_PLATFORM_THREAD_CALLS_H_

#include <string>

#include "base/address.h"

namespace profiler {

// Each runs on the calling thread, just before the C library's function does.
struct ThreadCallHooks {
  // These two see only the calls that libuv's own file makes, which may be the executable.
  void (*before_once)(void* guard);
  void (*before_unlock)(void* mutex);
  // Sees every new thread. Unless it returns 0, that thread passes the result to `begin_thread` before its
  // own code runs, and to `end_thread` as it ends. Neither may call the dynamic loader: the thread's parent
  // may be in `dlopen`, and waiting for it.
  Address (*before_new_thread)();
  void (*begin_thread)(Address);
  void (*end_thread)(Address);
  // An addon is about to queue work for the thread pool, from this instruction.
  void (*before_addon_work)(Address caller);
};

// Watches, for good, the calls through which the thread pool can be followed. `libuv_code` is any address in
// libuv. Call this once, from a static constructor. Returns why it failed, or nothing.
std::string WatchThreadCalls(Address libuv_code, const ThreadCallHooks& hooks);

}  // namespace profiler

#endif  // PROFILER_PLATFORM_THREAD_CALLS_H_
