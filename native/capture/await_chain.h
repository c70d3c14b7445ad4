#ifndef PROFILER_CAPTURE_AWAIT_CHAIN_H_
#define PROFILER_CAPTURE_AWAIT_CHAIN_H_

#include <array>

#include "capture/live_heap.h"
#include "capture/raw_sample.h"

namespace profiler {

// Finds the async functions that await the running microtask. It follows the same links as V8's async stack
// traces (CaptureAsyncStackTrace in isolate.cc). Everything but the constructor is safe in signal context.
class AwaitChain {
 public:
  // The most promises that are followed for one sample. A longer chain ends in a frame that marks the rest as
  // omitted.
  static constexpr size_t kMaxLinks = 2048;

  AwaitChain(const Layout& layout, LiveHeap& heap);

  // Starts a walk from the running microtask. Call it only while microtasks run.
  void Begin(size_t max_links = kMaxLinks);
  // Starts a walk just before a microtask's handler runs, and gives the `await` that the handler will resume.
  // Returns false if it resumes none.
  bool BeginAtResumption(RawFrame* frame);
  // Gives the callers one by one, innermost first.
  bool Next(RawFrame* frame);
  // The suspended call of the last frame that was given.
  Address generator() const { return generator_; }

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
  // V8 does not export which root holds the current microtask. No other root ever holds a microtask, so the
  // first candidate that does is the right one.
  std::array<Address, 256> candidate_roots_{};
  Address microtask_root_ = 0;
  Address promise_ = 0;
  Address generator_ = 0;
  size_t links_left_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_AWAIT_CHAIN_H_
