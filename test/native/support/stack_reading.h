#ifndef PROFILER_TEST_STACK_READING_H_
#define PROFILER_TEST_STACK_READING_H_

#include "capture/stack_walker.h"
#include "resolve/stack_resolver.h"
#include "support/fuzz.h"
#include "support/stream_reader.h"

namespace profiler::test {

// The whole way from a stack to a stream, on one thread.
class StackReading {
 public:
  StackReading(const Layout& layout, bool keep_sources)
      : walker_(layout), heap_(layout.v8), resolver_(layout, heap_, scavenge_lock_, stream_, keep_sources) {}

  // Returns how many frames were not shared with the stack before.
  size_t Capture(const cpu::Registers& registers) {
    Require(walker_.Capture(registers, {}, ring_));
    RawSample sample;
    ring_.Take(&sample, sizeof sample);
    Require(sample.shared_frames <= stack_.frames.size());
    stack_.frames.resize(size_t{sample.shared_frames} + sample.new_frames);
    const size_t frame_bytes = sample.new_frames * sizeof(RawFrame);
    Require(ring_.used() == frame_bytes + sizeof stack_.leaf && stack_.frames.size() <= kMaxFrames);
    ring_.Take(stack_.frames.data() + sample.shared_frames, frame_bytes);
    ring_.Take(&stack_.leaf, sizeof stack_.leaf);
    resolver_.KeepFrames(sample.shared_frames);
    return sample.new_frames;
  }

  ResolvedStack Resolve(Activity activity) {
    heap_.ForgetPages();
    const ResolvedStack result = resolver_.Resolve(stack_, activity);
    reader_.ReadPayloads(stream_.TakePayloads());
    return result;
  }

  void ForgetAddresses() {
    walker_.ForgetAddresses();
    resolver_.ForgetAddresses();
    heap_.ForgetMaps();
  }

  const StreamReader& reader() const { return reader_; }

 private:
  SampleRing ring_{2 * kMaxFrames * sizeof(RawFrame)};
  StackWalker walker_;
  RawStack stack_;
  HeapReader heap_;
  std::mutex scavenge_lock_;
  StreamBuilder stream_;
  StackResolver resolver_;
  StreamReader reader_;
};

}  // namespace profiler::test

#endif  // PROFILER_TEST_STACK_READING_H_
