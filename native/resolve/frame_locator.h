#ifndef PROFILER_RESOLVE_FRAME_LOCATOR_H_
#define PROFILER_RESOLVE_FRAME_LOCATOR_H_

#include <vector>

#include "capture/raw_sample.h"
#include "resolve/code_finder.h"
#include "resolve/deopt_reader.h"
#include "resolve/function_reader.h"
#include "resolve/optimized_proof.h"
#include "stream/records.h"

namespace profiler {

// The code that one machine frame is running.
struct RunningCode {
  Tier tier = Tier::kUnknown;
  // The SharedFunctionInfo of the frame's own function, and not of one that was inlined.
  Address function = 0;
  // Its Code object, or 0 in the interpreter.
  Address object = 0;
};

// The source position of one JavaScript function on the stack.
struct Location {
  // A SharedFunctionInfo, or 0 for frames that could not be read.
  Address function = 0;
  int32_t offset = kNoOffset;
  Precision precision = Precision::kNone;
};

// Turns machine frames into source positions. Each call appends the functions of one frame, outermost first.
// A stub has none, and a frame with inlined calls has several.
class FrameLocator {
 public:
  FrameLocator(const Layout& layout, HeapReader& heap)
      : layout_(layout),
        heap_(heap),
        code_(layout, heap),
        deopts_(layout.v8, heap, code_),
        functions_(layout.v8, heap),
        proof_(layout.v8, heap, code_, deopts_, functions_) {}

  void ForgetAddresses();

  // Whether the interpreter's slots of the frame hold a position.
  bool IsInterpreted(const RawFrame& frame);
  void LocateCaller(const RawFrame& frame, std::vector<Location>* locations);
  // Also returns the code of the innermost function that it located, if that is known.
  RunningCode LocateTop(const RawLeaf& leaf, std::vector<Location>* locations);
  // The code of the innermost frame that belongs to a script.
  RunningCode InnermostCode(const std::vector<RawFrame>& frames);
  // For a stack that ends in an inline allocation, where `LocateCaller` could give the position of a
  // neighbour. Locates the frame that allocated, and returns its index. Returns the number of frames, and
  // appends nothing, if `LocateCaller` is right.
  size_t LocateInlineAllocation(const std::vector<RawFrame>& frames, const RawAllocation& allocation,
                                std::vector<Location>* locations);

  CodeFinder& code() { return code_; }
  const OptimizedProof& proof() const { return proof_; }
  FunctionReader& functions() { return functions_; }

 private:
  enum class At : uint8_t { kInstruction, kReturnAddress };

  static bool Owns(const CompiledCode& code, const RawFrame& frame);
  bool HasLeftFrame(const CompiledCode& code, Address pc);
  CompiledCode* FunctionCodeAt(Address pc);
  bool FollowsCall(Address address);

  void LocateInBytecode(Address function, const PositionTable& positions, int32_t raw_offset,
                        std::vector<Location>* locations);
  void LocateInCode(CompiledCode& code, Address function, Address pc, At at,
                    std::vector<Location>* locations);
  void ExpandInlining(const CompiledCode& code, Address function, SourcePosition position,
                      Precision of_callers, std::vector<Location>* locations);
  RunningCode LocateBelowCallee(const RawLeaf& leaf, std::vector<Location>* locations);

  const Layout& layout_;
  HeapReader& heap_;
  CodeFinder code_;
  DeoptReader deopts_;
  FunctionReader functions_;
  OptimizedProof proof_;
  WordMap<bool> follows_call_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_FRAME_LOCATOR_H_
