#include "engine/signal_ending.h"

// Node 20 defines this again, without a check.
#undef NAPI_VERSION
#include <node.h>

#include <mutex>
#include <set>
#include <utility>

#include "platform/condition.h"
#include "platform/signal_delay.h"

namespace profiler::signal_ending {
namespace {

// A thread in a blocking call, such as `execSync`, cannot answer. The process does not wait for it.
constexpr Nanos kLongestWaitForAnswer = 2 * kSecond;
// The work has limits of its own, which come to less than this.
constexpr Nanos kLongestWaitForWork = 20 * kSecond;

struct JoinedThreads {
  std::mutex lock;
  os::Condition progress;
  // Those that have not begun their last work.
  std::set<node::Environment*> waiting;
  int working = 0;
  bool has_signal_come = false;
};

// Never destroyed, as a signal may come during `exit`.
JoinedThreads& Joined() {
  static auto* const threads = new JoinedThreads();
  return *threads;
}

thread_local node::Environment* joined_environment = nullptr;
thread_local std::function<void()>* own_last_work = nullptr;

void DoLastWork(void*) {
  if (joined_environment == nullptr) return;
  JoinedThreads& threads = Joined();
  std::unique_lock guard(threads.lock);
  threads.waiting.erase(joined_environment);
  threads.working++;
  guard.unlock();
  (*own_last_work)();
  guard.lock();
  threads.working--;
  threads.progress.NotifyAll();
  guard.unlock();
  signal_delay::AwaitDeath();
}

// Node runs the callback whether the thread is in JavaScript or idle.
void InterruptAll() {
  const std::lock_guard guard(Joined().lock);
  Joined().has_signal_come = true;
  for (node::Environment* environment : Joined().waiting)
    node::RequestInterrupt(environment, DoLastWork, nullptr);
}

void WaitForAll() {
  JoinedThreads& threads = Joined();
  std::unique_lock guard(threads.lock);
  threads.progress.WaitAtMost(guard, kLongestWaitForAnswer, [&] { return threads.waiting.empty(); });
  threads.progress.WaitAtMost(guard, kLongestWaitForWork, [&] { return threads.working == 0; });
}

}  // namespace

void Join(std::function<void()> last_work) {
  if (joined_environment != nullptr) return;
  std::unique_lock guard(Joined().lock);
  // A worker that starts now has missed the interrupt. It must neither run nor be waited for.
  if (Joined().has_signal_come) {
    guard.unlock();
    return signal_delay::AwaitDeath();
  }
  joined_environment = node::GetCurrentEnvironment(v8::Isolate::GetCurrent()->GetCurrentContext());
  if (joined_environment == nullptr) return;
  own_last_work = new std::function<void()>(std::move(last_work));
  Joined().waiting.insert(joined_environment);
  signal_delay::Install(InterruptAll, WaitForAll);
}

void Leave() {
  if (joined_environment == nullptr) return;
  delete std::exchange(own_last_work, nullptr);
  {
    const std::lock_guard guard(Joined().lock);
    Joined().waiting.erase(std::exchange(joined_environment, nullptr));
    if (Joined().waiting.empty()) signal_delay::Remove();
    Joined().progress.NotifyAll();
  }
  signal_delay::AwaitDeath();
}

}  // namespace profiler::signal_ending
