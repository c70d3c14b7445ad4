#ifndef PROFILER_CAPTURE_STACK_WALKER_H_
#define PROFILER_CAPTURE_STACK_WALKER_H_

#include "capture/await_chain.h"
#include "capture/live_heap.h"
#include "capture/raw_sample.h"
#include "capture/sample_ring.h"

namespace profiler {

// Copies the sampled thread's stack into the ring. Signal context, once constructed.
//
// Stack words are read only between the interrupted sp and the top of the stack, and the heap only through
// LiveHeap, so no content of either can make it fault.
class StackWalker {
 public:
  explicit StackWalker(const Layout& layout);

  bool is_allocated() const { return memory_.data() != nullptr; }

  // With a pc of 0, takes only V8's frames. Returns false if the ring has no room.
  bool Capture(const cpu::Registers& registers, RawSample sample, SampleRing& ring);
  // Takes the `await` that the current microtask is about to resume, and its awaiting callers. Returns false
  // if there is none, or no room.
  bool CaptureResumption(RawSample sample, SampleRing& ring);

  // Call when objects other than young ones may have moved.
  void ForgetAddresses();
  // Call before a scavenge, which may unmap pages that held young objects.
  void ForgetPages() { heap_.ForgetPages(); }

 private:
  // A frame, and the instruction at which its code stands.
  struct Cursor {
    Address fp = 0;
    Address pc = 0;
  };

  struct KnownCode {
    Address pc = 0;
    Address function = 0;
  };

  bool IsFrame(Address fp, Address above) const;
  Address Slot(Address fp, int offset) const;
  Address ReturnAddress(Address fp) const;
  Cursor CallerOf(Address fp) const;
  Cursor NearestV8Frame(Address exit_fp, Cursor fast_call, Address above) const;
  Cursor CallerOfEntry(Address fp) const;
  RawFrame ReadFrame(Cursor cursor) const;

  Cursor ReadLeaf(const cpu::Registers& registers, RawLeaf* leaf);
  void ReadNativeFrames(Address fp, Address limit, RawLeaf* leaf);
  void ReadTop(const cpu::Registers& registers, RawLeaf* leaf);
  bool ReadPattern(Address regexp, RawLeaf* leaf);

  bool WalkFrom(Cursor cursor);
  void Append(const RawFrame& frame);
  void JoinEnds();
  KnownCode& KnownCodeAt(Address pc);
  void Prefetch(const RawFrame& frame);
  RawFrame WithSharedFunction(RawFrame frame);
  bool Push(RawSample sample, const RawLeaf& leaf, SampleRing& ring);

  const Layout& layout_;
  LiveHeap heap_;
  AwaitChain await_chain_;
  os::LazyMemory memory_;
  // Both innermost first. `previous_` is the stack that the reader of the ring has.
  RawFrame* frames_;
  RawFrame* previous_;
  size_t count_ = 0;
  size_t previous_count_ = 0;
  Address sp_ = 0;
  // Whether the walk reached the outermost entry from C++, which vouches for the words on the way.
  bool is_walk_complete_ = false;
  std::array<KnownCode, 2048> known_code_{};
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_STACK_WALKER_H_
