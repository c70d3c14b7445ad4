// These show that the fake isolate is read to its end, so that the fuzzer's changes to it reach every reader.
// That the layouts are V8's is for the tests that run on Node.
#include <sys/mman.h>

#include "support/check.h"
#include "support/fake_isolate.h"
#include "support/stack_reading.h"

namespace profiler::test {
namespace {

constexpr std::string_view kAwaiting = "await:feed@605 await:load@705 ";
constexpr std::string_view kCallers =
    "job@103 hot@205 tiny@507 [wasm:bridge] tepid@403 warm@305 tiny@507 hot@205 tiny@507";

std::string Read(FakeIsolate& isolate, Activity activity = Activity::kRunning) {
  StackReading reading(isolate.layout(), true);
  reading.Capture(isolate.registers());
  return reading.reader().Describe(reading.Resolve(activity).stack);
}

std::string Sound(const std::string& leaf) { return std::string(kAwaiting).append(kCallers) + " " + leaf; }

TEST(ReadsEveryKindOfFrameInEveryVersion) {
  for (int version = 0; version < FakeHeap::kVersionCount; version++) {
    const auto read = [version](Leaf leaf, Activity activity = Activity::kRunning) {
      FakeIsolate isolate(version, leaf);
      return Read(isolate, activity);
    };
    const bool lacks_positions = FakeHeap(version).v8().major == 13;
    EXPECT_EQ(read(Leaf::kOptimized), Sound("hot@201"));
    EXPECT_EQ(read(Leaf::kOptimizedEpilogue), Sound("hot@250"));
    EXPECT_EQ(read(Leaf::kMaglev), Sound(lacks_positions ? "warm@305~ tiny" : "warm@305 tiny@507"));
    EXPECT_EQ(read(Leaf::kInterpreter), Sound("tepid@407 [builtin:]"));
    EXPECT_EQ(read(Leaf::kBuiltinFromBaseline), Sound("tepid@403 [builtin:]"));
    EXPECT_EQ(read(Leaf::kRuntime), Sound("[native:profiler::test::Varint]"));
    EXPECT_EQ(read(Leaf::kRegExp), Sound("[regexp:/a+b/]"));
    EXPECT_EQ(read(Leaf::kWasm), Sound("[wasm:fresh]"));
    EXPECT_EQ(read(Leaf::kCollection, Activity::kMinorGc), Sound("[gc:scavenge]"));
  }
}

// The fp of the frame this many calls above the top one.
Address FrameAbove(FakeIsolate& isolate, int calls) {
  Address fp = isolate.registers().fp;
  for (; calls > 0; calls--) fp = Load(fp);
  return fp;
}

TEST(CopiesNoFrameAgainWhoseVariablesAloneHaveChanged) {
  FakeIsolate isolate(0, Leaf::kOptimized);
  StackReading reading(isolate.layout(), true);
  EXPECT(reading.Capture(isolate.registers()) > 0);
  const Address optimized_caller = FrameAbove(isolate, 1);
  // The second pair looks like the slots of an interpreted frame.
  for (const Address variable : {Smi(5), isolate.script()}) {
    Store(optimized_caller + field::kFrameBytecodeArray, variable);
    Store(optimized_caller + field::kFrameBytecodeOffset, Smi(9));
    EXPECT_EQ(reading.Capture(isolate.registers()), 0);
    EXPECT_EQ(reading.reader().Describe(reading.Resolve(Activity::kRunning).stack), Sound("hot@201"));
  }
}

TEST(FollowsAnInterpretedCallerFromCallToCall) {
  FakeIsolate isolate(0, Leaf::kOptimized);
  StackReading reading(isolate.layout(), true);
  const Address offset_in_job = FrameAbove(isolate, 8) + field::kFrameBytecodeOffset;
  const auto has_call_at = [&](int offset, std::string_view call) {
    Store(offset_in_job, Smi(isolate.layout().v8.bytecode_data - 1 + offset));
    reading.Capture(isolate.registers());
    return reading.reader().Describe(reading.Resolve(Activity::kRunning).stack).find(call) !=
           std::string::npos;
  };
  for (int round = 0; round < 2; round++) {
    EXPECT(has_call_at(2, " job@103 "));
    EXPECT(has_call_at(6, " job@107 "));
  }
}

TEST(LeavesUnplacedAStackThatLeadsNowhere) {
  const Arena& arena = Arena::Get();
  for (const Address fp :
       {Address{0}, Address{3}, arena.forbidden, arena.unmapped, arena.stack.end(), ~Address{7}}) {
    FakeIsolate isolate(0, Leaf::kOptimized);
    Store(isolate.registers().fp, fp);
    EXPECT_EQ(Read(isolate), "[unreadable] hot@201");
    isolate.registers().fp = fp;
    EXPECT_EQ(Read(isolate), "[unreadable]");
    isolate.registers().sp = fp;
    EXPECT_EQ(Read(isolate), "[unreadable]");
  }
}

TEST(StopsAtAFrameThatIsItsOwnCaller) {
  FakeIsolate isolate(0, Leaf::kOptimized);
  Store(isolate.registers().fp, isolate.registers().fp);
  EXPECT_EQ(Read(isolate), "[unreadable] hot@201");
}

TEST(CutsACircleOfPromises) {
  FakeIsolate isolate(1, Leaf::kOptimized);
  isolate.heap().Set(isolate.last_promise(), field::kPromiseReactions, isolate.first_reaction());
  const std::string stack = Read(isolate);
  EXPECT_EQ(stack.substr(0, stack.find(' ')), "[cut]");
  EXPECT_EQ(stack.substr(stack.size() - Sound("hot@201").size()), Sound("hot@201"));
}

TEST(EndsTheAwaitingCallersAtAPageThatCannotBeRead) {
  for (const Address page : {Arena::Get().forbidden, Arena::Get().unmapped}) {
    FakeIsolate isolate(2, Leaf::kOptimized);
    isolate.heap().Set(isolate.first_reaction(), field::kMap, page + kHeapObjectTag);
    EXPECT_EQ(Read(isolate), std::string(kCallers) + " hot@201");
  }
}

TEST(AsksAgainAboutPagesThatAScavengeMayHaveUnmapped) {
  FakeIsolate isolate(0, Leaf::kOptimized);
  SampleRing ring(1 << 16);
  StackWalker walker(isolate.layout());
  EXPECT(walker.Capture(isolate.registers(), {}, ring));
  walker.ForgetPages();
  const AddressRange heap = Arena::Get().heap;
  EXPECT_EQ(mprotect(reinterpret_cast<void*>(heap.start), heap.size, PROT_NONE), 0);
  EXPECT(walker.Capture(isolate.registers(), {}, ring));
  EXPECT_EQ(mprotect(reinterpret_cast<void*>(heap.start), heap.size, PROT_READ | PROT_WRITE), 0);
}

TEST(ReadsStringsOfEveryShapeAndRefusesACircularOne) {
  FakeIsolate isolate(0, Leaf::kOptimized);
  HeapReader heap(isolate.layout().v8);
  const Address source = heap.Field(isolate.script(), field::kScriptSource);
  EXPECT_EQ(heap.String(source, 6).value_or(Text()).ToUtf8(), "a;\r\n\u2028\u20ac");
  EXPECT(!heap.String(source, 5));
  isolate.heap().Set(source, field::kConsStringFirst, source);
  heap.ForgetPages();
  EXPECT(!heap.String(source, 6));
}

}  // namespace
}  // namespace profiler::test
