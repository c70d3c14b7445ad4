#include "layout/v8_layout.h"

#include <dlfcn.h>

#include <initializer_list>

#include "layout/opcode_tables.h"

namespace profiler {
namespace {

constexpr int kVersionCount = 4;

template <typename T>
struct Row {
  T VersionLayout::*member;
  std::array<T, kVersionCount> values;
};

// clang-format off
constexpr Row<int> kNumbers[] = {
    //                                    Node   20  22  24  26
    {&VersionLayout::major,                     {11, 12, 13, 14}},
    {&VersionLayout::minor,                     { 3,  4,  6,  6}},
    {&VersionLayout::instruction_stream_header, {16, 32, 32, 32}},
    {&VersionLayout::code_relocations,          { 8,  0,  0,  0}},
    {&VersionLayout::code_deopt_data,           {16,  8,  8,  8}},
    {&VersionLayout::code_positions,            {24, 16, 16, 16}},
    {&VersionLayout::code_flags,                {48, 48, 52, 52}},
    {&VersionLayout::code_instruction_size,     {56, 52, 56, 56}},
    {&VersionLayout::function_shared,           {24, 32, 32, 32}},
    {&VersionLayout::function_context,          {32, 40, 40, 40}},
    {&VersionLayout::shared_name_or_scope,      {16, 16, 24, 24}},
    {&VersionLayout::shared_script,             {32, 32, 40, 40}},
    {&VersionLayout::bytecode_positions,        {32, 24, 24, 24}},
    {&VersionLayout::microtask_fields,          { 8, 16, 16, 16}},
    {&VersionLayout::exit_fp_to_handler,        { 8,136,136,136}},
    {&VersionLayout::regexp_code_kind,          { 3,  3,  3,  4}},
    {&VersionLayout::first_deopt_relocation,    {14, 15, 17, 17}},
};
constexpr Row<bool> kSwitches[] = {
    {&VersionLayout::has_scope_positions_first,    {false, false, true,  true}},
    {&VersionLayout::has_unsigned_code_offsets,    {false, false, false, true}},
    {&VersionLayout::entry_frames_save_fast_calls, {false, false, true,  true}},
    {&VersionLayout::safepoints_start_with_slots,  {false, false, true,  true}},
};
constexpr Row<std::string_view> kTables[] = {
    {&VersionLayout::bytecode_sizes, {kBytecodeSizes11, kBytecodeSizes12, kBytecodeSizes13, kBytecodeSizes14}},
    {&VersionLayout::translation_operands,
     {kTranslationOperands11, kTranslationOperands12, kTranslationOperands13, kTranslationOperands14}},
};
// clang-format on

VersionLayout Column(size_t column) {
  VersionLayout layout{};
  for (const auto& row : kNumbers) layout.*row.member = row.values[column];
  for (const auto& row : kSwitches) layout.*row.member = row.values[column];
  for (const auto& row : kTables) layout.*row.member = row.values[column];
  return layout;
}

// The integers that V8 exports for post-mortem debuggers.
class DebugConstants {
 public:
  static constexpr int kAbsent = -2;

  static int Optional(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      const void* symbol = dlsym(RTLD_DEFAULT, (std::string("v8dbg_") + name).c_str());
      if (symbol != nullptr) return *static_cast<const int*>(symbol);
    }
    return kAbsent;
  }

  int Required(std::initializer_list<const char*> names) {
    const int value = Optional(names);
    if (value == kAbsent && missing_.empty()) missing_ = *names.begin();
    return value;
  }

  const std::string& missing() const { return missing_; }

