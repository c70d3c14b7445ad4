#include "standby/standby.h"

#include <unistd.h>

#include <cstdlib>

#include "standby/listener.h"

namespace profiler::standby {
namespace {

constexpr Nanos kLongestWaitAtExit = 250 * kMillisecond;

struct Standby {
  // Used to detect a forked child. The child has a copy of this memory, perhaps with its locks held, but has
  // none of the threads.
  const pid_t process = getpid();
  ThreadRegistry threads;
  std::mutex start_lock;
  std::unique_ptr<Listener> listener;
};

// Never destroyed, as threads use it while the process exits. Null in a forked child.
Standby* OfThisProcess() {
  static auto* const standby = new Standby;
  return standby->process == getpid() ? standby : nullptr;
}

void CloseAtExit() {
  if (const Standby* standby = OfThisProcess()) standby->listener->Close(kLongestWaitAtExit);
}

std::string Listen(Standby& standby) {
  const std::lock_guard guard(standby.start_lock);
  if (standby.listener) return {};
  auto listener = std::make_unique<Listener>(standby.threads, Limits{});
  std::string failure = listener->Start();
  if (!failure.empty()) return failure;
  standby.listener = std::move(listener);
  // A failure is ignored, as a capture then only lacks its last moments.
  static_cast<void>(std::atexit(CloseAtExit));
  return {};
}

}  // namespace

std::string Join(std::shared_ptr<RemoteSampler> sampler, std::string description, bool may_keep_sources) {
  Standby* standby = OfThisProcess();
  if (standby == nullptr) return "this process was forked from one that stands by";
  std::string failure = Listen(*standby);
  if (failure.empty()) standby->threads.Join(std::move(sampler), std::move(description), may_keep_sources);
  return failure;
}

void Leave(const RemoteSampler* sampler) {
  if (Standby* standby = OfThisProcess()) standby->threads.Leave(sampler);
}

}  // namespace profiler::standby
