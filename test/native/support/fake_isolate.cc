#include "support/fake_isolate.h"

#include "platform/symbols.h"
#include "resolve/wasm_module.h"
#include "support/encoders.h"

namespace profiler::test {
namespace {

// Builtins are named through the file that holds them. They run from a copy in the arena.
constexpr std::array<char, kPageSize> kEmbeddedBuiltins = {1};

// Offsets in the builtins. The entry stubs come first.
constexpr size_t kEntryStubSize = 64;
constexpr size_t kAfterInterpreterCall = 256;
constexpr size_t kSomeBuiltin = 512;

constexpr size_t kFrameWords = 12;
constexpr Address kOtherMarker = 2;

}  // namespace

FakeIsolate::FakeIsolate(int version, Leaf leaf) : heap_(version) {
  static const auto symbols = Symbols::Preload(AddressOf(kEmbeddedBuiltins.data()));
  DescribeIsolate();
  const V8Layout& v8 = layout_.v8;
  const Address context = heap_.undefined();
  script_ = heap_.Script("app.js", heap_.undefined());
  const FakeFunction job = heap_.Function("job", script_, 100);
  hot_ = heap_.Function("hot", script_, 200);
  warm_ = heap_.Function("warm", script_, 300);
  tepid_ = heap_.Function("tepid", heap_.Script("", job.shared), 400);
  const FakeFunction tiny = heap_.Function("tiny", script_, 500);
  optimized_ = Optimize(v8.baseline_code_kind + 2, hot_, 200, tiny, 500);
  maglev_ = Optimize(v8.baseline_code_kind + 1, warm_, 300, tiny, 500);
  // The lengths of the prologue and of each bytecode's code, so that the call is in the second's.
  baseline_ = heap_.Code(v8.baseline_code_kind, tepid_.bytecode, "\x08\x08\x10\x10\x30", {});
  MakeAwaitChain();
  MakeWasm();

  registers_.sp = layout_.isolate.stack.end();
  PushEntry(2, 0);
  PushInterpreted(job, 2);
  Push(optimized_ + FakeHeap::kReturnOffset, context, hot_.closure);
  Push(kWasmCode + 1, v8.wasm_frame_marker, wasm_instance_);
  Push(baseline_ + FakeHeap::kReturnOffset, context, tepid_.closure, tepid_.bytecode, context);
  Push(Arena::Get().builtins.start + kSomeBuiltin, v8.exit_frame_marker);
  PushEntry(0, registers_.fp);
  Push(maglev_ + FakeHeap::kReturnOffset, context, warm_.closure);
  // Deoptimized while in its call.
  Push(optimized_ + FakeHeap::kExitOffset, context, hot_.closure);
  PushLeaf(leaf);
}

void FakeIsolate::DescribeIsolate() {
  const Arena& arena = Arena::Get();
  layout_.v8 = heap_.v8();
  IsolateLayout& isolate = layout_.isolate;
  isolate.isolate = arena.isolate.start;
  isolate.stack = arena.stack;
  isolate.code_range = {arena.code.start - kPageSize, arena.builtins.end() - arena.code.start + kPageSize};
  isolate.builtins = {AddressOf(kEmbeddedBuiltins.data()), kEmbeddedBuiltins.size()};
  isolate.builtins_copy = arena.builtins;
  for (size_t i = 0; i < isolate.entry_stubs.size(); i++) {
    isolate.entry_stubs.at(i) = {isolate.builtins.start + i * kEntryStubSize, kEntryStubSize};
  }
  Store<uint8_t>(arena.builtins.start + kAfterInterpreterCall - 5, 0xe8);

  Address slot = isolate.isolate;
  for (Address* known : {&isolate.exit_fp_slot, &isolate.handler_slot, &isolate.fast_call_fp_slot,
                         &isolate.fast_call_pc_slot, &isolate.vm_state_slot}) {
    heap_.Put(*known = slot += kWordSize, 0);
  }
  Store(isolate.handler_slot, arena.stack.end() - kWordSize);
  isolate.undefined = heap_.undefined();
  isolate.roots = {slot + kWordSize, 4 * kWordSize};
  heap_.Put(isolate.roots.start + kWordSize, isolate.undefined);
}

// Its call is at `inlined_start` + 7, in a function inlined at `start` + 5, and so is its check, at + 9.
Address FakeIsolate::Optimize(int kind, const FakeFunction& function, int32_t start,
                              const FakeFunction& inlined, int32_t inlined_start) {
  const V8Layout& v8 = layout_.v8;
  const SourcePosition call{inlined_start + 7, 0};
  const SourcePosition check{inlined_start + 9, 0};
  const PositionTable positions = {{8, {start + 1}},
                                   {FakeHeap::kReturnOffset - 5, call},
                                   {FakeHeap::kCheckOffset, check},
                                   {50, {start + 50}}};
  const bool has_positions = kind != v8.baseline_code_kind + 1 || v8.major != 13;
  const Address weak_bit = 2;
  const std::vector<TranslatedFrame> at_call = {{4, 1}, {6, 3}};
  const std::string first = EncodeTranslation(at_call, v8.translation_operands);
  const std::string second =
      EncodeTranslation({{4, 1}, {0, 3}}, v8.translation_operands, at_call, first.size());
  const Address data = heap_.Array(
      {heap_.ByteArray(first + second),
       heap_.Array({inlined.shared | weak_bit, function.shared, Smi(0), inlined.shared}),
       heap_.Object(v8.types.shared_function_info_wrapper, {{field::kSharedWrapperTarget, function.shared}}),
       heap_.ByteArray(EncodeInlinedCalls({{{start + 5}, 0}})),
       // The first exit, the counts of eager and lazy points, and each point's bytecode offset, translation
       // and pc.
       Smi(FakeHeap::kExitOffset), Smi(0), Smi(2), Smi(6), Smi(0), Smi(FakeHeap::kReturnOffset), Smi(0),
       Smi(static_cast<int32_t>(first.size())), Smi(-1)});
  return heap_.Code(kind, data, has_positions ? EncodePositions(positions, v8.has_unsigned_code_offsets) : "",
                    {{FakeHeap::kExitOffset, call}, {FakeHeap::kExitOffset + 4, check}});
}

// `feed`, an async generator, awaits Promise.all of a `then` of the promise of `load`, which awaits the job.
void FakeIsolate::MakeAwaitChain() {
  const V8Layout& v8 = layout_.v8;
  const InstanceTypes& types = v8.types;
  const auto promise_with = [&](Address handler, Address derived) {
    first_reaction_ = heap_.Object(types.promise_reaction, {{v8.microtask_fields, Smi(0)},
                                                            {v8.microtask_fields + kWord, heap_.undefined()},
                                                            {v8.microtask_fields + 2 * kWord, handler},
                                                            {v8.microtask_fields + 3 * kWord, derived}});
    return heap_.Object(types.promise, {{field::kPromiseReactions, first_reaction_}});
  };
  const auto resumer = [&](int type, Address closure, int continuation, Address result) {
    return heap_.Closure(
        {heap_.Object(type, {{field::kGeneratorFunction, closure},
                             {field::kGeneratorSuspendedOffset, Smi(v8.bytecode_data - 1 + 4)},
                             {field::kGeneratorContinuation, Smi(continuation)},
                             {field::kAsyncFunctionPromise, result}})});
  };

  Address promise = last_promise_ = heap_.Object(types.promise, {{field::kPromiseReactions, Smi(0)}});
  const Address request =
      heap_.Object(types.async_generator_request, {{field::kAsyncGeneratorRequestPromise, promise}});
  promise = promise_with(
      resumer(types.async_generator, heap_.Function("feed", script_, 600).closure, 0, request), 0);
  const Address capability =
      heap_.Object(types.promise_capability, {{field::kPromiseCapabilityPromise, promise}});
  promise = promise_with(heap_.Closure({Smi(1), capability}), 0);
  promise = promise_with(hot_.closure, promise);
  promise = promise_with(
      resumer(types.async_function, heap_.Function("load", script_, 700).closure, 0, promise), 0);

  constexpr int kExecuting = -2;
  const Address job =
      heap_.Object(types.first_microtask,
                   {{v8.microtask_fields + 2 * kWord, resumer(types.async_function, 0, kExecuting, promise)},
                    {v8.microtask_fields + 3 * kWord, heap_.undefined()}});
  heap_.Put(layout_.isolate.roots.start + 2 * kWordSize, job);
}

void FakeIsolate::MakeWasm() {
  const WasmLayout& wasm = *WasmLayout::Of(layout_.v8.major);
  const std::string binary = WasmBinary(WasmExportSection({{2, "fresh"}}) + WasmNameSection({{1, "bridge"}}));
  const Address module = heap_.Words(std::vector<Address>(10));
  const auto code = [&](Address start, int32_t index) {
    const Address object = heap_.Words({module, start, 0, 0, 0, 0, 0, 0});
    Store<int32_t>(object + wasm.code_size, kWasmCodeSize);
    Store(object + wasm.code_index, index);
    return object;
  };
  const Address header = module + 3 * kWordSize;
  const Address jump_table = kWasmCode - kWasmCodeSize;
  const Address root = heap_.Words({0, header, 0, 0, jump_table, code(jump_table, WasmCode::kNoFunction)});
  Store(root + 3 * kWordSize, heap_.Words({0, root, 0, 0, kWasmCode, code(kWasmCode, 1)}));
  const Address fresh = heap_.Words({code(kWasmCode + kWasmCodeSize, 2)});
  Store(module + kWordSize, heap_.Words({heap_.Bytes(binary), binary.size()}));
  Store(header + kWordSize, std::array<Address, 6>{root, root, 0, 2, fresh, fresh + kWordSize});

  const int type = layout_.v8.types.last_context;
  wasm_instance_ = heap_.Object(type, {{kWord, heap_.Words({0, 0, 0, heap_.Words({module})})}});
  for (auto offset = wasm.path_to_managed.rbegin(); offset != wasm.path_to_managed.rend(); ++offset) {
    if (*offset != 0) wasm_instance_ = heap_.Object(type, {{*offset, wasm_instance_}});
  }
}

void FakeIsolate::CallFrameless(Address pc) {
  heap_.Put(registers_.sp -= kWordSize, std::exchange(registers_.pc, pc));
}

void FakeIsolate::Push(Address pc, Address marker, Address function, Address bytecode, Address offset) {
  CallFrameless(pc);
  heap_.Put(registers_.sp -= kWordSize, registers_.fp);
  const Address fp = registers_.fp = registers_.sp;
  registers_.sp -= kFrameWords * kWordSize;
  heap_.Put(fp + field::kFrameContextOrMarker, marker);
  heap_.Put(fp + field::kFrameFunction, function);
  heap_.Put(fp + field::kFrameBytecodeArray, bytecode);
  heap_.Put(fp + field::kFrameBytecodeOffset, offset);
}

void FakeIsolate::PushEntry(size_t stub, Address exit_fp) {
  Push(Arena::Get().builtins.start + stub * kEntryStubSize + 1, kOtherMarker);
  const Address saved = registers_.fp + kCpuLayout.entry_frame_exit_fp;
  heap_.Put(saved, exit_fp);
  heap_.Put(saved - kWordSize, 0);
  heap_.Put(saved - 2 * kWordSize, 0);
}

void FakeIsolate::PushInterpreted(const FakeFunction& function, int offset) {
  Push(Arena::Get().builtins.start + kAfterInterpreterCall, heap_.undefined(), function.closure,
       function.bytecode, Smi(layout_.v8.bytecode_data - 1 + offset));
}

void FakeIsolate::PushLeaf(Leaf leaf) {
  const V8Layout& v8 = layout_.v8;
  const Address context = heap_.undefined();
  const Address builtin = Arena::Get().builtins.start + kSomeBuiltin;
  switch (leaf) {
    case Leaf::kOptimized:
      return Push(optimized_ + 10, context, hot_.closure);
    case Leaf::kOptimizedEpilogue:
      registers_.pc = optimized_ + FakeHeap::kReturnOffset;
      return CallFrameless(optimized_ + FakeHeap::kEpilogueOffset);
    case Leaf::kMaglev:
      return Push(maglev_ + FakeHeap::kReturnOffset + 2, context, warm_.closure);
    case Leaf::kInterpreter:
      PushInterpreted(tepid_, 0);
      registers_.bytecode_offset = v8.bytecode_data - 1 + 6;
      return CallFrameless(builtin);
    case Leaf::kBuiltinFromBaseline:
      Push(baseline_ + FakeHeap::kReturnOffset, context, tepid_.closure, tepid_.bytecode, context);
      return CallFrameless(builtin);
    case Leaf::kWasm:
      return Push(kWasmCode + kWasmCodeSize, v8.wasm_frame_marker, wasm_instance_);
    case Leaf::kRegExp:
      Push(builtin, kOtherMarker);
      Push(heap_.Code(v8.regexp_code_kind, 0, "", {}) + 10, kOtherMarker);
      heap_.Put(registers_.fp + kCpuLayout.regexp_frame_isolate, layout_.isolate.isolate);
      return heap_.Put(registers_.fp + kCpuLayout.regexp_frame_expression,
                       heap_.Object(v8.types.regexp, {{field::kRegExpSource, heap_.String("a+b")}}));
    case Leaf::kRuntime:
    case Leaf::kCollection:
      Push(builtin, v8.exit_frame_marker);
      Store(layout_.isolate.exit_fp_slot, registers_.fp);
      heap_.Put(registers_.fp + field::kFrameArguments + 3 * kWordSize, context);
      return Push(leaf == Leaf::kRuntime ? AddressOf(reinterpret_cast<const void*>(&Varint)) : 0, 0);
  }
}

}  // namespace profiler::test
