#include "resolve/frame_locator.h"

#include <algorithm>

namespace profiler {
namespace {

RunningCode Running(const CompiledCode& code, Address function) {
  const Tier optimizer = code.is_maglev ? Tier::kMaglev : Tier::kTurbofan;
  return {code.kind == CompiledCode::Kind::kBaseline ? Tier::kBaseline : optimizer, function, code.object};
}

}  // namespace

void FrameLocator::ForgetAddresses() {
  code_.ForgetAddresses();
  functions_.ForgetAddresses();
  follows_call_.Clear();
}

CompiledCode* FrameLocator::FunctionCodeAt(Address pc) {
  CompiledCode* code = code_.Find(pc);
  const bool is_function = code != nullptr && (code->kind == CompiledCode::Kind::kBaseline ||
                                               code->kind == CompiledCode::Kind::kOptimized);
  return is_function ? code : nullptr;
}

// Whether the frame can belong to this code.
bool FrameLocator::Owns(const CompiledCode& code, const RawFrame& frame) {
  if (!IsHeapObject(frame.function)) return false;
  if (code.kind == CompiledCode::Kind::kBaseline) return code.bytecode_array == frame.bytecode_array;
  return code.function == frame.function || code.function == 0;
}

bool FrameLocator::IsInterpreted(const RawFrame& frame) {
  return frame.LooksInterpreted() && !code_.BytecodePositions(frame.bytecode_array).empty();
}

bool FrameLocator::FollowsCall(Address address) {
  if (const bool* known = follows_call_.Find(address)) return *known;
  return follows_call_.Set(
      address, cpu::EndsWithCall(heap_.Bytes(address - cpu::kInstructionWindow, cpu::kInstructionWindow)));
}

// `raw_offset` counts from the tagged pointer to the array, as the interpreter does.
void FrameLocator::LocateInBytecode(Address function, const PositionTable& positions, int32_t raw_offset,
                                    std::vector<Location>* locations) {
  const int64_t offset = int64_t{raw_offset} + static_cast<int>(kHeapObjectTag) - layout_.v8.bytecode_data;
  const PositionEntry* entry =
      offset < kFunctionEntry ? nullptr : FindAtOrBefore(positions, static_cast<int32_t>(offset));
  ExpandInlining({}, function, {entry == nullptr ? kNoOffset : entry->position.script_offset},
                 Precision::kExact, locations);
}

// Appends one location for each inlined call that holds `position`, and one for `function` itself.
void FrameLocator::ExpandInlining(const CompiledCode& code, Address function, SourcePosition position,
                                  Precision of_callers, std::vector<Location>* locations) {
  const size_t first = locations->size();
  Precision precision = Precision::kExact;
  const auto add = [&](Address owner) {
    const bool is_known = position.script_offset >= 0;
    locations->push_back(
        {owner, is_known ? position.script_offset : kNoOffset, is_known ? precision : Precision::kNone});
    precision = of_callers;
  };
  while (position.inlining_id != kNotInlined) {
    if (position.inlining_id < 0 || position.inlining_id >= static_cast<int32_t>(code.inlined_calls.size())) {
      position = {};
      break;
    }
    const InlinedCall& call = code.inlined_calls[position.inlining_id];
    add(call.literal_index < 0 ? function
                               : ToStrongReference(heap_.Element(code.literals, call.literal_index)));
    position = call.position;
  }
  add(function);
  std::reverse(locations->begin() + static_cast<ptrdiff_t>(first), locations->end());
}

void FrameLocator::LocateInCode(CompiledCode& code, Address function, Address pc, At at,
                                std::vector<Location>* locations) {
  if (code.kind == CompiledCode::Kind::kOptimized && !proof_.Allows(code, function))
    return locations->push_back({function});
  const auto offset = static_cast<int32_t>(pc - code.instructions.start);
  const bool is_call = at == At::kReturnAddress;
  if (is_call && code.kind == CompiledCode::Kind::kOptimized) {
    const std::vector<RebuiltFrame> frames = deopts_.FramesAtCall(code, offset);
    for (const RebuiltFrame& frame : frames) {
      locations->push_back({frame.function, frame.script_offset, Precision::kExact});
    }
    if (!frames.empty()) return;
  }

  deopts_.RepairInlinedCalls(code);
  const int32_t instruction = is_call ? offset - 1 : offset;
  if (code.positions.empty()) {
    const MaglevPositions* inferred = deopts_.InferredPositions(code);
    const int32_t inlining_id =
        inferred == nullptr ? kNotInlined : inferred->InliningIdAt(instruction, code.inlined_calls);
    return ExpandInlining(code, function, {kNoOffset, inlining_id}, Precision::kInferred, locations);
  }
  deopts_.PlaceSlowPaths(code, instruction, is_call);
  const PositionEntry* entry = FindAtOrBefore(code.positions, instruction);
  const FunctionInfo* info = functions_.Read(function);
  const SourcePosition prologue{info == nullptr ? kNoOffset : info->start};
  SourcePosition position = entry == nullptr ? prologue : entry->position;
  // Maglev in Node 26 gives some instructions the start of the script, in whatever function they are.
  if (code.kind == CompiledCode::Kind::kOptimized && proof_.IsStray(code, function, position)) position = {};
  ExpandInlining(code, function, position,
                 position.script_offset >= 0 ? Precision::kExact : Precision::kInferred, locations);
}

void FrameLocator::LocateCaller(const RawFrame& frame, std::vector<Location>* locations) {
  if (!IsHeapObject(frame.function)) return;
  const FunctionInfo* info = functions_.Read(frame.function);
  if (frame.pc == RawFrame::kUnknownPc) return locations->push_back({frame.function});
  if (frame.pc == RawFrame::kAwaiting) {
    return LocateInBytecode(frame.function, code_.PositionsOf(frame.function),
                            SmiValue(frame.bytecode_offset), locations);
  }
  if (CompiledCode* code = FunctionCodeAt(frame.pc - 1)) {
    const bool is_own = code->kind == CompiledCode::Kind::kBaseline || Owns(*code, frame);
    if (!is_own) return locations->push_back({});
    return LocateInCode(*code, frame.function, frame.pc, At::kReturnAddress, locations);
  }
  const CompiledCode* other_code = code_.Find(frame.pc - 1);
  if (other_code != nullptr && other_code->kind == CompiledCode::Kind::kRegExp) return;
  if (info == nullptr) return locations->push_back({});
  if (info->script == 0) return locations->push_back({frame.function});
  if (layout_.isolate.IsCompiledCode(frame.pc) && other_code == nullptr)
    return locations->push_back({frame.function});
  if (IsInterpreted(frame)) {
    return LocateInBytecode(frame.function, code_.BytecodePositions(frame.bytecode_array),
                            SmiValue(frame.bytecode_offset), locations);
  }
  // Baseline code checks for stack overflow in a shared prologue. A frame that is there counts as the start
  // of its function.
  const bool is_entering =
      !IsSmi(frame.bytecode_offset) && code_.BytecodeOf(frame.function) == frame.bytecode_array;
  ExpandInlining({}, frame.function, {is_entering ? info->start : kNoOffset}, Precision::kExact, locations);
}

RunningCode FrameLocator::InnermostCode(const std::vector<RawFrame>& frames) {
  for (auto frame = frames.rbegin(); frame != frames.rend() && frame->pc >= RawFrame::kUnknownPc; ++frame) {
    const FunctionInfo* info = IsHeapObject(frame->function) ? functions_.Read(frame->function) : nullptr;
    if (info == nullptr || info->script == 0) continue;
    if (const CompiledCode* code = FunctionCodeAt(frame->pc - 1)) return Running(*code, frame->function);
    const bool is_interpreted = frame->pc != RawFrame::kUnknownPc && IsInterpreted(*frame);
    return {is_interpreted ? Tier::kInterpreter : Tier::kUnknown, frame->function};
  }
  return {};
}

size_t FrameLocator::LocateInlineAllocation(const std::vector<RawFrame>& frames,
                                            const RawAllocation& allocation,
                                            std::vector<Location>* locations) {
  const size_t count = frames.size();
  if (count == 0) return count;
  const RawFrame& last = frames[count - 1];
  if (!IsHeapObject(last.function)) {
    // One stub under an interpreted frame is a bytecode's handler. The interpreter saves its position before
    // a call but not before an allocation, so the frame holds the position of some earlier call.
    if (count == 1) return count;
    const RawFrame& caller = frames[count - 2];
    if (!IsHeapObject(caller.function) || FunctionCodeAt(caller.pc - 1) != nullptr || !IsInterpreted(caller))
      return count;
    locations->push_back({caller.function});
    return count - 2;
  }

  CompiledCode* code = FunctionCodeAt(last.pc - 1);
  if (code == nullptr || code->kind != CompiledCode::Kind::kOptimized || !Owns(*code, last)) return count;
  if (!allocation.may_be_folded && !code->is_maglev && layout_.v8.turbofan_places_allocations) return count;
  // Maglev's slow path for an allocation lies after the main body, where its table has no positions.
  const auto slow_path = static_cast<int32_t>(last.pc - 1 - code->instructions.start);
  const MaglevPositions* maglev = allocation.may_be_folded ? nullptr : deopts_.InferredPositions(*code);
  const int32_t fast_path = maglev == nullptr ? slow_path : maglev->InMainBody(slow_path);
  if (fast_path == slow_path) {
    locations->push_back({last.function});
  } else {
    LocateInCode(*code, last.function, code->instructions.start + fast_path, At::kInstruction, locations);
  }
  return count - 1;
}

// Whether `pc` may be among a function's first or last instructions, where fp is its caller's.
bool FrameLocator::HasLeftFrame(const CompiledCode& code, Address pc) {
  const size_t offset = pc - code.instructions.start;
  if (code.kind == CompiledCode::Kind::kBaseline && !kCpuLayout.baseline_code_sets_fp) return false;
  const size_t window = std::min(offset, cpu::kFrameSetupWindow);
  return cpu::MayHaveLeftFrame(heap_.Bytes(pc - window, window)) ||
         (offset < cpu::kFrameSetupWindow &&
          cpu::IsBeforeFrameSetup(heap_.Bytes(code.instructions.start, cpu::kFrameSetupWindow), offset));
}

// Locates the top frame when its function has called code that keeps no frame. The return address is then
// near the top of the stack, or in a register.
RunningCode FrameLocator::LocateBelowCallee(const RawLeaf& leaf, std::vector<Location>* locations) {
  const RawFrame& top = leaf.top;
  const FunctionInfo* info = IsHeapObject(top.function) ? functions_.Read(top.function) : nullptr;
  if (info == nullptr) return {};
  if (info->script == 0) {
    locations->push_back({top.function});
    return {};
  }

  RunningCode running{Tier::kUnknown, top.function};
  const auto try_compiled = [&](Address word) {
    CompiledCode* code = FunctionCodeAt(word - 1);
    if (code == nullptr || !Owns(*code, top) || !FollowsCall(word)) return false;
    // If the deoptimizer is running, the call that led to it was a deoptimization exit.
    const Address exit = word - kCpuLayout.deopt_exit_size;
    const bool is_exit = code->kind == CompiledCode::Kind::kOptimized &&
                         cpu::StartsWithDeoptExit(heap_.Bytes(exit, kCpuLayout.deopt_exit_size),
                                                  exit - code->instructions.start);
    LocateInCode(*code, top.function, is_exit ? exit : word, At::kReturnAddress, locations);
    running = Running(*code, top.function);
    return true;
  };
  const bool is_interpreted = IsInterpreted(top);
  // Baseline code jumps to a shared epilogue. The link register then still holds the return address of its
  // last call, which would give a wrong position.
  if (cpu::kHasLinkRegister && !is_interpreted && layout_.isolate.InBuiltins(leaf.pc) != 0 &&
      cpu::IsAboutToLeaveFrame(heap_.Bytes(leaf.pc, cpu::kFrameExitWindow))) {
    locations->push_back({top.function});
    return running;
  }
  for (const Address word : leaf.words) {
    if (is_interpreted && layout_.isolate.InBuiltins(word) != 0 && FollowsCall(word)) break;
    if (try_compiled(word)) return running;
  }
  if (is_interpreted) {
    // The interpreter saves its bytecode offset in the frame only before a call. Until then the offset is in
    // a register.
    const Address live = leaf.live_bytecode_offset + kHeapObjectTag - layout_.v8.bytecode_data;
    const auto length = static_cast<Address>(SmiValue(heap_.Field(top.bytecode_array, field::kArrayLength)));
    const bool is_live = live < length && layout_.isolate.InBuiltins(leaf.pc) != 0;
    const auto offset =
        is_live ? static_cast<int32_t>(leaf.live_bytecode_offset) : SmiValue(top.bytecode_offset);
    LocateInBytecode(top.function, code_.BytecodePositions(top.bytecode_array), offset, locations);
    return {Tier::kInterpreter, top.function};
  }
  if (std::any_of(leaf.links.begin(), leaf.links.end(), try_compiled)) return running;
  // With nothing below its fixed slots, the frame is still being built.
  const bool is_entering = top.bytecode_offset == 0 && leaf.words[kFixedFrameSlots] == 0;
  ExpandInlining({}, top.function, {is_entering ? info->start : kNoOffset}, Precision::kExact, locations);
  return running;
}

RunningCode FrameLocator::LocateTop(const RawLeaf& leaf, std::vector<Location>* locations) {
  const RawFrame& top = leaf.top;
  CompiledCode* code = FunctionCodeAt(leaf.pc);
  if (code == nullptr) {
    const CompiledCode* other_code = code_.Find(leaf.pc);
    const bool is_regexp = other_code != nullptr && other_code->kind == CompiledCode::Kind::kRegExp;
    return is_regexp ? RunningCode{} : LocateBelowCallee(leaf, locations);
  }

  const auto returns_to_top = [&](Address word) {
    const CompiledCode* caller = FunctionCodeAt(word - 1);
    return (caller != nullptr ? Owns(*caller, top) : layout_.isolate.InBuiltins(word) != 0) &&
           FollowsCall(word);
  };
  const bool is_own_frame =
      top.function == RawFrame::kHalfBuilt ||
      (Owns(*code, top) &&
       !(HasLeftFrame(*code, leaf.pc) && (returns_to_top(leaf.words[0]) || returns_to_top(leaf.words[1]))));
  const RunningCode caller = is_own_frame ? RunningCode{} : LocateBelowCallee(leaf, locations);

  // Baseline code does not say which function it belongs to. Until it has a frame, only its caller's position
  // is known.
  const Address function = code->function != 0 ? code->function : is_own_frame ? top.function : 0;
  if (!IsHeapObject(function)) return caller;
  LocateInCode(*code, function, leaf.pc, At::kInstruction, locations);
  return Running(*code, function);
}

}  // namespace profiler
