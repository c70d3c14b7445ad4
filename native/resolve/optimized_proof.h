// The proof at start-up covers only the interpreter, since nothing is optimized yet. This one covers the
// optimizers, on the program's own code, before a frame of that code is placed.
//
// An optimizer takes each position from a function's bytecode, and says where its calls are in several
// tables. So what is read from those tables must agree with the bytecode's positions, which were proved at
// start-up, and with each other. The proof only reads copies of memory, and asks nothing of V8.
#ifndef PROFILER_RESOLVE_OPTIMIZED_PROOF_H_
#define PROFILER_RESOLVE_OPTIMIZED_PROOF_H_

#include <array>
#include <set>
#include <string>
#include <tuple>

#include "resolve/deopt_reader.h"
#include "resolve/function_reader.h"

namespace profiler {

// What is known for and against our reading of one optimizer's tables.
class Evidence {
 public:
  enum class Claim : uint8_t {
    // A position in the code's table is one that the function's bytecode has.
    kOwnPositions,
    kInlinedPositions,
    // So is the position of each inlined call, and of each deoptimization exit.
    kInlinedCalls,
    kExits,
    // The code lists calls in its body, and the frames at one of them can be read.
    kCalls,
    // The innermost frame at a call is where a second table says that it is.
    kCallPositions,
  };
  static constexpr size_t kClaims = 6;

  void Add(Claim claim, bool agrees);
  bool IsProved(Claim claim) const;
  // Names what has been refuted, or is null. V8's own tables have a few faults, so one does not refute.
  const char* Refuted() const;

 private:
  struct Votes {
    int agreeing = 0;
    int disagreeing = 0;
  };
  std::array<Votes, kClaims> votes_{};
};

class OptimizedProof {
 public:
  OptimizedProof(const V8Layout& v8, HeapReader& heap, CodeFinder& finder, DeoptReader& deopts,
                 FunctionReader& functions)
      : v8_(v8), heap_(heap), finder_(finder), deopts_(deopts), functions_(functions) {}

  // Whether frames of this optimized code may be placed. Once an optimizer's proof has failed, none
  // of its code may. Call it before anything completes or repairs the code's tables.
  bool Allows(CompiledCode& code, Address function);

  // Whether a position lies in another function than the one that it is given to.
  bool IsStray(const CompiledCode& code, Address function, SourcePosition position);

  // A sentence for the user on each optimizer whose proof has failed, in the order of their failing.
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  using Claim = Evidence::Claim;

  // Code that has given evidence: the script and start of its function, and how many calls it inlines.
  using Witness = std::tuple<uint32_t, int32_t, size_t>;
  struct Optimizer {
    Evidence evidence;
    std::set<Witness> witnesses;
  };

  Address FunctionOf(const CompiledCode& code, Address function, SourcePosition position);
  std::optional<bool> IsInBytecode(Address function, int32_t script_offset);
  void WeighPositions(const CompiledCode& code, Address function, Claim claim,
                      const std::vector<SourcePosition>& positions, Evidence& evidence);
  void WeighTables(CompiledCode& code, Address function, Evidence& evidence);
  void WeighCalls(CompiledCode& code, Address function, Evidence& evidence);

  const V8Layout& v8_;
  HeapReader& heap_;
  CodeFinder& finder_;
  DeoptReader& deopts_;
  FunctionReader& functions_;
  Optimizer maglev_;
  Optimizer turbofan_;
  std::vector<std::string> failures_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_OPTIMIZED_PROOF_H_
