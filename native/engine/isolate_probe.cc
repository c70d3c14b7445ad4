#include "engine/isolate_probe.h"

#include <cstdlib>
#include <vector>

#include "capture/stack_walker.h"
#include "resolve/frame_locator.h"

namespace profiler {
namespace {

// The script is on one line, so that an offset equals a column. Its stack leaves JavaScript and comes back,
// as real stacks do.
constexpr char kProbeScript[] =
    "(function first(call, compare) { let depth = 0; const named = { inferred: function () { return "
    "call(last); } };"
    " function last() { return compare(depth); } return named.inferred(); })";
constexpr int kProbeFrames = 3;

AddressRange RangeOf(const v8::MemoryRange& range) { return {AddressOf(range.start), range.length_in_bytes}; }

// Finds the field in which the isolate keeps its VM state. V8 disposes of an empty external string at once,
// and that is the only callback that it makes in the state OTHER. So the field is the candidate that holds
// OTHER during `Dispose`.
class StateSlotFinder : public v8::String::ExternalOneByteStringResource {
 public:
  explicit StateSlotFinder(std::vector<Address> slots) : slots_(std::move(slots)) {}
  const char* data() const override { return ""; }
  size_t length() const override { return 0; }
  void Dispose() override {
    for (const Address slot : slots_) {
      if (Load<uint16_t>(slot) == v8::OTHER) found_ = slot;
    }
  }
  Address found() const { return found_; }

 private:
  std::vector<Address> slots_;
  Address found_ = 0;
};

class Probe {
 public:
  Probe(v8::Isolate* isolate, Layout* layout) : isolate_(isolate), layout_(*layout), heap_(layout->v8) {}

  std::string Run() {
    if (!heap_.is_allocated()) return "there is no memory for the sample buffer";
    if (heap_.Bytes(AddressOf(isolate_), kIsolateFieldBytes).empty())
      return "this process may not read its own memory";
    FindRanges();
    FindHandleSpace();
    RunScript();
    return failure_;
  }

 private:
  // The callbacks find the probe through a thread-local, because v8::External has no signature that all
  // versions share.
  static thread_local Probe* running_;

  void FindRanges() {
    using Internals = v8::internal::Internals;
    IsolateLayout& found = layout_.isolate;
    found.isolate = AddressOf(isolate_);
    found.stack = os::CurrentStack();
    found.fast_call_fp_slot = found.isolate + Internals::kIsolateFastCCallCallerFpOffset;
    found.fast_call_pc_slot = found.isolate + Internals::kIsolateFastCCallCallerPcOffset;
    found.roots = {found.isolate + Internals::kIsolateRootsOffset, kMaxRoots * kWordSize};
    found.undefined = Load(found.roots.start + Internals::kUndefinedValueRootIndex * kWordSize);

    void* code = nullptr;
    isolate_->GetCodeRange(&code, &found.code_range.size);
    found.code_range.start = AddressOf(code);
    const void* builtins = nullptr;
    isolate_->GetEmbeddedCodeRange(&builtins, &found.builtins.size);
    found.builtins.start = AddressOf(builtins);
    FindBuiltinsCopy();

    const v8::JSEntryStubs stubs = isolate_->GetJSEntryStubs();
    found.entry_stubs = {RangeOf(stubs.js_entry_stub.code), RangeOf(stubs.js_construct_entry_stub.code),
                         RangeOf(stubs.js_run_microtasks_entry_stub.code)};
    for (AddressRange& stub : found.entry_stubs) stub.start = found.InBuiltins(stub.start);
  }

  void FindHandleSpace() {
    const v8::HandleScope handles(isolate_);
    // A handle is a pointer to its place in a block.
    const v8::Global<v8::Value> any(isolate_, v8::Undefined(isolate_));
    const Address handle = Load(AddressOf(&any));
    const Address block =
        handle - Load<uint8_t>(handle + global_handle::kIndexInBlock) * global_handle::kSize;
    heap_.Read(block + global_handle::kBlockSpace, &layout_.isolate.handle_space, sizeof(Address));
  }

