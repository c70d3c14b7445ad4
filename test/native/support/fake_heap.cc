#include "support/fake_heap.h"

#include <sys/mman.h>

#include <algorithm>

#include "support/encoders.h"
#include "support/fuzz.h"

namespace profiler::test {
namespace {

constexpr int kOtherType = 200;

Arena MapArena() {
  // Where no sanitizer keeps memory and the kernel puts nothing else, so that the hole stays a hole.
  constexpr Address kWish = 0x4000'0000;
  constexpr size_t kSize = 20 * kPageSize;
  void* start = mmap(reinterpret_cast<void*>(kWish), kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Require(start != MAP_FAILED);
  Arena arena{};
  arena.whole = {AddressOf(start), kSize};
  Address next = arena.whole.start;
  const auto open = [&next](size_t pages) {
    const AddressRange range{next + kPageSize, pages * kPageSize};
    Require(mprotect(reinterpret_cast<void*>(range.start), range.size, PROT_READ | PROT_WRITE) == 0);
    next = range.end();
    return range;
  };
  arena.isolate = open(1);
  arena.heap = open(3);
  arena.code = open(1);
  arena.builtins = open(1);
  arena.stack = open(1);
  arena.forbidden = arena.heap.end();
  arena.unmapped = arena.code.end();
  Require(munmap(reinterpret_cast<void*>(arena.unmapped), kPageSize) == 0);
  return arena;
}

V8Layout MakeLayout(int version) {
  constexpr std::array<std::pair<int, int>, FakeHeap::kVersionCount> kVersions = {
      {{11, 3}, {12, 4}, {13, 6}, {14, 6}}};
  V8Layout v8{};
  // It finds the version's own offsets, and then none of the constants that a real V8 exports.
  v8.Load(kVersions.at(version).first, kVersions.at(version).second);
  Require(v8.major == kVersions.at(version).first);
  std::array<int, sizeof(InstanceTypes) / sizeof(int)> types{};
  for (size_t i = 0; i < types.size(); i++) types[i] = kOtherType + 1 + static_cast<int>(i);
  v8.types = Load<InstanceTypes>(AddressOf(types.data()));
  v8.bytecode_data = 64;
  v8.baseline_code_kind = 10;
  v8.deopt_literals_index = 1;
  v8.deopt_function_index = 2;
  v8.deopt_inlining_index = 3;
  v8.exit_frame_marker = 6;
  v8.wasm_frame_marker = 8;
  return v8;
}

std::string Instructions() {
  std::string code(FakeHeap::kCodeSize, '\x90');
  const auto put = [&code](size_t offset, const std::string& bytes) {
    code.replace(offset, bytes.size(), bytes);
  };
  put(0, "\x55\x48\x89\xe5");
  put(FakeHeap::kReturnOffset - 5, "\xe8" + LittleEndian(1 << 20, 4));
  put(FakeHeap::kCheckOffset,
      "\x0f\x84" + LittleEndian(FakeHeap::kExitOffset - FakeHeap::kCheckOffset - 2, 4));
  put(FakeHeap::kEpilogueOffset - 4, "\x48\x8b\xe5\x5d");
  put(FakeHeap::kExitOffset - 4, "\xeb\xf8\xcc");
  put(FakeHeap::kExitOffset, "\x41\xff\x55\x08\x41\xff\x55\x10");
  return code;
}

}  // namespace

const Arena& Arena::Get() {
  static const Arena arena = MapArena();
  return arena;
}

FakeHeap::FakeHeap(int version) : top_(Arena::Get().heap.start), code_top_(Arena::Get().code.start) {
  static const std::array<V8Layout, kVersionCount> layouts = {MakeLayout(0), MakeLayout(1), MakeLayout(2),
                                                              MakeLayout(3)};
  v8_ = layouts.at(version);
  const Arena& arena = Arena::Get();
  for (const AddressRange& range : arena.parts()) {
    std::memset(reinterpret_cast<void*>(range.start), 0, range.size);
  }
  meta_map_ = Allocate(2 * kWordSize) + kHeapObjectTag;
  Set(meta_map_, field::kMap, meta_map_);
  undefined_ = Object(kOtherType, {});

  // A string whose characters would run into the forbidden page.
  const Address last = arena.heap.end() - 3 * kWordSize + kHeapObjectTag;
  Set(last, field::kMap, MapOf(string_type::kOneByte));
  Set32(last, field::kStringLength, 40);
  objects_.push_back(last);
}

void FakeHeap::Put(Address address, Address value) {
  Store(address, value);
  slots_.push_back(address);
}

void FakeHeap::Set32(Address object, int offset, uint32_t value) {
  Store(FieldAddress(object, offset), value);
  slots_.push_back(FieldAddress(object, offset) / kWordSize * kWordSize);
}

void FakeHeap::Fill(Address address, std::string_view bytes) {
  bytes.copy(reinterpret_cast<char*>(address), bytes.size());
  for (size_t offset = 0; offset < bytes.size(); offset += kWordSize) slots_.push_back(address + offset);
}

Address FakeHeap::Allocate(size_t size) {
  const Address address = std::exchange(top_, top_ + (size + kWordSize - 1) / kWordSize * kWordSize);
  Require(top_ + 3 * kWordSize <= Arena::Get().heap.end());
  return address;
}

Address FakeHeap::Bytes(std::string_view bytes) {
  const Address address = Allocate(bytes.size());
  Fill(address, bytes);
  return address;
}

Address FakeHeap::Words(const std::vector<Address>& words) {
  return Bytes({reinterpret_cast<const char*>(words.data()), words.size() * kWordSize});
}

Address FakeHeap::MapOf(int type) {
  Address& map = maps_[type];
  if (map == 0) objects_.push_back(map = Words({meta_map_, Smi(type)}) + kHeapObjectTag);
  return map;
}

Address FakeHeap::Object(int type, const Fields& fields) {
  const Address map = MapOf(type);
  int last = field::kArrayLength;
  for (const auto& [offset, value] : fields) last = std::max(last, offset);
  const Address object = Allocate(last + kWordSize) + kHeapObjectTag;
  Set(object, field::kMap, map);
  for (const auto& [offset, value] : fields) Set(object, offset, value);
  objects_.push_back(object);
  return object;
}

Address FakeHeap::Array(const std::vector<Address>& elements) {
  const Address array = Object(kOtherType, {{field::kArrayLength, Smi(static_cast<int>(elements.size()))}});
  Words(elements);
  return array;
}

Address FakeHeap::ByteArray(std::string_view bytes) {
  const Address array =
      Object(v8_.types.byte_array, {{field::kArrayLength, Smi(static_cast<int>(bytes.size()))}});
  Bytes(bytes);
  return array;
}

Address FakeHeap::String(int type, size_t length, const Fields& fields) {
  const Address string = Object(type, fields);
  Set32(string, field::kStringLength, length);
  return string;
}

Address FakeHeap::String(std::string_view latin1) {
  const Address string = String(string_type::kOneByte, latin1.size(), {});
  Bytes(latin1);
  return string;
}

// Its source has a piece of every shape.
Address FakeHeap::Script(std::string_view name, Address evaluated_by) {
  const Address sliced = String(
      string_type::kSliced, 4,
      {{field::kSlicedOrThinStringTarget, String("..a;\r\n..")}, {field::kSlicedStringOffset, Smi(2)}});
  const Address external =
      String(string_type::kExternal, 2, {{field::kExternalStringData, Bytes("\x28\x20\xac\x20")}});
  const Address thin = String(string_type::kThin, 2, {{field::kSlicedOrThinStringTarget, external}});
  const Address source =
      String(string_type::kCons, 6, {{field::kConsStringFirst, sliced}, {field::kConsStringSecond, thin}});
  return Object(v8_.types.script, {{field::kScriptSource, source},
                                   {field::kScriptName, String(name)},
                                   {field::kScriptId, Smi(++script_count_)},
                                   {field::kScriptEvalFrom, evaluated_by},
                                   {field::kScriptSourceUrl, undefined_},
                                   {field::kScriptSourceMappingUrl, undefined_}});
}

FakeFunction FakeHeap::Function(std::string_view name, Address script, int32_t start) {
  constexpr int kHasInferredName = 1 << 14;
  const bool is_new = v8_.has_scope_positions_first;
  const int positions = field::kScopeInfoAfterCounts + (is_new ? 0 : kWord);
  const Address scope = Object(v8_.types.scope_info,
                               {{field::kScopeInfoFlags, is_new ? kHasInferredName : Smi(kHasInferredName)},
                                {field::kScopeInfoLocalCount, Smi(0)},
                                {positions, Smi(start)},
                                {positions + kWord, Smi(start + 100)},
                                {field::kScopeInfoAfterCounts + (is_new ? 2 * kWord : 0), String(name)}});

  constexpr Address kFourShortBytecodes = 0x0005'0005'0005'0005;
  PositionTable table = {{kFunctionEntry, {start}}};
  for (int offset = 0; offset < kWord; offset += 2) table.push_back({offset, {start + 1 + offset}});
  FakeFunction function{};
  function.bytecode =
      Object(v8_.types.bytecode_array,
             {{field::kArrayLength, Smi(kWord)},
              {v8_.bytecode_positions, ByteArray(EncodePositions(table, v8_.has_unsigned_code_offsets))},
              {v8_.bytecode_data, kFourShortBytecodes}});
  function.shared = Object(v8_.types.shared_function_info, {{field::kSharedFunctionData, function.bytecode},
                                                            {v8_.shared_name_or_scope, scope},
                                                            {v8_.shared_script, script},
                                                            {v8_.shared_flags, 0}});
  function.closure = Object(v8_.types.first_function, {{v8_.function_shared, function.shared}});
  return function;
}

Address FakeHeap::Closure(const std::vector<Address>& context_slots) {
  std::vector<Address> slots = {undefined_, undefined_};
  slots.insert(slots.end(), context_slots.begin(), context_slots.end());
  const Address shared = Object(v8_.types.shared_function_info, {{v8_.shared_script, undefined_}});
  return Object(v8_.types.first_function,
                {{v8_.function_shared, shared}, {v8_.function_context, Array(slots)}});
}

Address FakeHeap::Code(int kind, Address data, std::string_view positions, const PositionTable& exits) {
  constexpr size_t kAlignment = 64;
  const Address body = code_top_ + kAlignment;
  code_top_ += 4 * kAlignment;
  const Address code = Object(v8_.types.code, {{v8_.code_deopt_data, data},
                                               {v8_.code_positions, ByteArray(positions)},
                                               {field::kCodeInstructionStart, body},
                                               {56, 0}});
  Set32(code, v8_.code_flags, kind);
  Set32(code, v8_.code_instruction_size, kCodeSize);

  const Address stream = body - v8_.instruction_stream_header + kHeapObjectTag;
  Set(stream, field::kMap, MapOf(v8_.types.instruction_stream));
  Set(stream, field::kInstructionStreamCode, code);
  const Address relocations = ByteArray(EncodeDeoptExits(exits, v8_.first_deopt_relocation));
  if (v8_.code_relocations != 0) {
    Set(code, v8_.code_relocations, relocations);
  } else {
    Set(stream, field::kInstructionStreamRelocations, relocations);
  }
  Fill(body, Instructions() + EncodeMaglevSafepoints({{kReturnOffset, kExitOffset, 0}}, 1,
                                                     v8_.safepoints_start_with_slots));
  return body;
}

}  // namespace profiler::test
