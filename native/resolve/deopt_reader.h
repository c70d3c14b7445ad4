#ifndef PROFILER_RESOLVE_DEOPT_READER_H_
#define PROFILER_RESOLVE_DEOPT_READER_H_

#include <vector>

#include "resolve/code_finder.h"

namespace profiler {

struct RebuiltFrame {
  Address function;
  int32_t script_offset;
};

// Reads the data that optimized code keeps for deoptimizing. That data must be right for the program to run,
// so it is more reliable than the position tables. TurboFan's tables misplace a few calls, and Maglev's give
// everything in a peeled loop the position of the loop.
class DeoptReader {
 public:
  DeoptReader(const V8Layout& v8, HeapReader& heap, CodeFinder& finder)
      : v8_(v8), heap_(heap), finder_(finder) {}

  // Returns the frames at a call, outermost first. Returns none for a call that cannot deoptimize, such as an
  // allocation.
  std::vector<RebuiltFrame> FramesAtCall(CompiledCode& code, int32_t return_offset);

  // Corrects the positions at which Maglev code made the calls that it inlined.
  void RepairInlinedCalls(CompiledCode& code);

  // Completes the position table of optimized code, if this instruction may be in a slow path that it lacks.
  void PlaceSlowPaths(CompiledCode& code, int32_t code_offset, bool is_call);

  // What the branches of Maglev code tell where its position table does not. Null for code from another
  // compiler.
  const MaglevPositions* InferredPositions(CompiledCode& code);

  // The calls that can deoptimize.
  const std::vector<DeoptCall>& Calls(CompiledCode& code);
  // One exit for each deoptimization point, in the order of the points.
  const PositionTable& Exits(CompiledCode& code);
  int32_t FirstExit(const CompiledCode& code);
  // `index` is one of the counts in `deopt_index`.
  int32_t Count(const CompiledCode& code, int index);

 private:
  std::vector<Safepoint> MaglevSafepoints(const CompiledCode& code);
  int32_t PointField(const CompiledCode& code, int32_t point, int member);
  std::vector<RebuiltFrame> FramesAtPoint(const CompiledCode& code, int32_t point);

  const V8Layout& v8_;
  HeapReader& heap_;
  CodeFinder& finder_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_DEOPT_READER_H_
