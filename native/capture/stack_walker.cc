#include "capture/stack_walker.h"

#include <algorithm>
#include <utility>

#include "capture/match_reader.h"
#include "layout/v8_strings.h"

namespace profiler {
namespace {

constexpr size_t kKeptAtEachEnd = kMaxFrames / 2;
constexpr size_t kMaxNativeFrames = 256;
constexpr int kWord = kWordSize;

// Keeps the last return addresses of a walk, which are the outermost.
class OutermostEntries {
 public:
  void Add(Address return_address) { ring_[count_++ % ring_.size()] = return_address; }
  void CopyTo(RawLeaf* leaf) const {
    for (size_t i = 0; i < std::min(count_, ring_.size()); i++)
      leaf->native_entries[i] = ring_[(count_ - 1 - i) % ring_.size()];
  }

 private:
  decltype(RawLeaf::native_entries) ring_{};
  size_t count_ = 0;
};

}  // namespace

StackWalker::StackWalker(const Layout& layout)
    : layout_(layout),
      await_chain_(layout, heap_),
      loader_frames_(layout.v8, heap_),
      memory_(kMaxFrames * (2 * sizeof(RawFrame) + sizeof(Address))),
      frames_(static_cast<RawFrame*>(memory_.data())),
      previous_(is_allocated() ? frames_ + kMaxFrames : nullptr),
      origins_(is_allocated() ? reinterpret_cast<Address*>(previous_ + kMaxFrames) : nullptr) {}

void StackWalker::ForgetAddresses() {
  previous_count_ = 0;
  known_code_.fill({});
  loader_frames_.ForgetAddresses();
  known_returns_.fill({});
  hashes_without_modules_.fill(0);
  heap_.ForgetPages();
}

bool StackWalker::IsFrame(Address fp, Address above) const {
  return fp % kWordSize == 0 && fp >= sp_ && fp > above && fp <= layout_.isolate.stack.end() - 2 * kWordSize;
}

// Reads a word of a frame. Gives 0 for a slot that is not on the stack, as in a frame that is still being
// built.
Address StackWalker::Slot(Address fp, int offset) const {
  const Address address = fp + static_cast<Address>(offset);
  return address >= sp_ && address <= layout_.isolate.stack.end() - kWordSize ? Load(address) : 0;
}

Address StackWalker::ReturnAddress(Address fp) const {
  return cpu::WithoutSignature(Slot(fp, field::kFrameCallerPc));
}

StackWalker::Cursor StackWalker::CallerOf(Address fp) const {
  const Address caller = Slot(fp, 0);
  return IsFrame(caller, fp) ? Cursor{caller, ReturnAddress(fp)} : Cursor{};
}

// Finds the first V8 frame above a stretch of native code. Native code may keep no frame pointers, so this
// uses the exit frame or the fast call that V8 recorded, whichever is nearer.
StackWalker::Cursor StackWalker::NearestV8Frame(Address exit_fp, Cursor fast_call, Address above) const {
  const bool has_exit = IsFrame(exit_fp, above);
  if (IsFrame(fast_call.fp, above) && (!has_exit || fast_call.fp < exit_fp)) return fast_call;
  if (!has_exit) return {};
  // The deoptimizer records the function's own frame in place of an exit frame.
  const bool is_function = IsHeapObject(Slot(exit_fp, field::kFrameContextOrMarker));
  return is_function ? Cursor{exit_fp, RawFrame::kUnknownPc} : CallerOf(exit_fp);
}

StackWalker::Cursor StackWalker::CallerOfEntry(Address fp) const {
  const int saved = kCpuLayout.entry_frame_fast_call_fp;
  Cursor fast_call;
  if (layout_.v8.entry_frames_save_fast_calls)
    fast_call = {Slot(fp, saved), cpu::WithoutSignature(Slot(fp, saved - kWord))};
  return NearestV8Frame(Slot(fp, kCpuLayout.entry_frame_exit_fp), fast_call, fp);
}

RawFrame StackWalker::ReadFrame(Cursor cursor) const {
  const Address marker = Slot(cursor.fp, field::kFrameContextOrMarker);
  const Address function = Slot(cursor.fp, field::kFrameFunction);
  if (marker == layout_.v8.wasm_frame_marker) return {cursor.pc, marker, function};
  if (marker != 0 && !IsHeapObject(marker)) return {cursor.pc, marker & ~kHeapObjectTag};
  if (cursor.fp + static_cast<Address>(field::kFrameFunction) < sp_) return {cursor.pc, RawFrame::kHalfBuilt};
  if (marker == 0 || !IsHeapObject(function)) return {cursor.pc};
  return {cursor.pc, function, Slot(cursor.fp, field::kFrameBytecodeArray),
          Slot(cursor.fp, field::kFrameBytecodeOffset)};
}

bool StackWalker::ReadPattern(Address regexp, RawLeaf* leaf) {
  const int type = heap_.TypeOf(regexp);
  const InstanceTypes& types = layout_.v8.types;
  if (type != types.regexp && type != types.regexp_data) return false;
  const int source = type == types.regexp ? field::kRegExpSource : field::kRegExpDataSource;
  const auto flat = Flatten(heap_, heap_.Field(regexp, source));
  if (!flat || flat->length == 0) return false;
  const size_t length = std::min(flat->length, leaf->pattern.size());
  const size_t width = flat->is_one_byte ? 1 : 2;
  if (!heap_.IsReadable(flat->chars) || !heap_.IsReadable(flat->chars + length * width - 1)) return false;
  for (size_t i = 0; i < length; i++) {
    leaf->pattern[i] =
        flat->is_one_byte ? Load<uint8_t>(flat->chars + i) : Load<char16_t>(flat->chars + 2 * i);
  }
  leaf->pattern_length = static_cast<uint8_t>(length);
  leaf->is_pattern_cut = length < flat->length;
  return true;
}

// Follows the native frames below `limit` for as long as they keep frame pointers. Returns whether they all
// do.
bool StackWalker::ReadNativeFrames(Address fp, Address limit, RawLeaf* leaf) {
  OutermostEntries outermost;
  for (size_t depth = 0; depth < kMaxNativeFrames && IsFrame(fp, 0) && fp < limit; depth++) {
    if (leaf->pattern_length == 0 && Slot(fp, kCpuLayout.regexp_frame_isolate) == layout_.isolate.isolate) {
      ReadPattern(Slot(fp, kCpuLayout.regexp_frame_expression), leaf);
    }
    const Address return_address = ReturnAddress(fp);
    if (layout_.isolate.InBuiltins(return_address) != 0 || Slot(fp, 0) == limit) {
      outermost.CopyTo(leaf);
      return true;
    }
    outermost.Add(return_address);
    fp = CallerOf(fp).fp;
  }
  return false;
}

// A function that uses the frame pointer's register for something else, as `malloc` does, has saved its value
// near the top of the stack. This looks there for a word that leads to the exit frame.
void StackWalker::GuessNativeFrames(Address exit_fp, RawLeaf* leaf) const {
  constexpr int kSearchedWords = 48;
  size_t steps_left = kMaxNativeFrames;
  for (int word = 0; word < kSearchedWords; word++) {
    OutermostEntries outermost;
    for (Address fp = Slot(sp_, word * kWord); steps_left > 0 && IsFrame(fp, 0) && fp < exit_fp;
         steps_left--) {
      if (Slot(fp, 0) == exit_fp) {
        leaf->are_entries_guessed = true;
        return outermost.CopyTo(leaf);
      }
      outermost.Add(ReturnAddress(fp));
      fp = CallerOf(fp).fp;
    }
  }
}

// Call this once the pattern has been looked for.
void StackWalker::ReadMatch(const cpu::Registers& registers, RawLeaf* leaf) {
  // The registers have their roles only in the body of the code, where the frame agrees with them.
  const bool is_in_body = leaf->pattern_length > 0 && kCpuLayout.regexp_frame_input_end != 0 &&
                          layout_.isolate.IsCompiledCode(registers.pc) && IsFrame(registers.fp, 0) &&
                          Slot(registers.fp, kCpuLayout.regexp_frame_input_end) == registers.match_input_end;
  if (!is_in_body) return;
  leaf->match = ReadCompiledMatch(heap_, Slot(registers.fp, kCpuLayout.regexp_frame_input_start),
                                  registers.match_input_end, static_cast<int32_t>(registers.match_position),
                                  registers.backtrack_tops[layout_.v8.backtrack_register]);
}

void StackWalker::ReadTop(const cpu::Registers& registers, RawLeaf* leaf) {
  leaf->has_top = true;
  leaf->top = ReadFrame({registers.fp, registers.pc});
  if (IsHeapObject(leaf->top.function)) {
    leaf->top.function = heap_.Field(leaf->top.function, layout_.v8.function_shared);
  }
  const size_t words_in_frame = (registers.fp - sp_) / kWordSize;
  // A link register is what the top of the stack is elsewhere.
  const size_t first = cpu::kHasLinkRegister ? 1 : 0;
  leaf->words[0] = cpu::WithoutSignature(registers.link_register);
  for (size_t i = 0; i < std::min(words_in_frame, leaf->words.size() - first); i++) {
    leaf->words[first + i] = cpu::WithoutSignature(Load(sp_ + i * kWordSize));
  }
  leaf->links = registers.links;
  leaf->live_bytecode_offset = registers.bytecode_offset;
  if (layout_.isolate.InBuiltins(registers.pc) != 0)
    leaf->receiver_map = heap_.Field(registers.receiver, field::kMap);
}

// The frame that V8 recorded as it last left JavaScript for native code, if it is there now.
StackWalker::Cursor StackWalker::RecordedFrame() const {
  const IsolateLayout& isolate = layout_.isolate;
  return NearestV8Frame(Load(isolate.exit_fp_slot),
                        {Load(isolate.fast_call_fp_slot), Load(isolate.fast_call_pc_slot)}, 0);
}

// Fills in the leaf, and returns where the frames of callers begin. Appends an unreadable frame if there are
// callers that cannot be found.
StackWalker::Cursor StackWalker::ReadLeaf(const cpu::Registers& registers, RawLeaf* leaf) {
  const IsolateLayout& isolate = layout_.isolate;
  leaf->pc = registers.pc;
  if (!isolate.HasJavaScriptOnStack()) return {};

  const Address exit_fp = Load(isolate.exit_fp_slot);
  const Cursor recorded = RecordedFrame();
  if (recorded.fp != 0) {
    const bool has_all_frames = ReadNativeFrames(registers.fp, recorded.fp, leaf);
    // Under a fast call, the last exit frame is that of some outer call.
    if (!has_all_frames && registers.pc != 0 && exit_fp < recorded.fp) GuessNativeFrames(exit_fp, leaf);
    ReadMatch(registers, leaf);
    // V8 interprets a regular expression's first run. It does so from a runtime function that has the
    // expression as an argument.
    if (registers.pc != 0 && Slot(exit_fp, field::kFrameContextOrMarker) == layout_.v8.exit_frame_marker &&
        leaf->pattern_length == 0) {
      const int expression = field::kFrameArguments + (kRegExpExecArguments - 1) * kWord;
      if (ReadPattern(Slot(exit_fp, expression), leaf))
        leaf->match = ReadFirstMatch(heap_, Slot(exit_fp, expression - kWord));
    }
    return recorded;
  }

  // On arm64, an entry stub clears the isolate's exit frame some instructions before it saves the old value.
  // In between, the callers cannot be found.
  const bool is_exit_fp_unsaved = cpu::kHasLinkRegister && isolate.IsEntry(registers.pc) &&
                                  registers.fp + static_cast<Address>(kCpuLayout.entry_frame_exit_fp) < sp_;
  if (registers.pc != 0 && IsFrame(registers.fp, 0) && !is_exit_fp_unsaved) {
    if (isolate.IsEntry(registers.pc)) return CallerOfEntry(registers.fp);
    ReadNativeFrames(registers.fp, CallerOf(registers.fp).fp, leaf);
    ReadMatch(registers, leaf);
    ReadTop(registers, leaf);
    // A frameless builtin called straight from an entry stub runs on the entry frame.
    if (isolate.IsEntry(leaf->words[0]) && leaf->words[0] != ReturnAddress(registers.fp))
      return CallerOfEntry(registers.fp);
    if (const Cursor caller = CallerOf(registers.fp); caller.fp != 0) return caller;
  }
  Append({RawFrame::kUnreadable});
  return {};
}

// Past `kMaxFrames`, the second half of the buffer is used as a ring, so that it ends up with the outermost
// frames.
void StackWalker::Append(const RawFrame& frame, Address origin) {
  if (count_ < kMaxFrames) origins_[count_] = origin;
  frames_[count_ < kMaxFrames ? count_ : kKeptAtEachEnd + count_ % kKeptAtEachEnd] = frame;
  count_++;
}

// After an overflow, puts the outer frames in order, and marks the place where frames were omitted.
void StackWalker::JoinEnds() {
  if (count_ <= kMaxFrames) return;
  RawFrame* outer = frames_ + kKeptAtEachEnd;
  std::rotate(outer, outer + count_ % kKeptAtEachEnd, frames_ + kMaxFrames);
  *outer = {RawFrame::kOmitted};
  count_ = kMaxFrames;
}

// Appends the ordinary frames of functions from here on, and returns the first frame that is anything else.
// It does what `WalkFrom` does for them, with one check of bounds a frame and all that it needs in registers.
StackWalker::Cursor StackWalker::WalkFunctions(Cursor cursor) {
  constexpr int kLowestSlot = field::kFrameBytecodeOffset;
  static_assert(kLowestSlot <
                std::min({field::kFrameContextOrMarker, field::kFrameFunction, field::kFrameBytecodeArray}));
  const auto slot = [](Address fp, int offset) { return Load(fp + static_cast<Address>(offset)); };
  if (cursor.fp + static_cast<Address>(kLowestSlot) < sp_) return cursor;

  const IsolateLayout& isolate = layout_.isolate;
  const AddressRange code_range = isolate.code_range;
  const AddressRange builtins_copy = isolate.builtins_copy;
  const Address highest_fp = isolate.stack.end() - 2 * kWordSize;
  RawFrame* const frames = frames_;
  Address* const origins = origins_;
  auto [fp, pc] = cursor;
  size_t count = count_;
  for (; count < kMaxFrames; count++) {
    const bool is_compiled = code_range.Contains(pc) && !builtins_copy.Contains(pc);
    if (!is_compiled && isolate.IsEntry(pc)) break;
    const Address function = slot(fp, field::kFrameFunction);
    const Address caller = slot(fp, 0);
    if (!IsHeapObject(slot(fp, field::kFrameContextOrMarker)) || !IsHeapObject(function)) break;
    if (caller % kWordSize != 0 || caller <= fp || caller > highest_fp) break;
    frames[count] = {pc, function, slot(fp, field::kFrameBytecodeArray),
                     slot(fp, field::kFrameBytecodeOffset)};
    origins[count] = fp;
    pc = cpu::WithoutSignature(slot(fp, field::kFrameCallerPc));
    fp = caller;
  }
  count_ = count;
  return {fp, pc};
}

// Returns whether the chain of frames was complete, up to the outermost entry from C++.
bool StackWalker::WalkFrom(Cursor cursor, size_t max_links) {
  const IsolateLayout& isolate = layout_.isolate;
  is_in_microtask_ = false;
  while (cursor.fp != 0) {
    cursor = WalkFunctions(cursor);
    if (isolate.IsEntry(cursor.pc)) {
      if (!is_in_microtask_ && isolate.IsMicrotaskEntry(cursor.pc)) {
        is_in_microtask_ = true;
        heap_.BeginReadLog();
        await_chain_.Begin(max_links);
        for (RawFrame frame; await_chain_.Next(&frame);) Append(frame, await_chain_.generator());
        heap_.EndReadLog();
      }
      cursor = CallerOfEntry(cursor.fp);
      continue;
    }
    Append(ReadFrame(cursor), cursor.fp);
    cursor = CallerOf(cursor.fp);
    if (cursor.fp == 0) {
      Append({RawFrame::kUnreadable});
      return false;
    }
  }
  return true;
}

StackWalker::KnownCode& StackWalker::KnownCodeAt(Address pc) {
  return known_code_[(pc ^ (pc >> 11)) % known_code_.size()];
}

// Prefetches what `WithSharedFunction` will read.
void StackWalker::Prefetch(const RawFrame& frame) {
  if (layout_.isolate.IsCompiledCode(frame.pc)) __builtin_prefetch(&KnownCodeAt(frame.pc));
  heap_.Prefetch(FieldAddress(frame.function, static_cast<size_t>(layout_.v8.function_shared)));
}

// Replaces a frame's closure with its SharedFunctionInfo. A scavenge may move the closure before the
// collector reads it, but never moves a SharedFunctionInfo.
RawFrame StackWalker::WithSharedFunction(RawFrame frame) {
  if (frame.pc == RawFrame::kAwaiting || !IsHeapObject(frame.function)) return frame;
  const Address closure = std::exchange(frame.function, RawFrame::kNoFunction);
  if (!layout_.isolate.IsCompiledCode(frame.pc)) {
    const bool is_function = layout_.isolate.IsV8Code(frame.pc) || frame.pc == RawFrame::kUnknownPc;
    if (is_function) frame.function = heap_.Field(closure, layout_.v8.function_shared);
    return frame;
  }
  // Compiled code belongs to one function, so the answer is cached by pc. That saves the system call that
  // asks whether a page is readable.
  KnownCode& known = KnownCodeAt(frame.pc);
  if (known.pc != frame.pc) known = {frame.pc, heap_.Field(closure, layout_.v8.function_shared)};
  frame.function = known.function;
  if (!is_walk_complete_) known = {};
  return frame;
}

bool StackWalker::Capture(const cpu::Registers& registers, RawSample sample, SampleRing& ring) {
  RawLeaf leaf;
  count_ = 0;
  is_walk_complete_ = false;
  if (layout_.isolate.stack.Contains(registers.sp)) {
    sp_ = registers.sp;
    heap_.set_objects_are_live(false);
    is_walk_complete_ = WalkFrom(ReadLeaf(registers, &leaf));
    JoinEnds();
  } else {
    // The thread is on a separate stack, which belongs to WebAssembly or to a library.
    leaf.pc = registers.pc;
    Append({RawFrame::kUnreadable});
  }
  return Push(sample, leaf, ring);
}

// The answer depends only on the return address, so the heap is asked once for each.
bool StackWalker::IsInterpreted(const RawFrame& frame) {
  if (!frame.LooksInterpreted()) return false;
  KnownReturn& known = known_returns_[(frame.pc ^ (frame.pc >> 10)) % known_returns_.size()];
  if (known.pc != frame.pc) {
    heap_.set_objects_are_live(false);
    known = {frame.pc, heap_.TypeOf(frame.bytecode_array) == layout_.v8.types.bytecode_array};
  }
  return known.is_interpreter;
}

uint64_t StackWalker::Identify(const cpu::Registers& registers) {
  // This runs for every job of the thread pool, and a loop of async calls makes a chain that grows for ever.
  constexpr size_t kMaxLinks = 64;
  count_ = 0;
  is_walk_complete_ = is_in_microtask_ = false;
  if (layout_.isolate.stack.Contains(registers.sp) && layout_.isolate.HasJavaScriptOnStack()) {
    sp_ = registers.sp;
    heap_.set_objects_are_live(false);
    is_walk_complete_ = WalkFrom(RecordedFrame(), kMaxLinks);
    JoinEnds();
  }
  uint64_t hash = is_in_microtask_ ? 1 : 2;
  const auto mix = [&hash](Address word) { hash = MixedIn(hash, word); };
  // A frame's other words are left out, as they differ from call to call.
  for (const RawFrame* frame = frames_; frame != frames_ + count_; frame++) {
    mix(frame->pc);
    if (frame->pc == RawFrame::kAwaiting) {
      mix(frame->function + frame->bytecode_offset);
    } else if (IsInterpreted(*frame)) {
      mix(frame->bytecode_array + frame->bytecode_offset);
    }
  }
  // Under Node's loader, the same positions may be working on different modules.
  uint64_t& without_modules = hashes_without_modules_[hash % hashes_without_modules_.size()];
  if (without_modules != hash) {
    heap_.set_objects_are_live(is_walk_complete_);
    loader_frames_.KeepFrames(0);
    for (size_t depth = 0; depth < count_; depth++)
      loader_frames_.AddFrame(depth, WithSharedFunction(FrameAt(depth)).function);
    const RawModules modules = ReadModules();
    // The list of loader frames no longer belongs to the stack that was pushed last.
    previous_count_ = 0;
    if (modules[0].name == 0) without_modules = hash;
    for (size_t i = 0; i < modules.size() && modules[i].name != 0; i++) mix(modules[i].name);
  }
  return hash | uint64_t{1} << 63;
}

bool StackWalker::CaptureIdentified(RawSample sample, SampleRing& ring) {
  sample.is_in_microtask = is_in_microtask_;
  RawLeaf no_leaf;
  return Push(sample, no_leaf, ring);
}

bool StackWalker::CaptureResumption(RawSample sample, SampleRing& ring) {
  RawFrame frame;
  if (!await_chain_.BeginAtResumption(&frame)) return false;
  count_ = 0;
  is_walk_complete_ = true;
  Append(frame);
  while (await_chain_.Next(&frame)) Append(frame);
  RawLeaf no_leaf;
  return Push(sample, no_leaf, ring);
}

RawArguments StackWalker::ArgumentsAt(size_t depth) {
  // The top frame may be only half built.
  if (depth == count_) return {};
  const Address origin = origins_[count_ - 1 - depth];
  if (!IsHeapObject(origin)) {
    const auto argument = [&](int index) { return Slot(origin, field::kFrameArguments + index * kWord); };
    return {argument(0), argument(1), argument(2)};
  }
  const Address parameters = heap_.Field(origin, field::kGeneratorParameters);
  return {heap_.Field(origin, field::kGeneratorReceiver), heap_.Field(parameters, field::kArrayData),
          heap_.Field(parameters, field::kArrayData + kWord)};
}

// Call this once `loader_frames_` has every frame.
RawModules StackWalker::ReadModules() {
  heap_.set_objects_are_live(is_walk_complete_);
  // A stack that was cut has lost the origins of its frames.
  if (!is_walk_complete_ || count_ == kMaxFrames) return {};
  return loader_frames_.Modules([this](size_t depth) { return ArgumentsAt(depth); });
}

// Under --interpreted-frames-native-stack, each function has a copy of the interpreter among the compiled
// code. This asks the frame's function, which must be alive. The frame's other words may point to freed
// pages.
bool StackWalker::MayRunOwnInterpreter(const RawFrame& frame) {
  if (!frame.LooksInterpreted()) return false;
  const V8Layout& v8 = layout_.v8;
  heap_.set_objects_are_live(true);
  Address data = heap_.Field(heap_.Field(frame.function, v8.function_shared), field::kSharedFunctionData);
  if (heap_.TypeOf(data) == v8.types.code) data = heap_.Field(data, v8.code_deopt_data);
  return heap_.TypeOf(data) != v8.types.bytecode_array;
}

// Counts the outer frames that make the same calls as those of the stack before. Outside the interpreter, a
// return address alone tells the call. The frame's other words then hold variables, which seldom stay equal.
size_t StackWalker::CountSharedFrames() {
  const IsolateLayout& isolate = layout_.isolate;
  const bool are_frames_real = is_walk_complete_ && was_walk_complete_;
  const size_t comparable = std::min(count_, previous_count_);
  const RawFrame* now = frames_ + count_;
  const RawFrame* before = previous_ + previous_count_;
  Address last_compiled_call = 0;
  for (size_t shared = 0; shared < comparable; shared++) {
    if ((--now)->pc != (--before)->pc) return shared;
    if ((now->pc == last_compiled_call && now->pc != 0) || *now == *before) continue;
    if (!are_frames_real || !IsHeapObject(now->function) || !IsHeapObject(before->function)) return shared;
    if (isolate.IsCompiledCode(now->pc) && !MayRunOwnInterpreter(*now)) {
      last_compiled_call = now->pc;
      continue;
    }
    const bool is_in_builtin = isolate.InBuiltins(now->pc) != 0 && now->function == before->function &&
                               !now->LooksInterpreted() && !before->LooksInterpreted();
    if (!is_in_builtin) return shared;
  }
  return comparable;
}

bool StackWalker::Push(RawSample& sample, RawLeaf& leaf, SampleRing& ring) {
  loader_frames_.Prefetch(leaf.top.function);
  const size_t shared = CountSharedFrames();
  sample.has_stack = true;
  sample.shared_frames = static_cast<uint32_t>(shared);
  sample.new_frames = static_cast<uint32_t>(count_ - shared);

  if (!ring.Begin(sizeof sample + sizeof leaf + sample.new_frames * sizeof(RawFrame))) return false;
  heap_.set_objects_are_live(is_walk_complete_);
  ring.Put(sample);
  loader_frames_.KeepFrames(shared);
  // In batches, so that the misses of the CPU's caches in each step overlap.
  std::array<Address, 32> functions;
  for (size_t first = shared; first < count_; first += functions.size()) {
    const size_t size = std::min(functions.size(), count_ - first);
    for (size_t i = 0; i < size; i++) Prefetch(FrameAt(first + i));
    for (size_t i = 0; i < size; i++) {
      const RawFrame frame = WithSharedFunction(FrameAt(first + i));
      ring.Put(frame);
      loader_frames_.Prefetch(functions[i] = frame.function);
    }
    for (size_t i = 0; i < size; i++) loader_frames_.AddFrame(first + i, functions[i]);
  }
  heap_.set_objects_are_live(false);
  if (leaf.has_top) loader_frames_.AddFrame(count_, leaf.top.function);
  leaf.modules = ReadModules();
  ring.Put(leaf);
  ring.Commit();
  std::swap(frames_, previous_);
  previous_count_ = count_;
  was_walk_complete_ = is_walk_complete_;
  return true;
}

}  // namespace profiler
