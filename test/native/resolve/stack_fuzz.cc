// Whatever words lie on the stack, in the heap and in the registers, reading them ends, never faults, and
// gives a stream that the format allows. The input is a list of changes to a sound isolate, with samples in
// between.
#include <algorithm>

#include "support/fake_isolate.h"
#include "support/stack_reading.h"

// The linker sends the walker's question here. A wild pointer may lead to memory that is readable but belongs
// to the sanitizer, which would report the read.
bool KernelSaysIsReadable(profiler::Address address) asm("__real__ZN8profiler2os10IsReadableEm");
bool IsReadableInArena(profiler::Address address) asm("__wrap__ZN8profiler2os10IsReadableEm");
bool IsReadableInArena(profiler::Address address) {
  return profiler::test::Arena::Get().whole.Contains(address) && KernelSaysIsReadable(address);
}

namespace profiler::test {
namespace {

constexpr int kMaxSteps = 48;

template <typename List>
auto Pick(ByteCursor& input, const List& list) {
  return list[input.LittleEndian(2) % list.size()];
}

Address WildPointer(ByteCursor& input) {
  const Arena& arena = Arena::Get();
  const std::array<Address, 8> edges = {0,
                                        arena.forbidden,
                                        arena.unmapped,
                                        arena.stack.start,
                                        arena.stack.end(),
                                        arena.builtins.start,
                                        Address{1} << 47,
                                        Address{1} << 63};
  return Pick(input, edges) + static_cast<int8_t>(input.Byte());
}

Address NewWord(ByteCursor& input, Address old, const FakeHeap& heap) {
  const Arena& arena = Arena::Get();
  switch (input.Byte() % 12) {
    case 0:
    case 1:
      return Pick(input, heap.objects());
    case 2:
      return Load(Pick(input, heap.slots()));
    case 3:
      return Pick(input, heap.slots());
    case 4:
      return WildPointer(input);
    case 5:
      return Smi(static_cast<int8_t>(input.Byte()));
    case 6:
      return arena.code.start + input.LittleEndian(2) % 1024;
    case 7:
      return arena.builtins.start + input.LittleEndian(2) % 1024;
    case 8:
      return old + static_cast<int8_t>(input.Byte());
    case 9:
      return old + Smi(static_cast<int8_t>(input.Byte()));
    case 10: {
      const int shift = input.Byte() % 57;
      return old ^ Address { input.Byte() } << shift;
    }
    default:
      return input.LittleEndian(kWordSize);
  }
}

// Building an isolate takes far longer than reading it, so each is built once and its memory put back.
class KeptIsolate {
 public:
  KeptIsolate(int version, Leaf leaf) : isolate_(version, leaf), registers_(isolate_.registers()) {
    for (const AddressRange& part : Arena::Get().parts())
      memory_[part.start].assign(reinterpret_cast<const char*>(part.start), part.size);
  }

  FakeIsolate& Restored() {
    for (const auto& [start, bytes] : memory_) bytes.copy(reinterpret_cast<char*>(start), bytes.size());
    isolate_.registers() = registers_;
    return isolate_;
  }

 private:
  FakeIsolate isolate_;
  cpu::Registers registers_;
  std::map<Address, std::string> memory_;
};

FakeIsolate& SoundIsolate(int version, Leaf leaf) {
  static std::map<std::pair<int, Leaf>, KeptIsolate> kept;
  return kept.try_emplace({version, leaf}, version, leaf).first->second.Restored();
}

void SpoilStacks(std::string_view bytes) {
  ByteCursor input(bytes);
  const int version = input.Byte();
  FakeIsolate& isolate =
      SoundIsolate(version % FakeHeap::kVersionCount, static_cast<Leaf>(input.Byte() % kLeafCount));
  StackReading reading(isolate.layout(), version >= 128);
  cpu::Registers& registers = isolate.registers();
  const FakeHeap& heap = isolate.heap();
  const std::array<Address, 5> in_registers = {AddressOf(&registers.pc), AddressOf(&registers.sp),
                                               AddressOf(&registers.fp), AddressOf(registers.links.data()),
                                               AddressOf(&registers.bytecode_offset)};
  const auto spoil = [&](Address slot) { Store(slot, NewWord(input, Load(slot), heap)); };
  const auto resolve = [&](Activity activity) {
    const ResolvedStack result = reading.Resolve(activity);
    Require(result.stack <= reading.reader().stack_count() && result.kind < SampleKind::kIdle);
  };

  reading.Capture(registers);
  for (int step = 0; step < kMaxSteps && !input.is_at_end(); step++) {
    const int choice = input.Byte();
    if (choice < 160) {
      spoil(Pick(input, heap.slots()));
    } else if (choice < 192) {
      spoil(Arena::Get().stack.end() - kWordSize * (1 + input.Byte()));
    } else if (choice < 232) {
      spoil(Pick(input, in_registers));
    } else if (choice < 244) {
      reading.Capture(registers);
    } else if (choice < 252) {
      // The heap may have changed since the capture, as it does before the collector looks.
      resolve(static_cast<Activity>(choice % 5));
    } else {
      reading.ForgetAddresses();
    }
  }
  reading.Capture(registers);
  resolve(Activity::kRunning);
}

}  // namespace
}  // namespace profiler::test

FUZZ_WITH(profiler::test::SpoilStacks)
