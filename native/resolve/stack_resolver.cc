#include "resolve/stack_resolver.h"

#include <algorithm>
#include <utility>

namespace profiler {

StackResolver::StackResolver(const Layout& layout, HeapReader& heap, std::mutex& scavenge_lock,
                             StreamBuilder& stream, bool keep_sources)
    : layout_(layout),
      heap_(heap),
      stream_(stream),
      locator_(layout, heap),
      scripts_(heap, scavenge_lock, stream, keep_sources),
      namer_(layout, heap, locator_.code(), stream, keep_sources),
      imports_(layout, heap, scavenge_lock, stream),
      signs_(layout.v8, heap, locator_, namer_) {}

void StackResolver::ForgetIds() {
  stacks_.clear();
  function_ids_.Clear();
  known_callers_.Clear();
  caller_frames_.clear();
}

void StackResolver::BeginPart(uint64_t disk_cap) {
  ForgetIds();
  scripts_.BeginPart(disk_cap);
  namer_.ForgetIds();
  imports_.ForgetIds();
}

void StackResolver::ForgetAddresses() {
  ForgetIds();
  locator_.ForgetAddresses();
  namer_.ForgetAddresses();
  signs_.ForgetAddresses();
}

void StackResolver::KeepFrames(size_t shared) { stacks_.resize(std::min(stacks_.size(), shared)); }

// Returns the function's id in the stream. It is 0 for a builtin with no name, such as the closure that
// resumes an async function.
// NOLINTNEXTLINE(misc-no-recursion): only as deep as kMaxEvalDepth.
Id StackResolver::FunctionId(Address function, int eval_depth) {
  constexpr int kMaxEvalDepth = 4;
  if (const Id* known = function_ids_.Find(function)) return *known;
  const FunctionInfo* info = locator_.functions().Read(function);
  if (info == nullptr) return stream_.Function({FunctionKind::kUnreadable});
  if (info->script == 0) {
    return function_ids_.Set(
        function, info->name.empty() ? 0 : stream_.Function({FunctionKind::kBuiltin, 0, info->name.view()}));
  }

  Id script = scripts_.Find(info->script);
  if (script == 0) {
    const Address evaluator = heap_.Field(info->script, field::kScriptEvalFrom);
    const FunctionInfo* evaluator_info = locator_.functions().Read(evaluator);
    const bool can_name =
        evaluator_info != nullptr && evaluator_info->script != 0 && eval_depth < kMaxEvalDepth;
    script = scripts_.Save(info->script, evaluator_info != nullptr,
                           can_name ? FunctionId(evaluator, eval_depth + 1) : 0);
  }
  const Id id =
      scripts_.SaveFunction({FunctionKind::kJavaScript, script, info->name.view(), info->start, info->end});
  if (info->is_module) imports_.NoteTopLevel(id, info->script);
  return function_ids_.Set(function, id);
}

// Turns `locations_` into the stream's frames, and empties it.
void StackResolver::AppendLocations(bool is_awaiting, std::vector<Id>* frames) {
  for (const Location& location : locations_) {
    const FunctionInfo* info = locator_.functions().Read(location.function);
    const Id function = FunctionId(location.function);
    if (function == 0) continue;
    const bool is_placed = info != nullptr && info->script != 0 && location.offset >= 0;
    frames->push_back(is_placed ? stream_.Frame(function, location.offset, location.precision, is_awaiting)
                                : stream_.Frame(function, kNoOffset, Precision::kNone, is_awaiting));
  }
  locations_.clear();
}

// The address of the call that the frame is making: in compiled code, or in bytecode if the frame looks
// interpreted. Otherwise 0.
Address StackResolver::KeyOfCaller(const RawFrame& frame) const {
  if (!IsHeapObject(frame.function)) return 0;
  if (layout_.isolate.IsCompiledCode(frame.pc)) return frame.pc;
  const bool looks_interpreted = layout_.isolate.InBuiltins(frame.pc) != 0 && frame.LooksInterpreted();
  return looks_interpreted ? frame.bytecode_array + static_cast<Address>(SmiValue(frame.bytecode_offset)) : 0;
}

// Whether every frame with this one's key has its position. A stub, such as a private copy of the
// interpreter, may run any bytecode at one address.
bool StackResolver::HasLastingPosition(const RawFrame& frame) {
  if (!layout_.isolate.IsCompiledCode(frame.pc)) return locator_.IsInterpreted(frame);
  const CompiledCode* code = locator_.code().Find(frame.pc - 1);
  return code != nullptr && code->kind != CompiledCode::Kind::kStub;
}

Id StackResolver::AddCaller(Id stack, const RawFrame& frame) {
  const Address key = KeyOfCaller(frame);
  if (const KnownCaller* known = known_callers_.Find(key);
      known != nullptr && known->function == frame.function) {
    for (size_t i = 0; i < known->count; i++) stack = stream_.Stack(stack, caller_frames_[known->first + i]);
    return stack;
  }

  frames_.clear();
  if (frame.pc == RawFrame::kOmitted || frame.pc == RawFrame::kUnreadable) {
    frames_.push_back(
        namer_.Marker(frame.pc == RawFrame::kOmitted ? FunctionKind::kOmitted : FunctionKind::kUnreadable));
  } else if (frame.function == layout_.v8.wasm_frame_marker) {
    const NonJsCode code = namer_.Name(frame.pc - 1, frame);
    if (code.kind == SampleKind::kWasm && code.frame != 0) frames_.push_back(code.frame);
  } else {
    locator_.LocateCaller(frame, &locations_);
    AppendLocations(frame.pc == RawFrame::kAwaiting, &frames_);
  }

  if (key != 0 && known_callers_.Find(key) == nullptr && HasLastingPosition(frame)) {
    known_callers_.Set(key, {frame.function, static_cast<uint32_t>(caller_frames_.size()),
                             static_cast<uint32_t>(frames_.size())});
    caller_frames_.insert(caller_frames_.end(), frames_.begin(), frames_.end());
  }
  return Extend(stack, frames_);
}

Id StackResolver::Extend(Id stack, const std::vector<Id>& frames) {
  for (const Id frame : frames) stack = stream_.Stack(stack, frame);
  return stack;
}

// Adds the code that runs below the last JavaScript function. It keeps two frames at most: the first thing
// that the function called, and the innermost.
Id StackResolver::AddLeaf(Id stack, const RawStack& raw, const NonJsCode& innermost,
                          bool has_function_on_top) {
  const RawLeaf& leaf = raw.leaf;
  NonJsCode outermost;
  for (const Address entry : leaf.native_entries) {
    if (entry != 0 && outermost.frame == 0 && !leaf.are_entries_guessed)
      outermost = namer_.Name(entry - 1, {});
  }
  for (size_t i = raw.frames.size(); i > 0 && !has_function_on_top; i--) {
    const RawFrame& frame = raw.frames[i - 1];
    if (IsHeapObject(frame.function) || frame.function == layout_.v8.wasm_frame_marker) break;
    if (frame.pc <= RawFrame::kUnknownPc) break;
    if (const NonJsCode code = namer_.Name(frame.pc - 1, frame); code.frame != 0) outermost = code;
  }

  if (innermost.kind == SampleKind::kRegExp) return stream_.Stack(stack, namer_.RegExpFrame(leaf));
  if (outermost.frame != 0 && outermost.frame != innermost.frame)
    stack = stream_.Stack(stack, outermost.frame);
  if (innermost.frame != 0) stack = stream_.Stack(stack, innermost.frame);
  return stack;
}

Id StackResolver::ResolveCallers(const RawStack& raw) {
  if (raw.leaf.modules != modules_) {
    for (const RawModules& modules : {std::exchange(modules_, raw.leaf.modules), raw.leaf.modules}) {
      for (const RawModule& module : modules) {
        if (module.name != 0) KeepFrames(module.depth);
      }
    }
  }
  for (size_t i = stacks_.size(); i < raw.frames.size(); i++)
    known_callers_.Prefetch(KeyOfCaller(raw.frames[i]));
  Id stack = stacks_.empty() ? 0 : stacks_.back();
  while (stacks_.size() < raw.frames.size()) {
    for (const RawModule& module : modules_) {
      if (module.name != 0 && module.depth == stacks_.size())
        stack = stream_.Stack(stack, imports_.Mark(module));
    }
    stacks_.push_back(stack = AddCaller(stack, raw.frames[stacks_.size()]));
  }
  return stack;
}

Id StackResolver::ResolveCallersOnly(const RawStack& raw) {
  const uint64_t overflows = stream_.overflows();
  const Id stack = ResolveCallers(raw);
  if (stream_.overflows() == overflows) return stack;
  stacks_.clear();
  return 0;
}

std::optional<Id> StackResolver::ResolveAllocation(const RawStack& raw, const RawAllocation& allocation) {
  const uint64_t overflows = stream_.overflows();
  Id stack = ResolveCallers(raw);
  if (allocation.is_inline) {
    const size_t relocated = locator_.LocateInlineAllocation(raw.frames, allocation, &locations_);
    if (relocated < raw.frames.size()) {
      frames_.clear();
      AppendLocations(false, &frames_);
      stack = Extend(relocated == 0 ? 0 : stacks_[relocated - 1], frames_);
    }
  }
  if (stream_.overflows() == overflows) return stack;
  stacks_.clear();
  return std::nullopt;
}

ResolvedStack StackResolver::Resolve(const RawStack& raw, Activity activity, Nanos time) {
  const uint64_t overflows = stream_.overflows();
  Id stack = ResolveCallers(raw);

  frames_.clear();
  RunningCode running;
  if (raw.leaf.has_top) {
    running = locator_.LocateTop(raw.leaf, &locations_);
    AppendLocations(false, &frames_);
    stack = Extend(stack, frames_);
  }

  ResolvedStack result;
  if (activity == Activity::kRunning || activity == Activity::kCompiling) {
    NonJsCode innermost = namer_.Name(raw.leaf.pc, raw.leaf.top);
    stack = AddLeaf(stack, raw, innermost, !frames_.empty());
    if (activity == Activity::kCompiling) innermost.kind = SampleKind::kCompile;
    if (running.function == 0) running = locator_.InnermostCode(raw.frames);
    result = {stack, innermost.kind, running.tier, signs_.Read(raw.leaf, innermost, running, time)};
  } else {
    result = {stream_.Stack(stack, namer_.GcFrame(activity)), SampleKind::kGc};
  }
  if (stream_.overflows() == overflows) return result;
  stacks_.clear();
  return {0, SampleKind::kDropped};
}

}  // namespace profiler
