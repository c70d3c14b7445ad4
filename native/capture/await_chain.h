#ifndef PROFILER_CAPTURE_AWAIT_CHAIN_H_
#define PROFILER_CAPTURE_AWAIT_CHAIN_H_

#include <array>

#include "capture/live_heap.h"
#include "capture/raw_sample.h"

namespace profiler {

// Finds the async functions that await the running microtask, along the links that V8's own async stack
// traces follow (CaptureAsyncStackTrace in isolate.cc). Signal context, once constructed.
class AwaitChain {
 public:
  // The promises followed for one sample. A longer chain is marked as cut.
  static constexpr size_t kMaxLinks = 2048;

  AwaitChain(const Layout& layout, LiveHeap& heap);

  // Call only while microtasks run.
  void Begin();
  // Call just before a microtask's handler runs. Gives the `await` that it will resume, if it will.
  bool BeginAtResumption(RawFrame* frame);
  // Gives the callers one by one, innermost first.
  bool Next(RawFrame* frame);

 private:
  bool IsMicrotask(Address object);
  Address CurrentMicrotask();
  Address BuiltinContext(Address handler);
  Address GeneratorOf(Address context);
  RawFrame SuspendedFrame(Address generator);
  Address PromiseOf(Address generator);
  Address PromiseIn(Address promise_or_capability);
  Address CombinedPromise(Address context);

  const V8Layout& v8_;
  LiveHeap& heap_;
  // V8 does not say which root holds the current microtask. It is the only one that ever holds any.
  std::array<Address, 256> candidate_roots_{};
  Address microtask_root_ = 0;
  Address promise_ = 0;
  size_t links_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_AWAIT_CHAIN_H_
