#include "engine/heap_observer.h"

#include <v8-profiler.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "capture/schedule.h"

namespace profiler {

// One of V8's samplers that reports to us. Its observer takes this struct for its table of virtual methods.
struct HiddenSampler {
  static HiddenSampler& Of(void* observer) { return **static_cast<HiddenSampler**>(observer); }

  static void Step(void* observer, int, Address object, size_t size) {
    if (const HeapObserver::Listener* listener = Of(observer).listener) (*listener)(object, size);
  }

  // This does not draw from V8's generator, which `--random-seed` would make the same in every run.
  static intptr_t NextStepSize(void* observer) {
    HiddenSampler& self = Of(observer);
    const double bytes = self.random.Exponential() * static_cast<double>(self.gap);
    return static_cast<intptr_t>(std::clamp<double>(bytes, kWordSize, INT_MAX));
  }

  // The methods of V8's AllocationObserver. It is a member of the sampler, so its two destructors are never
  // called through this table.
  void (*destroy)(void*) = [](void*) {};
  void (*destroy_and_free)(void*) = [](void*) {};
  void (*step)(void*, int, Address, size_t) = Step;
  intptr_t (*next_step_size)(void*) = NextStepSize;

  // V8's SamplingHeapProfiler.
  Address address = 0;
  // It never changes, since V8 has always drawn the next sample already.
  uint64_t gap = 0;
  Random random{os::RandomSeed()};
  const HeapObserver::Listener* listener = nullptr;
};

namespace {

// Stopping a sampler frees a table of names that all samplers share. So while another profiler's runs, ours
// wait here with no listener, and are used again.
thread_local std::vector<HiddenSampler*> idle_samplers;

bool IsSamplerOf(v8::Isolate* isolate, Address sampler) {
  return sampler != 0 && sampler % kWordSize == 0 && os::IsReadable(sampler) &&
         os::IsReadable(sampler + heap_sampler_field::kObserverGap) &&
         Load(sampler + heap_sampler_field::kIsolate) == AddressOf(isolate);
}

HiddenSampler* TakeIdleSampler(uint64_t gap) {
  const auto found = std::find_if(idle_samplers.begin(), idle_samplers.end(),
                                  [&](const HiddenSampler* one) { return one->gap == gap; });
  if (found == idle_samplers.end()) return nullptr;
  HiddenSampler* const sampler = *found;
  idle_samplers.erase(found);
  return sampler;
}

}  // namespace

Address& HeapObserver::SamplerSlot() const {
  return *reinterpret_cast<Address*>(AddressOf(isolate_->GetHeapProfiler()) + v8_.heap_profiler_sampler);
}

HiddenSampler* HeapObserver::Install(uint64_t gap) {
  Address& slot = SamplerSlot();
  if (slot != 0 && !IsSamplerOf(isolate_, slot)) return nullptr;
  const Address others = std::exchange(slot, 0);
  const bool has_started =
      isolate_->GetHeapProfiler()->StartSamplingHeapProfiler(gap, 1, v8::HeapProfiler::kSamplingForceGC);
  HiddenSampler* sampler = nullptr;
  if (IsSamplerOf(isolate_, slot) && Load(slot + heap_sampler_field::kObserverGap) == gap) {
    sampler = new HiddenSampler();
    sampler->address = slot;
    sampler->gap = gap;
    *reinterpret_cast<HiddenSampler**>(slot + heap_sampler_field::kObserver) = sampler;
  } else if (has_started) {
    isolate_->GetHeapProfiler()->StopSamplingHeapProfiler();
  }
  slot = others;
  return sampler;
}

bool HeapObserver::Start(uint64_t gap) {
  Stop();
  sampler_ = TakeIdleSampler(gap);
  if (sampler_ == nullptr) sampler_ = Install(gap);
  if (sampler_ != nullptr) sampler_->listener = &listener_;
  return sampler_ != nullptr;
}

// V8 collects before it reads a sampler that was started with `kSamplingForceGC`.
void HeapObserver::CollectGarbage() {
  if (sampler_ == nullptr) return;
  const v8::HandleScope handles(isolate_);
  const Address others = std::exchange(SamplerSlot(), sampler_->address);
  delete isolate_->GetHeapProfiler()->GetAllocationProfile();
  SamplerSlot() = others;
}

void HeapObserver::Stop() {
  if (sampler_ == nullptr) return;
  sampler_->listener = nullptr;
  idle_samplers.push_back(std::exchange(sampler_, nullptr));
  if (SamplerSlot() != 0) return;
  for (const HiddenSampler* sampler : std::exchange(idle_samplers, {})) {
    SamplerSlot() = sampler->address;
    isolate_->GetHeapProfiler()->StopSamplingHeapProfiler();
    delete sampler;
  }
}

}  // namespace profiler
