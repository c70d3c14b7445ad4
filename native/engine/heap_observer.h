#ifndef PROFILER_ENGINE_HEAP_OBSERVER_H_
#define PROFILER_ENGINE_HEAP_OBSERVER_H_

#include <v8.h>

#include <functional>
#include <utility>

#include "layout/v8_layout.h"

namespace profiler {

struct HiddenSampler;

// Has V8 report allocations on this thread's heap, at random bytes.
//
// V8 has no public way to add an observer of allocations. So this starts V8's own heap sampler, and replaces
// the methods of that sampler's observer. It then takes the sampler out of the one place that an isolate has
// for it, which leaves that place to `--heap-prof`, the inspector and other profilers.
class HeapObserver {
 public:
  // `object` is the address of the memory, which holds no object yet.
  using Listener = std::function<void(Address object, size_t size)>;

  HeapObserver(v8::Isolate* isolate, const V8Layout& v8, Listener listener)
      : isolate_(isolate), v8_(v8), listener_(std::move(listener)) {}
  HeapObserver(const HeapObserver&) = delete;
  HeapObserver& operator=(const HeapObserver&) = delete;

  // Starts reporting, or changes the mean gap in bytes. Returns false if V8's sampler is not as expected.
  bool Start(uint64_t gap);
  // Call this before the isolate ends.
  void Stop();
  // Makes one ordinary full collection, for which V8 has no public call of its own. Needs `Start`.
  void CollectGarbage();

 private:
  HiddenSampler* Install(uint64_t gap);
  Address& SamplerSlot() const;

  v8::Isolate* const isolate_;
  const V8Layout& v8_;
  const Listener listener_;
  HiddenSampler* sampler_ = nullptr;
};

}  // namespace profiler

#endif  // PROFILER_ENGINE_HEAP_OBSERVER_H_