  // V8 maps its copy of the builtins at the end of the code range (CodeRange::RemapEmbeddedBuiltins). It
  // rounds the size and the address to a power of two each, so this tries every pair.
  void FindBuiltinsCopy() {
    constexpr size_t kCompared = 256;
    IsolateLayout& found = layout_.isolate;
    const std::string start = heap_.Bytes(found.builtins.start, kCompared);
    for (size_t rounding = kPageSize; rounding <= kLargestBuiltinsRounding; rounding *= 2) {
      const size_t size = (found.builtins.size + rounding - 1) & ~(rounding - 1);
      for (size_t alignment = kPageSize; alignment <= kLargestBuiltinsRounding; alignment *= 2) {
        const Address copy = (found.code_range.end() - size) & ~(alignment - 1);
        if (!found.code_range.Contains(copy) || heap_.Bytes(copy, kCompared) != start) continue;
        found.builtins_copy = {copy, found.builtins.size};
        return;
      }
    }
  }

  void RunScript() {
    const v8::HandleScope handles(isolate_);
    const v8::TryCatch catcher(isolate_);
    const v8::Local<v8::Context> context = isolate_->GetCurrentContext();
    const auto call = [](const v8::FunctionCallbackInfo<v8::Value>& info) {
      v8::Isolate* isolate = info.GetIsolate();
      static_cast<void>(
          info[0].As<v8::Function>()->Call(isolate->GetCurrentContext(), info.This(), 0, nullptr).IsEmpty());
    };
    const auto compare = [](const v8::FunctionCallbackInfo<v8::Value>&) {
      running_->failure_ = running_->Inspect();
    };

    v8::Local<v8::Script> script;
    v8::Local<v8::Value> first;
    std::array<v8::Local<v8::Value>, 2> arguments;
    if (!v8::Script::Compile(context, v8::String::NewFromUtf8Literal(isolate_, kProbeScript))
             .ToLocal(&script) ||
        !script->Run(context).ToLocal(&first) ||
        !v8::Function::New(context, call).ToLocal(arguments.data()) ||
        !v8::Function::New(context, compare).ToLocal(&arguments[1])) {
      return;
    }
    running_ = this;
    static_cast<void>(
        first.As<v8::Function>()->Call(context, first, arguments.size(), arguments.data()).IsEmpty());
    running_ = nullptr;
  }

  std::string Inspect() {
    if (!FindExitFrameSlot()) return "V8's record of its last exit frame was not found";
    if (!FindStateSlot()) return "V8's record of its state was not found";
    return StacksAgree() ? "" : "a test stack read from memory differs from the one that V8 reports";
  }

  // Finds the isolate's field for the last exit frame. That field now holds the frame from which a builtin
  // made this call. The field for the exception handler, a known distance away, must point further up the
  // stack.
  bool FindExitFrameSlot() {
    IsolateLayout& found = layout_.isolate;
    const auto is_frame = [&](Address fp, Address below) {
      return fp > below && fp % kWordSize == 0 && fp + 2 * kWordSize <= found.stack.end();
    };
    const Address here = AddressOf(__builtin_frame_address(0));
    if (!found.stack.Contains(here)) return false;
    Address fp = here;
    const auto caller_pc = [&] { return cpu::WithoutSignature(Load(fp + field::kFrameCallerPc)); };
    while (is_frame(Load(fp), fp) && found.InBuiltins(caller_pc()) == 0) fp = Load(fp);
    const Address exit_fp = Load(fp);
    if (!is_frame(exit_fp, fp)) return false;
    for (Address slot = found.isolate; slot < found.isolate + kIsolateFieldBytes; slot += kWordSize) {
      const Address handler_slot = slot + layout_.v8.exit_fp_to_handler;
      if (Load(slot) != exit_fp || !is_frame(Load(handler_slot), exit_fp)) continue;
      found.exit_fp_slot = slot;
      found.handler_slot = handler_slot;
      return true;
    }
    return false;
  }

