#include "platform/thread_calls.h"

#include <pthread.h>

#include <memory>

#include "platform/linux/interposer.h"

namespace profiler {
namespace {

ThreadCallHooks thread_hooks{};
// Its destructor calls `end_thread`. A `thread_local` would take the loader's lock to register one.
pthread_key_t watched_thread_key;
std::atomic<Address> original_once{0};
std::atomic<Address> original_unlock{0};
std::atomic<Address> original_create{0};
std::atomic<Address> original_queue_async_work{0};
std::atomic<Address> original_queue_work{0};

template <typename Function>
Function* Original(Function* /*wrapper*/, const std::atomic<Address>& address) {
  return reinterpret_cast<Function*>(address.load(std::memory_order_relaxed));
}

int WatchedOnce(pthread_once_t* guard, void (*initialize)()) {
  thread_hooks.before_once(guard);
  return Original(WatchedOnce, original_once)(guard, initialize);
}

int WatchedUnlock(pthread_mutex_t* mutex) {
  thread_hooks.before_unlock(mutex);
  return Original(WatchedUnlock, original_unlock)(mutex);
}

struct ThreadBody {
  void* (*body)(void*);
  void* argument;
  Address for_hook;
};

void* RunWatchedThread(void* owned) {
  const ThreadBody thread = *std::unique_ptr<ThreadBody>(static_cast<ThreadBody*>(owned));
  if (pthread_setspecific(watched_thread_key, reinterpret_cast<void*>(thread.for_hook)) == 0)
    thread_hooks.begin_thread(thread.for_hook);
  return thread.body(thread.argument);
}

int WatchedCreate(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*), void* argument) {
  const auto create = Original(WatchedCreate, original_create);
  const Address for_hook = thread_hooks.before_new_thread();
  if (for_hook == 0) return create(thread, attributes, body, argument);
  auto owned = std::make_unique<ThreadBody>(ThreadBody{body, argument, for_hook});
  const int error = create(thread, attributes, RunWatchedThread, owned.get());
  if (error == 0)
    static_cast<void>(owned.release());  // NOLINT(bugprone-unused-return-value): the thread has it.
  return error;
}

int WatchedQueueAsyncWork(void* env, void* work) {
  thread_hooks.before_addon_work(AddressOf(__builtin_return_address(0)));
  return Original(WatchedQueueAsyncWork, original_queue_async_work)(env, work);
}

int WatchedQueueWork(void* loop, void* request, void* work, void* after_work) {
  thread_hooks.before_addon_work(AddressOf(__builtin_return_address(0)));
  return Original(WatchedQueueWork, original_queue_work)(loop, request, work, after_work);
}

}  // namespace

std::string WatchThreadCalls(Address libuv_code, const ThreadCallHooks& hooks) {
  thread_hooks = hooks;
  const auto end_thread = [](void* for_hook) { thread_hooks.end_thread(AddressOf(for_hook)); };
  if (pthread_key_create(&watched_thread_key, end_thread) != 0) return "no key for threads is left";
  const auto address = [](auto* function) { return reinterpret_cast<Address>(function); };
  return Interpose({{"pthread_once", address(WatchedOnce), &original_once, libuv_code},
                    {"pthread_mutex_unlock", address(WatchedUnlock), &original_unlock, libuv_code},
                    {"pthread_create", address(WatchedCreate), &original_create},
                    {"napi_queue_async_work", address(WatchedQueueAsyncWork), &original_queue_async_work},
                    {"uv_queue_work", address(WatchedQueueWork), &original_queue_work}});
}

}  // namespace profiler
