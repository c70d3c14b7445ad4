// The least that sampling by signal can cost: the profiler's own timer and schedule, with an empty handler.
#include <malloc.h>
#include <node_api.h>
#include <uv.h>

#include <algorithm>
#include <vector>

#include "capture/schedule.h"
#include "platform/signal_timer.h"
#include "platform/waits.h"

namespace profiler {
namespace {

constexpr double kRate = 1000;

struct Floor {
  SignalTimer timer;
  Schedule schedule{os::RandomSeed()};
  std::atomic<uint64_t> signals{0};
};

Floor& TheFloor() {
  static auto* const floor = new Floor();
  return *floor;
}

napi_value Start(napi_env env, napi_callback_info /*info*/) {
  const auto on_tick = [](void* target, const Tick&) {
    auto* floor = static_cast<Floor*>(target);
    floor->signals++;
    floor->schedule.PassUntil(os::Now());
    return floor->schedule.next();
  };
  Floor& floor = TheFloor();
  uv_loop_s* loop = nullptr;
  napi_get_uv_event_loop(env, &loop);
  // Not as it loads, since the other profilers' runs load it too.
  static const std::string wrapping_failure = WrapWaits();
  const std::string failure =
      wrapping_failure.empty() ? floor.timer.Open(on_tick, &floor, uv_backend_fd(loop)) : wrapping_failure;
  if (!failure.empty()) {
    napi_throw_error(env, nullptr, failure.c_str());
    return nullptr;
  }
  floor.schedule.Restart(os::Now(), kRate);
  floor.timer.Resume(floor.schedule.next());
  return nullptr;
}

napi_value Stop(napi_env /*env*/, napi_callback_info /*info*/) {
  TheFloor().timer.Close();
  return nullptr;
}

// A handler cannot time the interrupt, the delivery and the return around it. A loop that only reads the
// clock can: each signal shows as a gap. Gives the median gap in microseconds.
napi_value SignalCost(napi_env env, napi_callback_info /*info*/) {
  constexpr size_t kSignals = 500;
  const Floor& floor = TheFloor();
  std::vector<Nanos> gaps;
  gaps.reserve(kSignals);
  uint64_t seen = floor.signals;
  for (Nanos earlier = os::Now(), last = earlier; gaps.size() < kSignals;) {
    const uint64_t signals = floor.signals;
    const Nanos now = os::Now();
    if (signals == seen + 1) gaps.push_back(now - earlier);
    seen = signals;
    earlier = last;
    last = now;
  }
  std::nth_element(gaps.begin(), gaps.begin() + kSignals / 2, gaps.end());
  napi_value result = nullptr;
  napi_create_double(env, static_cast<double>(gaps[kSignals / 2]) / kMicrosecond, &result);
  return result;
}

// Every profiler here keeps its tables there, and resident size swings with V8's heap by more than they add.
napi_value MallocInUse(napi_env env, napi_callback_info /*info*/) {
  const struct mallinfo2 info = mallinfo2();
  napi_value result = nullptr;
  napi_create_double(env, static_cast<double>(info.uordblks + info.hblkhd), &result);
  return result;
}

}  // namespace
}  // namespace profiler

NAPI_MODULE_INIT() {
  const auto method = [](const char* name, napi_callback callback) {
    return napi_property_descriptor{name,    nullptr, callback,     nullptr,
                                    nullptr, nullptr, napi_default, nullptr};
  };
  const std::vector<napi_property_descriptor> methods = {
      method("start", profiler::Start), method("stop", profiler::Stop),
      method("signalCost", profiler::SignalCost), method("mallocInUse", profiler::MallocInUse)};
  napi_define_properties(env, exports, methods.size(), methods.data());
  return exports;
}