 private:
  std::string missing_;
};

InstanceTypes LoadTypes(DebugConstants& constants) {
  constexpr int kFunctionTypeCount = 16;  // In V8 11, which does not export the last one.
  InstanceTypes types{};
  types.first_function = constants.Required({"type_JSFunction__JS_FUNCTION_TYPE"});
  types.last_function = DebugConstants::Optional({"LastJSFunctionType"});
  if (types.last_function < 0) types.last_function = types.first_function + kFunctionTypeCount - 1;
  types.first_context = constants.Required({"FirstContextType"});
  types.last_context = constants.Required({"LastContextType"});
  types.shared_function_info = constants.Required({"type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"});
  types.shared_function_info_wrapper =
      DebugConstants::Optional({"type_SharedFunctionInfoWrapper__SHARED_FUNCTION_INFO_WRAPPER_TYPE"});
  types.debug_info = constants.Required({"type_DebugInfo__DEBUG_INFO_TYPE"});
  types.scope_info = constants.Required({"type_ScopeInfo__SCOPE_INFO_TYPE"});
  types.script = constants.Required({"type_Script__SCRIPT_TYPE"});
  types.bytecode_array = constants.Required({"type_BytecodeArray__BYTECODE_ARRAY_TYPE"});
  types.interpreter_data = constants.Required({"type_InterpreterData__INTERPRETER_DATA_TYPE"});
  types.code = constants.Required({"type_Code__CODE_TYPE"});
  types.instruction_stream = constants.Required({"type_InstructionStream__INSTRUCTION_STREAM_TYPE"});
  types.byte_array = constants.Required({"type_ByteArray__BYTE_ARRAY_TYPE"});
  types.trusted_byte_array = DebugConstants::Optional({"type_TrustedByteArray__TRUSTED_BYTE_ARRAY_TYPE"});
  types.promise = constants.Required({"type_JSPromise__JS_PROMISE_TYPE"});
  types.promise_reaction = constants.Required({"type_PromiseReaction__PROMISE_REACTION_TYPE"});
  types.promise_capability = constants.Required({"type_PromiseCapability__PROMISE_CAPABILITY_TYPE"});
  types.first_microtask =
      constants.Required({"type_PromiseFulfillReactionJobTask__PROMISE_FULFILL_REACTION_JOB_TASK_TYPE"});
  types.last_reaction_job =
      constants.Required({"type_PromiseRejectReactionJobTask__PROMISE_REJECT_REACTION_JOB_TASK_TYPE"});
  types.last_microtask =
      constants.Required({"type_PromiseResolveThenableJobTask__PROMISE_RESOLVE_THENABLE_JOB_TASK_TYPE"});
  types.async_function = constants.Required({"type_JSAsyncFunctionObject__JS_ASYNC_FUNCTION_OBJECT_TYPE"});
  types.async_generator = constants.Required({"type_JSAsyncGeneratorObject__JS_ASYNC_GENERATOR_OBJECT_TYPE"});
  types.async_generator_request =
      constants.Required({"type_AsyncGeneratorRequest__ASYNC_GENERATOR_REQUEST_TYPE"});
  types.regexp = constants.Required({"type_JSRegExp__JS_REG_EXP_TYPE"});
  types.regexp_data = DebugConstants::Optional({"type_IrRegExpData__IR_REG_EXP_DATA_TYPE"});
  return types;
}

Address FrameMarker(int frame_type) { return static_cast<Address>(frame_type) << 1; }

}  // namespace

std::string V8Layout::Load(int v8_major, int v8_minor) {
  size_t column = 0;
  while (column < kVersionCount && (Column(column).major != v8_major || Column(column).minor != v8_minor)) {
    column++;
  }
  if (column == kVersionCount) {
    return "this release does not know the layout of V8 " + std::to_string(v8_major) + "." +
           std::to_string(v8_minor);
  }
  static_cast<VersionLayout&>(*this) = Column(column);

  DebugConstants constants;
  const int tagged_size = constants.Required({"TaggedSize"});
  types = LoadTypes(constants);
  bytecode_data = constants.Required({"class_BytecodeArray__data__uintptr_t"});
  baseline_code_kind = constants.Required({"CodeKindBaseline"});
  deopt_literals_index = constants.Required({"DeoptimizationDataLiteralArrayIndex"});
  deopt_function_index = constants.Required(
      {"DeoptimizationDataSharedFunctionInfoIndex", "DeoptimizationDataWrappedSharedFunctionInfoIndex"});
  deopt_inlining_index = constants.Required({"DeoptimizationDataInliningPositionsIndex"});
  exit_frame_marker = FrameMarker(constants.Required({"frametype_ExitFrame"}));
  wasm_frame_marker = FrameMarker(DebugConstants::Optional({"frametype_WasmFrame"}));

  if (!constants.missing().empty()) return "this build of Node does not export v8dbg_" + constants.missing();
  if (tagged_size != kWordSize) return "this build of V8 compresses its pointers";
  return {};
}

}  // namespace profiler
