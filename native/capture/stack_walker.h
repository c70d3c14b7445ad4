#ifndef PROFILER_CAPTURE_STACK_WALKER_H_
#define PROFILER_CAPTURE_STACK_WALKER_H_

#include "capture/await_chain.h"
#include "capture/live_heap.h"
#include "capture/loader_frames.h"
#include "capture/raw_sample.h"
#include "capture/sample_ring.h"

namespace profiler {

// The registers from which the walker takes V8's frames alone. It must be inlined for the frame to stay
// valid.
[[gnu::always_inline]] inline cpu::Registers RegistersHere() {
  cpu::Registers registers;
  registers.sp = registers.fp = AddressOf(__builtin_frame_address(0));
  return registers;
}

// Copies the sampled thread's stack into the ring. Everything but the constructor is safe in signal context.
//
// It reads stack words only between the interrupted sp and the top of the stack, and reads the heap only
// through LiveHeap. So nothing that the stack or the heap holds can make it fault.
class StackWalker {
 public:
  explicit StackWalker(const Layout& layout);

  bool is_allocated() const { return memory_.data() != nullptr; }

  // With a pc of 0, takes only V8's frames. Returns false if the ring has no room.
  bool Capture(const cpu::Registers& registers, RawSample sample, SampleRing& ring);
  // Takes the `await` that the current microtask is about to resume, and its awaiting callers. Returns false
  // if there is none, or no room.
  bool CaptureResumption(RawSample sample, SampleRing& ring);

  // For native code that JavaScript has called. Returns a hash of the positions on the stack, which is never
  // 0. It holds until addresses are forgotten.
  uint64_t Identify(const cpu::Registers& registers);
  // Takes the stack that was just identified. Returns false if the ring has no room.
  bool CaptureIdentified(RawSample sample, SampleRing& ring);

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

  struct KnownReturn {
    Address pc = 0;
    bool is_interpreter = false;
  };

  bool IsFrame(Address fp, Address above) const;
  Address Slot(Address fp, int offset) const;
  Address ReturnAddress(Address fp) const;
  Cursor CallerOf(Address fp) const;
  Cursor NearestV8Frame(Address exit_fp, Cursor fast_call, Address above) const;
  Cursor CallerOfEntry(Address fp) const;
  RawFrame ReadFrame(Cursor cursor) const;

  Cursor ReadLeaf(const cpu::Registers& registers, RawLeaf* leaf);
  bool ReadNativeFrames(Address fp, Address limit, RawLeaf* leaf);
  void GuessNativeFrames(Address exit_fp, RawLeaf* leaf) const;
  void ReadTop(const cpu::Registers& registers, RawLeaf* leaf);
  bool ReadPattern(Address regexp, RawLeaf* leaf);
  void ReadMatch(const cpu::Registers& registers, RawLeaf* leaf);

  Cursor RecordedFrame() const;
  bool WalkFrom(Cursor cursor, size_t max_links = AwaitChain::kMaxLinks);
  Cursor WalkFunctions(Cursor cursor);
  bool IsInterpreted(const RawFrame& frame);
  bool MayRunOwnInterpreter(const RawFrame& frame);
  size_t CountSharedFrames();
  void Append(const RawFrame& frame, Address origin = 0);
  void JoinEnds();
  // Depth 0 is the outermost frame.
  const RawFrame& FrameAt(size_t depth) const { return frames_[count_ - 1 - depth]; }
  KnownCode& KnownCodeAt(Address pc);
  void Prefetch(const RawFrame& frame);
  RawFrame WithSharedFunction(RawFrame frame);
  RawArguments ArgumentsAt(size_t depth);
  RawModules ReadModules();
  bool Push(RawSample& sample, RawLeaf& leaf, SampleRing& ring);

  const Layout& layout_;
  LiveHeap heap_;
  AwaitChain await_chain_;
  LoaderFrames loader_frames_;
  os::LazyMemory memory_;
  // Both stacks are innermost first. `previous_` is the last one that was put in the ring.
  RawFrame* frames_;
  RawFrame* previous_;
  // Where each of `frames_` has its arguments: its fp, or the generator of an awaiting caller. Otherwise 0.
  Address* origins_;
  size_t count_ = 0;
  size_t previous_count_ = 0;
  Address sp_ = 0;
  // Whether the walk reached the outermost entry from C++. If so, its frames were real, and the objects in
  // them are alive.
  bool is_walk_complete_ = false;
  // The same, of the walk that gave `previous_`.
  bool was_walk_complete_ = false;
  bool is_in_microtask_ = false;
  std::array<KnownCode, 2048> known_code_{};
  std::array<KnownReturn, 1024> known_returns_{};
  std::array<uint64_t, 1024> hashes_without_modules_{};
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_STACK_WALKER_H_
