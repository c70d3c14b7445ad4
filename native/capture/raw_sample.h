// What the sampled thread puts in the ring. Its addresses hold until the next full collection, since none of
// them is of an object that a scavenge moves.
#ifndef PROFILER_CAPTURE_RAW_SAMPLE_H_
#define PROFILER_CAPTURE_RAW_SAMPLE_H_

#include <array>
#include <cstdint>

#include "platform/cpu.h"
#include "platform/os.h"

namespace profiler {

// Past this many machine frames a stack keeps both ends. V8's default stack holds about 21,000.
constexpr size_t kMaxFrames = 32768;

struct RawFrame {
  // Values of `pc` that are not addresses.
  static constexpr Address kAwaiting = 1;
  static constexpr Address kOmitted = 2;
  static constexpr Address kUnreadable = 3;
  static constexpr Address kUnknownPc = 4;
  // Values of `function` that are neither objects nor frame types.
  static constexpr Address kNoFunction = 0;
  static constexpr Address kHalfBuilt = ~Address{1};

  // A return address, except in `RawSample::top`.
  Address pc = 0;
  // A SharedFunctionInfo, or the marker of a frame that is not a function's.
  Address function = kNoFunction;
  // The interpreter's two slots, whatever they hold. A WebAssembly frame has its instance in the first.
  Address bytecode_array = 0;
  Address bytecode_offset = 0;

  bool operator==(const RawFrame& other) const {
    return pc == other.pc && function == other.function && bytecode_array == other.bytecode_array &&
           bytecode_offset == other.bytecode_offset;
  }
};

// The sampling instants that one record accounts for.
struct Instants {
  // These saw the record's stack.
  uint64_t user = 0;
  uint64_t kernel = 0;
  uint64_t blocked = 0;
  uint64_t waiting_for_cpu = 0;
  // These have no stack.
  uint64_t idle = 0;
  uint64_t own = 0;
  uint64_t missed = 0;
  uint64_t dropped = 0;

  uint64_t busy() const { return user + kernel + blocked + waiting_for_cpu; }
};

enum class Activity : uint8_t { kRunning, kCompiling, kIncrementalGc, kMinorGc, kMajorGc };

// The stack as one walk saw it, apart from the frames of callers.
struct RawLeaf {
  static constexpr size_t kWordCount = 12;
  static constexpr size_t kPatternLength = 80;

  // The interrupted instruction, or 0 in a collection.
  Address pc = 0;
  // Return addresses in the outermost native functions of those running, outermost first; or zeros.
  std::array<Address, 4> native_entries{};

  // The frame at the interrupted fp, if V8 had left no note of where its frames begin. It may belong to the
  // code at `pc` or to its caller, whose return address is then among the words and links.
  bool has_top = false;
  RawFrame top;
  std::array<Address, kWordCount> words{};
  std::array<Address, cpu::kLinkRegisterCount> links{};
  Address live_bytecode_offset = 0;

  // The start of a regular expression that may be running.
  uint8_t pattern_length = 0;
  bool is_pattern_cut = false;
  std::array<char16_t, kPatternLength> pattern{};
};

struct RawSample {
  Nanos time = 0;
  Nanos span = 0;
  // Of the timer, which runs as fast as the fastest recording wants.
  double rate = 0;
  Instants instants;
  uint32_t context = 0;
  // In the thread's LabelTable.
  uint32_t labels = 0;
  // How often the event loop has begun to poll.
  uint64_t loop_turn = 0;
  Activity activity = Activity::kRunning;
  // If not 0, the record has no instants, and its stack is that of the `await` with this number.
  uint64_t await_number = 0;

  // With a stack, a RawLeaf follows in the ring, then `new_frames` frames from the root end. They replace
  // all but the first `shared_frames` of the stack before. Busy instants with none saw that stack again.
  bool has_stack = false;
  uint32_t shared_frames = 0;
  uint32_t new_frames = 0;
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_RAW_SAMPLE_H_
