#include "engine/heap_observer.h"

#include <v8-profiler.h>

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "capture/schedule.h"

namespace profiler::heap_observer {
namespace {

// It lasts as long as the thread, since the observer cannot always be removed.
struct Installed {
  // V8's SamplingHeapProfiler, or 0.
  Address sampler = 0;
  uint64_t gap = 0;
  Random random{0};
  Listener listener = nullptr;
  void* data = nullptr;
};
thread_local Installed installed;

void Step(void*, int, Address object, size_t size) {
  if (installed.listener != nullptr) installed.listener(installed.data, object, size);
}

// This does not draw from V8's generator, which `--random-seed` would make the same in every run.
intptr_t NextStepSize(void*) {
  const double bytes = installed.random.Exponential() * static_cast<double>(installed.gap);
  return static_cast<intptr_t>(std::clamp<double>(bytes, kWordSize, INT_MAX));
}

void DoNothing(void*) {}

// The virtual methods of V8's AllocationObserver. It is a member of the sampler, so its two destructors are
// never called through this table.
struct ObserverMethods {
  void (*destroy)(void*) = DoNothing;
  void (*destroy_and_free)(void*) = DoNothing;
  void (*step)(void*, int, Address, size_t) = Step;
  intptr_t (*next_step_size)(void*) = NextStepSize;
};
constexpr ObserverMethods kObserverMethods;

Address& SamplerSlot(v8::Isolate* isolate, const V8Layout& v8) {
  return *reinterpret_cast<Address*>(AddressOf(isolate->GetHeapProfiler()) + v8.heap_profiler_sampler);
}

bool IsSamplerOf(v8::Isolate* isolate, Address sampler) {
  return sampler % kWordSize == 0 && os::IsReadable(sampler) &&
         os::IsReadable(sampler + heap_sampler_field::kObserverGap) &&
         Load(sampler + heap_sampler_field::kIsolate) == AddressOf(isolate);
}

bool Install(v8::Isolate* isolate, const V8Layout& v8) {
  Address& slot = SamplerSlot(isolate, v8);
  if (slot != 0 && !IsSamplerOf(isolate, slot)) return false;
  const Address others = std::exchange(slot, 0);
  const bool has_started = isolate->GetHeapProfiler()->StartSamplingHeapProfiler(installed.gap, 1);
  if (IsSamplerOf(isolate, slot) && Load(slot + heap_sampler_field::kObserverGap) == installed.gap) {
    installed.sampler = slot;
    *reinterpret_cast<const ObserverMethods**>(slot + heap_sampler_field::kObserver) = &kObserverMethods;
  } else if (has_started) {
    isolate->GetHeapProfiler()->StopSamplingHeapProfiler();
  }
  slot = others;
  return installed.sampler != 0;
}

// Stopping a sampler frees a table of names that all samplers share. So while another one runs, ours stays in
// place, with no listener.
void RemoveIfAlone(v8::Isolate* isolate, const V8Layout& v8) {
  if (installed.sampler == 0 || SamplerSlot(isolate, v8) != 0) return;
  SamplerSlot(isolate, v8) = std::exchange(installed.sampler, 0);
  isolate->GetHeapProfiler()->StopSamplingHeapProfiler();
}

}  // namespace

std::string Start(v8::Isolate* isolate, const V8Layout& v8, uint64_t gap, Listener listener, void* data) {
  // V8 has already drawn the next sample at the old gap. A new observer draws it again.
  if (gap != installed.gap) RemoveIfAlone(isolate, v8);
  installed = {installed.sampler, gap, Random(os::RandomSeed()), listener, data};
  if (installed.sampler != 0 || Install(isolate, v8)) return {};
  return "V8's heap sampler is not where this release expects it";
}

void Stop(v8::Isolate* isolate, const V8Layout& v8) {
  installed.listener = nullptr;
  RemoveIfAlone(isolate, v8);
}

}  // namespace profiler::heap_observer
