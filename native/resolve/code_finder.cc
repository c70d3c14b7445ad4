#include "resolve/code_finder.h"

namespace profiler {
namespace {

constexpr size_t kMaxCodeSize = size_t{16} << 20;

}  // namespace

void CodeFinder::ForgetAddresses() {
  last_found_ = nullptr;
  by_end_.clear();
  codes_.clear();
  positions_by_array_.Clear();
  positions_by_function_.Clear();
  bytecode_positions_.clear();
}

// The Code of the InstructionStream whose body starts here, or 0.
Address CodeFinder::CodeStartingAt(Address body) {
  const V8Layout& v8 = layout_.v8;
  const Address stream = body - v8.instruction_stream_header + kHeapObjectTag;
  const Address map = heap_.Field(stream, field::kMap);
  // The map is read-only, so it never moves.
  if (instruction_stream_map_ == 0 ? heap_.TypeOf(stream) != v8.types.instruction_stream
                                   : map != instruction_stream_map_) {
    return 0;
  }
  const Address code = heap_.Field(stream, field::kInstructionStreamCode);
  if (heap_.TypeOf(code) != v8.types.code || heap_.Field(code, field::kCodeInstructionStart) != body)
    return 0;
  instruction_stream_map_ = map;
  return code;
}

CompiledCode* CodeFinder::Find(Address pc) {
  if (!layout_.isolate.IsCompiledCode(pc)) return nullptr;
  if (last_found_ != nullptr && last_found_->instructions.Contains(pc)) return last_found_;
  const auto after = by_end_.upper_bound(pc);
  if (after != by_end_.end() && after->second->instructions.Contains(pc)) return last_found_ = after->second;
  return last_found_ = FindNew(pc);
}

CompiledCode* CodeFinder::FindNew(Address pc) {
  char is_mapped = 0;
  for (Address body = pc & ~(kCpuLayout.code_alignment - 1);
       pc - body < kMaxCodeSize && heap_.Read(body, &is_mapped, 1); body -= kCpuLayout.code_alignment) {
    const Address object = CodeStartingAt(body);
    if (object == 0) continue;
    const AddressRange instructions{body, heap_.Field<uint32_t>(object, layout_.v8.code_instruction_size)};
    if (!instructions.Contains(pc)) break;
    CompiledCode& code = codes_.emplace_back();
    code.object = object;
    code.instructions = instructions;
    Describe(&code);
    return by_end_[instructions.end()] = &code;
  }
  return nullptr;
}

PositionTable CodeFinder::ReadPositions(Address byte_array) {
  return DecodePositions(heap_.ByteArray(byte_array).value_or(""), layout_.v8.has_unsigned_code_offsets);
}

void CodeFinder::Describe(CompiledCode* code) {
  const V8Layout& v8 = layout_.v8;
  const auto kind = static_cast<int>(heap_.Field<uint32_t>(code->object, v8.code_flags) & kCodeKindMask);
  const Address data = heap_.Field(code->object, v8.code_deopt_data);
  const Address table = heap_.Field(code->object, v8.code_positions);

  if (kind == v8.regexp_code_kind) {
    code->kind = CompiledCode::Kind::kRegExp;
  } else if (kind == v8.baseline_code_kind) {
    code->kind = CompiledCode::Kind::kBaseline;
    const bool is_wrapped = heap_.TypeOf(data) == v8.types.interpreter_data;
    const Address array = is_wrapped ? heap_.Field(data, field::kInterpreterDataBytecode) : data;
    if (heap_.TypeOf(array) != v8.types.bytecode_array) return;
    const auto length = static_cast<size_t>(SmiValue(heap_.Field(array, field::kArrayLength)));
    const std::string bytecode = heap_.Bytes(FieldAddress(array, v8.bytecode_data), length);
    code->bytecode_array = array;
    code->positions = MapBaselinePositions(heap_.ByteArray(table).value_or(""), bytecode, v8.bytecode_sizes,
                                           BytecodePositions(array));
  } else if (kind > v8.baseline_code_kind) {
    code->kind = CompiledCode::Kind::kOptimized;
    code->is_maglev = kind == v8.baseline_code_kind + kMaglevAfterBaseline;
    code->deopt_data = data;
    code->positions = ReadPositions(table);
    code->function = heap_.Element(data, v8.deopt_function_index);
    if (heap_.TypeOf(code->function) == v8.types.shared_function_info_wrapper) {
      code->function = heap_.Field(code->function, field::kSharedWrapperTarget);
    }
    if (heap_.TypeOf(code->function) != v8.types.shared_function_info) code->function = 0;
    code->literals = heap_.Element(data, v8.deopt_literals_index);
    code->inlined_calls =
        DecodeInlinedCalls(heap_.ByteArray(heap_.Element(data, v8.deopt_inlining_index)).value_or(""));
  }
}

// An empty table is not remembered, since V8 fills some tables in later.
const PositionTable& CodeFinder::BytecodePositions(Address bytecode_array) {
  if (const auto* known = positions_by_array_.Find(bytecode_array)) return **known;
  if (heap_.TypeOf(bytecode_array) != layout_.v8.types.bytecode_array) return no_positions_;
  PositionTable table = ReadPositions(heap_.Field(bytecode_array, layout_.v8.bytecode_positions));
  if (table.empty()) return no_positions_;
  return *positions_by_array_.Set(bytecode_array, &bytecode_positions_.emplace_back(std::move(table)));
}

const PositionTable& CodeFinder::PositionsOf(Address function) {
  if (const auto* known = positions_by_function_.Find(function)) return **known;
  const PositionTable& table = BytecodePositions(BytecodeOf(function));
  return table.empty() ? table : *positions_by_function_.Set(function, &table);
}

Address CodeFinder::BytecodeOf(Address function) {
  const V8Layout& v8 = layout_.v8;
  Address data = heap_.Field(function, field::kSharedFunctionData);
  if (heap_.TypeOf(data) == v8.types.code) data = heap_.Field(data, v8.code_deopt_data);
  if (heap_.TypeOf(data) == v8.types.interpreter_data)
    data = heap_.Field(data, field::kInterpreterDataBytecode);
  return heap_.TypeOf(data) == v8.types.bytecode_array ? data : 0;
}

}  // namespace profiler
