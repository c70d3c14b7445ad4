// What differs between processors in V8's frames and code.
#ifndef PROFILER_LAYOUT_V8_CPU_H_
#define PROFILER_LAYOUT_V8_CPU_H_

#include <cstddef>

namespace profiler {

struct CpuLayout {
  // From an entry frame's fp to two saved words: the isolate's last exit frame, and the frame of a fast call.
  // The pc of the fast call is one word below its frame.
  int entry_frame_exit_fp;
  int entry_frame_fast_call_fp;
  // From the fp of compiled regular expression code to two of its arguments.
  int regexp_frame_isolate;
  int regexp_frame_expression;
  // From the same fp to the addresses at which its input starts and ends. 0 where they are not read.
  int regexp_frame_input_start;
  int regexp_frame_input_end;

  size_t code_alignment;
  size_t deopt_exit_size;
  // If false, fp is set in the prologue that all baseline code shares.
  bool baseline_code_sets_fp;
};

constexpr CpuLayout X64Layout() {
  CpuLayout layout{};
  // Below the frame type and the context lie the five registers that the System V ABI makes a callee save.
  layout.entry_frame_exit_fp = -64;
  layout.entry_frame_fast_call_fp = -72;
  // These are the eighth and ninth arguments, and so the second and third on the stack.
  layout.regexp_frame_isolate = 24;
  layout.regexp_frame_expression = 32;
  // These are the third and fourth arguments, which are stored below the frame type.
  layout.regexp_frame_input_start = -32;
  layout.regexp_frame_input_end = -40;
  layout.code_alignment = 64;
  layout.deopt_exit_size = 4;
  layout.baseline_code_sets_fp = false;
  return layout;
}

constexpr CpuLayout Arm64Layout() {
  CpuLayout layout{};
  // The registers that a callee saves lie above fp. Below fp lie the frame type, a zero, the exit frame, a
  // marker and the fast call's frame.
  layout.entry_frame_exit_fp = -24;
  layout.entry_frame_fast_call_fp = -40;
  // The eighth argument is stored below the frame type and its padding. The ninth came on the stack, and ten
  // saved registers lie between it and the return address.
  layout.regexp_frame_isolate = -24;
  layout.regexp_frame_expression = 96;
  layout.code_alignment = 32;
  layout.deopt_exit_size = 4;
  layout.baseline_code_sets_fp = true;
  return layout;
}

#if defined(__x86_64__)
constexpr CpuLayout kCpuLayout = X64Layout();
#elif defined(__aarch64__)
constexpr CpuLayout kCpuLayout = Arm64Layout();
#endif

}  // namespace profiler

#endif  // PROFILER_LAYOUT_V8_CPU_H_
