#ifndef PROFILER_TEST_FAKE_ISOLATE_H_
#define PROFILER_TEST_FAKE_ISOLATE_H_

#include "platform/cpu.h"
#include "support/fake_heap.h"

namespace profiler::test {

// What the thread was doing when the signal came.
enum class Leaf : uint8_t {
  kOptimized,
  kOptimizedEpilogue,
  kMaglev,
  kInterpreter,
  kBuiltinFromBaseline,
  kRuntime,
  kRegExp,
  kWasm,
  kCollection,
};
constexpr int kLeafCount = 9;

// A sound isolate, stopped with a frame of every kind on its stack and a chain of callers that await it.
class FakeIsolate {
 public:
  FakeIsolate(int version, Leaf leaf);

  const Layout& layout() const { return layout_; }
  FakeHeap& heap() { return heap_; }
  cpu::Registers& registers() { return registers_; }

  // Places that tests spoil.
  Address last_promise() const { return last_promise_; }
  Address first_reaction() const { return first_reaction_; }
  Address script() const { return script_; }
  Address wasm_instance() const { return wasm_instance_; }
  // Of the function that is in the module's tree of code. The one in its list of new code follows.
  static constexpr Address kWasmCode = 0x1100;
  static constexpr Address kWasmCodeSize = 0x100;

 private:
  void DescribeIsolate();
  void MakeAwaitChain();
  void MakeWasm();
  Address Optimize(int kind, const FakeFunction& function, int32_t start, const FakeFunction& inlined,
                   int32_t inlined_start);

  // Calls from the frame on top, and leaves the new one standing at `pc`.
  void Push(Address pc, Address marker, Address function = 0, Address bytecode = 0, Address offset = 0);
  void PushEntry(size_t stub, Address exit_fp);
  void PushInterpreted(const FakeFunction& function, int offset);
  void CallFrameless(Address pc);
  void PushLeaf(Leaf leaf);

  FakeHeap heap_;
  Layout layout_{};
  cpu::Registers registers_;
  Address script_ = 0;
  Address first_reaction_ = 0;
  Address last_promise_ = 0;
  Address wasm_instance_ = 0;
  FakeFunction hot_{};
  FakeFunction warm_{};
  FakeFunction tepid_{};
  Address optimized_ = 0;
  Address maglev_ = 0;
  Address baseline_ = 0;
};

}  // namespace profiler::test

#endif  // PROFILER_TEST_FAKE_ISOLATE_H_
