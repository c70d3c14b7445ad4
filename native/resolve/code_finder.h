#ifndef PROFILER_RESOLVE_CODE_FINDER_H_
#define PROFILER_RESOLVE_CODE_FINDER_H_

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "layout/v8_tables.h"
#include "resolve/heap_reader.h"
#include "resolve/maglev_positions.h"

namespace profiler {

struct DeoptCall {
  int32_t return_offset;
  int32_t point;
};

// What is known of one piece of code that V8 compiled.
struct CompiledCode {
  enum class Kind : uint8_t { kStub, kRegExp, kBaseline, kOptimized };

  Kind kind = Kind::kStub;
  AddressRange instructions;
  Address object = 0;
  // The BytecodeArray of baseline code.
  Address bytecode_array = 0;
  // These are for optimized code. `function` is its SharedFunctionInfo, and `literals` is the array that
  // holds those of the inlined functions.
  Address function = 0;
  Address literals = 0;
  Address deopt_data = 0;
  bool is_maglev = false;
  std::vector<InlinedCall> inlined_calls;
  PositionTable positions;

  // Filled in by OptimizedProof.
  std::optional<bool> has_passed_proof;

  // Filled in by DeoptReader, on first use.
  bool are_inlined_calls_repaired = false;
  bool are_slow_paths_placed = false;
  std::optional<std::vector<DeoptCall>> deopt_calls;
  std::optional<PositionTable> deopt_exits;
  std::unique_ptr<MaglevPositions> maglev_positions;
};

// Finds the code object that holds an instruction, by stepping back to its header. That needs no list of
// code, so it also finds code that was compiled before sampling began, entered by on-stack replacement, or
// deoptimized since.
class CodeFinder {
 public:
  CodeFinder(const Layout& layout, HeapReader& heap) : layout_(layout), heap_(heap) {}

  void ForgetAddresses();

  CompiledCode* Find(Address pc);

  // Empty if the object is not a BytecodeArray, or has no position table.
  const PositionTable& BytecodePositions(Address bytecode_array);
  // The same, of a SharedFunctionInfo's bytecode.
  const PositionTable& PositionsOf(Address function);
  // Returns the function's BytecodeArray, or 0 if it has none.
  Address BytecodeOf(Address function);

 private:
  Address CodeStartingAt(Address body);
  CompiledCode* FindNew(Address pc);
  void Describe(CompiledCode* code);
  PositionTable ReadPositions(Address byte_array);

  const Layout& layout_;
  HeapReader& heap_;
  std::deque<CompiledCode> codes_;
  std::map<Address, CompiledCode*> by_end_;
  // One frame asks for its code several times.
  CompiledCode* last_found_ = nullptr;
  std::deque<PositionTable> bytecode_positions_;
  WordMap<const PositionTable*> positions_by_array_;
  WordMap<const PositionTable*> positions_by_function_;
  const PositionTable no_positions_;
  Address instruction_stream_map_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_CODE_FINDER_H_