  bool FindStateSlot() {
    std::vector<Address> slots;
    const Address start = layout_.isolate.isolate;
    for (Address slot = start; slot < start + kIsolateFieldBytes; slot += sizeof(uint16_t)) {
      // The state is EXTERNAL during a callback, except in newer versions of V8, which leave it as JS.
      const auto state = Load<uint16_t>(slot);
      if (state == v8::EXTERNAL || state == v8::JS) slots.push_back(slot);
    }
    StateSlotFinder finder(std::move(slots));
    static_cast<void>(v8::String::NewExternalOneByte(isolate_, &finder).IsEmpty());
    layout_.isolate.vm_state_slot = finder.found();
    return finder.found() != 0;
  }

  // Innermost first.
  std::vector<RawFrame> CaptureFrames() {
    SampleRing ring(2 * kMaxFrames * sizeof(RawFrame));
    const auto walker = std::make_unique<StackWalker>(layout_);
    if (!ring.is_allocated() || !walker->is_allocated() || !walker->Capture(RegistersHere(), {}, ring))
      return {};
    RawSample sample;
    ring.Take(&sample, sizeof sample);
    std::vector<RawFrame> frames(sample.new_frames);
    ring.Take(frames.data(), frames.size() * sizeof(RawFrame));
    return {frames.rbegin(), frames.rend()};
  }

  bool StacksAgree() {
    // Take V8's trace first. That allocates, and a collection would move the objects that are read below.
    const v8::Local<v8::StackTrace> trace = v8::StackTrace::CurrentStackTrace(isolate_, kProbeFrames);
    if (trace->GetFrameCount() != kProbeFrames) return false;
    std::vector<std::string> expected;
    for (int i = 0; i < kProbeFrames; i++) {
      const v8::Local<v8::StackFrame> frame = trace->GetFrame(isolate_, i);
      const v8::String::Utf8Value name(isolate_, frame->GetFunctionName());
      expected.push_back(
          Describe(*name == nullptr ? "" : *name, frame->GetScriptId(), frame->GetColumn() - 1));
    }

    heap_.ForgetPages();
    FrameLocator locator(layout_, heap_);
    std::vector<Location> locations;
    for (const RawFrame& frame : CaptureFrames()) {
      if (locations.size() < expected.size()) locator.LocateCaller(frame, &locations);
    }
    std::vector<std::string> actual;
    for (const Location& location : locations) {
      const FunctionInfo* info = locator.functions().Read(location.function);
      if (info == nullptr || location.offset < info->start || location.offset > info->end) return false;
      const auto source = heap_.String(heap_.Field(info->script, field::kScriptSource), sizeof kProbeScript);
      if (!source || source->ToUtf8() != kProbeScript) return false;
      actual.push_back(Describe(info->name.ToUtf8(), SmiValue(heap_.Field(info->script, field::kScriptId)),
                                location.offset));
    }
    return actual == expected;
  }

  static std::string Describe(const std::string& name, int script_id, int offset) {
    return name + " " + std::to_string(script_id) + ":" + std::to_string(offset);
  }

  v8::Isolate* const isolate_;
  Layout& layout_;
  HeapReader heap_;
  std::string failure_ = "the script that tests V8's layout did not run";
};

thread_local Probe* Probe::running_ = nullptr;

}  // namespace

std::string ProbeIsolate(v8::Isolate* isolate, Layout* layout) {
  char* after_major = nullptr;
  const auto major = static_cast<int>(std::strtol(v8::V8::GetVersion(), &after_major, 10));
  const auto minor = static_cast<int>(std::strtol(after_major + 1, nullptr, 10));
  if (major != V8_MAJOR_VERSION || minor != V8_MINOR_VERSION)
    return "the addon was built for another version of V8";
  const std::string failure = layout->v8.Load(major, minor);
  return failure.empty() ? Probe(isolate, layout).Run() : failure;
}

}  // namespace profiler
