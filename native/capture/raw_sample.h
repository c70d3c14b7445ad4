// The records that the sampled thread puts in the ring. A scavenge moves none of the objects that they point
// to, so their addresses are valid until the next full collection.
#ifndef PROFILER_CAPTURE_RAW_SAMPLE_H_
#define PROFILER_CAPTURE_RAW_SAMPLE_H_

#include <array>
#include <cstdint>

#include "base/tags.h"
#include "layout/tagging.h"
#include "platform/cpu.h"
#include "platform/os.h"

namespace profiler {

// A stack with more machine frames than this keeps only its two ends. V8's default stack holds about 21,000.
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
  // The two slots in which an interpreted frame keeps its position. They are copied from other frames too,
  // whatever they hold. For a WebAssembly frame, the first holds its instance.
  Address bytecode_array = 0;
  Address bytecode_offset = 0;

  // True of every interpreted frame, and by chance of some others.
  bool LooksInterpreted() const { return IsSmi(bytecode_offset) && IsHeapObject(bytecode_array); }

  bool operator==(const RawFrame& other) const {
    return pc == other.pc && function == other.function && bytecode_array == other.bytecode_array &&
           bytecode_offset == other.bytecode_offset;
  }
};

// How many sampling instants one record accounts for, by what the thread was doing.
struct Instants {
  // These instants had the record's stack.
  uint64_t user = 0;
  uint64_t kernel = 0;
  uint64_t blocked = 0;
  uint64_t waiting_for_cpu = 0;
  // In a system call, and it is not known whether on a CPU.
  uint64_t in_call = 0;
  // These instants have no stack.
  uint64_t idle = 0;
  uint64_t own = 0;
  uint64_t missed = 0;
  uint64_t dropped = 0;

  uint64_t busy() const { return user + kernel + blocked + waiting_for_cpu + in_call; }

  Instants& operator+=(const Instants& other) {
    for (const auto member :
         {&Instants::user, &Instants::kernel, &Instants::blocked, &Instants::waiting_for_cpu,
          &Instants::in_call, &Instants::idle, &Instants::own, &Instants::missed, &Instants::dropped})
      this->*member += other.*member;
    return *this;
  }
};

enum class Activity : uint8_t { kRunning, kCompiling, kIncrementalGc, kMinorGc, kMajorGc };

// The values of `this` and of the first two arguments of a call.
using RawArguments = std::array<Address, 3>;

enum class ModuleWork : uint8_t {
  // On the module that the frames above asked for, with `require` or `import()`.
  kCalledFor,
  // On a module that a static import may have asked for.
  kImported,
  // On an import, whose module is not known yet.
  kRequest,
};

// What a frame of Node's module loader is working on.
struct RawModule {
  // The address of a 16-bit length and that many UTF-16 units, or 0 for no module. They are the module's URL
  // or path. For a request they are the importer's URL, a zero and the specifier.
  Address name = 0;
  // How many frames lie above the loader's.
  uint32_t depth = 0;
  ModuleWork work = ModuleWork::kCalledFor;

  bool operator==(const RawModule& other) const {
    return name == other.name && depth == other.depth && work == other.work;
  }
};
using RawModules = std::array<RawModule, 4>;

// How far a regular expression has come in its input.
struct RawMatch {
  // Tells this input from others. It is 0 if no match was seen.
  uint64_t input = 0;
  // Counted in bytes, or in characters for an interpreted match.
  uint32_t input_length = 0;
  // V8 interprets only the first match of each expression. The members below are for compiled code.
  bool is_first_match = false;
  // Positions are in bytes, and count back from the end of the input.
  int32_t position = 0;
  // The newest positions on the backtrack stack, to which the match may go back.
  uint8_t choice_count = 0;
  std::array<int32_t, 48> choices{};
};

// The innermost part of a stack: all that one walk saw, apart from the frames of callers.
struct RawLeaf {
  static constexpr size_t kWordCount = 12;
  static constexpr size_t kPatternLength = 80;

  // The interrupted instruction, or 0 in a collection.
  Address pc = 0;
  // Return addresses in the outermost native functions of those running, outermost first; or zeros.
  std::array<Address, 16> native_entries{};
  // Whether they were found by a search of the stack, below code that keeps no frame pointer. A stale word
  // can mislead that search, so they then name no frame.
  bool are_entries_guessed = false;

  // The frame at the interrupted fp. It is set only if V8 had not recorded where its frames begin. The frame
  // may belong to the code at `pc`, or to that code's caller. In the second case the return address is among
  // `words`, which come from the top of the stack, or among `links`, which come from registers.
  bool has_top = false;
  RawFrame top;
  std::array<Address, kWordCount> words{};
  std::array<Address, cpu::kLinkRegisterCount> links{};
  Address live_bytecode_offset = 0;
  // In a builtin, the map of whatever is in the register for an inline cache's receiver. No scavenge moves a
  // map.
  Address receiver_map = 0;

  // The first characters of a regular expression that may be running.
  uint8_t pattern_length = 0;
  bool is_pattern_cut = false;
  std::array<char16_t, kPatternLength> pattern{};
  RawMatch match;

  RawModules modules{};
};

// One sampled allocation.
struct RawAllocation {
  // Counts the samples of one thread, from 1.
  uint64_t number = 0;
  uint64_t size = 0;
  // The mean bytes between samples when it was taken, which is that of the recording with the smallest.
  uint64_t gap = 0;
  bool is_off_heap = false;
  // Whether generated code asked for bare memory, to fill in by itself. Such a call may lack a position.
  bool is_inline = false;
  // Whether optimized code may still reserve one block for objects from several sites.
  bool may_be_folded = false;
};

struct RawSample {
  Nanos time = 0;
  Nanos span = 0;
  // The timer's rate, which is that of the fastest recording.
  double rate = 0;
  Instants instants;
  uint32_t context = 0;
  Tags tags;
  // How often the event loop has begun to poll.
  uint64_t loop_turn = 0;
  Activity activity = Activity::kRunning;
  // Whether the thread was in a wrapped wait. If not, `span` is how late the signal was.
  bool is_in_wait = false;
  // If not 0, the record has no instants, and its stack is that of the `await` with this number.
  uint64_t await_number = 0;
  // If its number is not 0, the record has no instants, and its stack is that of this allocation.
  RawAllocation allocation;
  // If not 0, the record has no instants, and its stack is that of the PoolOrigin at this address.
  Address pool_origin = 0;
  // Set only with `pool_origin`.
  bool is_in_microtask = false;

  // With a stack, `new_frames` frames follow in the ring, outermost first, and then a RawLeaf. The stack is
  // the first `shared_frames` frames of the stack before, followed by the new ones. If a record has busy
  // instants and no stack, those instants had the stack before.
  bool has_stack = false;
  uint32_t shared_frames = 0;
  uint32_t new_frames = 0;
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_RAW_SAMPLE_H_
