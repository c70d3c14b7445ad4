#include "layout/v8_layout.h"

#include <dlfcn.h>

#include <initializer_list>
#include <utility>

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
    {&VersionLayout::code_discarded_bit,        {48, 29,  6,  7}},
    {&VersionLayout::function_shared,           {24, 32, 32, 32}},
    {&VersionLayout::function_context,          {32, 40, 40, 40}},
    {&VersionLayout::shared_name_or_scope,      {16, 16, 24, 24}},
    {&VersionLayout::shared_script,             {32, 32, 40, 40}},
    {&VersionLayout::shared_flags,              {48, 48, 56, 56}},
    {&VersionLayout::first_static_initializer,  {25, 25, 25, 26}},
    {&VersionLayout::bytecode_positions,        {32, 24, 24, 24}},
    {&VersionLayout::microtask_fields,          { 8, 16, 16, 16}},
    {&VersionLayout::exit_fp_to_handler,        { 8,136,136,136}},
    {&VersionLayout::regexp_code_kind,          { 3,  3,  3,  4}},
    {&VersionLayout::backtrack_register,        { 0,  0,  0,  1}},
    {&VersionLayout::first_deopt_relocation,    {14, 15, 17, 17}},
    {&VersionLayout::heap_profiler_sampler,     {104,104,72, 72}},
    {&VersionLayout::first_descriptor,          {24, 24, 24, 32}},
    {&VersionLayout::view_buffer,               {24, 24, 32, 32}},
    {&VersionLayout::buffer_data,               {48, 48, 56, 56}},
    {&VersionLayout::module_code,               {56, 56, 56, 64}},
    {&VersionLayout::module_request_position_shift, {0, 0, 1, 2}},
};
constexpr Row<bool> kSwitches[] = {
    {&VersionLayout::turbofan_places_allocations,  {false, true,  true,  true}},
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

// Reads debug constants, and remembers the first required one that is missing. A constant may have had
// several names, of which the first that exists is used.
class DebugConstants {
 public:
  static constexpr int kAbsent = -2;

  explicit DebugConstants(const DebugConstantFinder& find) : find_(find) {}

  int Optional(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (const std::optional<int> value = find_(name)) return *value;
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
  const DebugConstantFinder& find_;
  std::string missing_;
};

InstanceTypes LoadTypes(DebugConstants& constants) {
  constexpr int kFunctionTypeCount = 16;  // In V8 11, which does not export the last one.
  InstanceTypes types{};
  types.first_function = constants.Required({"type_JSFunction__JS_FUNCTION_TYPE"});
  types.last_function = constants.Optional({"LastJSFunctionType"});
  if (types.last_function < 0) types.last_function = types.first_function + kFunctionTypeCount - 1;
  types.first_context = constants.Required({"FirstContextType"});
  types.last_context = constants.Required({"LastContextType"});
  types.shared_function_info = constants.Required({"type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"});
  types.shared_function_info_wrapper =
      constants.Optional({"type_SharedFunctionInfoWrapper__SHARED_FUNCTION_INFO_WRAPPER_TYPE"});
  types.debug_info = constants.Required({"type_DebugInfo__DEBUG_INFO_TYPE"});
  types.scope_info = constants.Required({"type_ScopeInfo__SCOPE_INFO_TYPE"});
  types.script = constants.Required({"type_Script__SCRIPT_TYPE"});
  types.bytecode_array = constants.Required({"type_BytecodeArray__BYTECODE_ARRAY_TYPE"});
  types.interpreter_data = constants.Required({"type_InterpreterData__INTERPRETER_DATA_TYPE"});
  types.code = constants.Required({"type_Code__CODE_TYPE"});
  types.instruction_stream = constants.Required({"type_InstructionStream__INSTRUCTION_STREAM_TYPE"});
  types.byte_array = constants.Required({"type_ByteArray__BYTE_ARRAY_TYPE"});
  types.trusted_byte_array = constants.Optional({"type_TrustedByteArray__TRUSTED_BYTE_ARRAY_TYPE"});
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
  types.regexp_data = constants.Optional({"type_IrRegExpData__IR_REG_EXP_DATA_TYPE"});
  types.map = constants.Required({"type_Map__MAP_TYPE"});
  types.heap_number = constants.Required({"type_HeapNumber__HEAP_NUMBER_TYPE"});
  types.symbol = constants.Required({"type_Symbol__SYMBOL_TYPE"});
  types.fixed_array = constants.Required({"type_FixedArray__FIXED_ARRAY_TYPE"});
  types.fixed_double_array = constants.Required({"type_FixedDoubleArray__FIXED_DOUBLE_ARRAY_TYPE"});
  types.property_array = constants.Required({"type_PropertyArray__PROPERTY_ARRAY_TYPE"});
  types.module_request = constants.Optional({"type_ModuleRequest__MODULE_REQUEST_TYPE"});
  types.synthetic_module = constants.Optional({"type_SyntheticModule__SYNTHETIC_MODULE_TYPE"});
  types.first_object = constants.Required({"type_JSProxy__JS_PROXY_TYPE"});
  types.plain_object = constants.Optional({"type_JSObject__JS_OBJECT_TYPE"});
  return types;
}

HolderTypes LoadHolderTypes(DebugConstants& constants) {
  HolderTypes types{};
  types.global_object = constants.Required({"type_JSGlobalObject__JS_GLOBAL_OBJECT_TYPE"});
  types.bound_function = constants.Required({"type_JSBoundFunction__JS_BOUND_FUNCTION_TYPE"});
  types.js_map = constants.Required({"type_JSMap__JS_MAP_TYPE"});
  types.js_set = constants.Required({"type_JSSet__JS_SET_TYPE"});
  types.weak_map = constants.Required({"type_JSWeakMap__JS_WEAK_MAP_TYPE"});
  types.weak_set = constants.Required({"type_JSWeakSet__JS_WEAK_SET_TYPE"});
  types.weak_ref = constants.Required({"type_JSWeakRef__JS_WEAK_REF_TYPE"});
  types.first_view = constants.Required({"type_JSDataView__JS_DATA_VIEW_TYPE"});
  types.array_buffer = constants.Required({"type_JSArrayBuffer__JS_ARRAY_BUFFER_TYPE"});
  types.generator = constants.Required({"type_JSAsyncFunctionObject__JS_ASYNC_FUNCTION_OBJECT_TYPE"}) - 1;
  types.cell = constants.Required({"type_Cell__CELL_TYPE"});
  types.context_cell = constants.Optional({"type_ContextCell__CONTEXT_CELL_TYPE"});
  types.property_cell = constants.Required({"type_PropertyCell__PROPERTY_CELL_TYPE"});
  types.source_text_module = constants.Required({"type_SourceTextModule__SOURCE_TEXT_MODULE_TYPE"});
  types.embedder_data = constants.Optional({"type_EmbedderDataArray__EMBEDDER_DATA_ARRAY_TYPE"});
  types.structs = {constants.Optional({"type_AccessorPair__ACCESSOR_PAIR_TYPE"}),
                   constants.Optional({"type_ErrorStackData__ERROR_STACK_DATA_TYPE"}),
                   constants.Optional({"type_CallSiteInfo__CALL_SITE_INFO_TYPE"}),
                   constants.Optional({"type_SyntheticModule__SYNTHETIC_MODULE_TYPE"})};
  return types;
}

// Compares each value that is written down in this folder with V8's own, where V8 exports one. The name of a
// field's constant ends in the field's type, so a field has one line for each type that it has had.
std::string FindContradiction(const VersionLayout& version, const DebugConstantFinder& find) {
  // V8 exports the two `scopeinfo_idx_` constants as indexes of words, counted from the flags.
  constexpr auto kScopeInfoIndex = [](int offset) {
    return (offset - field::kScopeInfoFlags) / static_cast<int>(kWordSize);
  };
  constexpr auto kElementIndex = [](int offset) {
    return (offset - field::kArrayData) / static_cast<int>(kWordSize);
  };
  const int scope_positions = version.has_scope_positions_first ? 2 : 0;

  const std::pair<const char*, int> assumptions[] = {
      {"HeapObjectTag", kHeapObjectTag},
      {"SmiTag", 0},
      {"SmiShiftSize", kSmiShift - 1},  // Without the tag's bit.
      {"CodeKindFieldMask", kCodeKindMask},
      {"CodeKindFieldShift", 0},

      {"FirstNonstringType", string_type::kFirstNonString},
      {"StringRepresentationMask", string_type::kShapeMask},
      {"SeqStringTag", string_type::kSequential},
      {"ConsStringTag", string_type::kCons},
      {"ExternalStringTag", string_type::kExternal},
      {"SlicedStringTag", string_type::kSliced},
      {"ThinStringTag", string_type::kThin},
      {"OneByteStringTag", string_type::kOneByte},

      {"class_HeapObject__map__Map", field::kMap},
      {"class_Map__instance_type__uint16_t", field::kMapInstanceType},
      {"class_Map__instance_size_in_words__char", field::kMapInstanceWords},
      {"class_Map__prototype__Object", field::kMapPrototype},
      {"class_Map__constructor_or_back_pointer__Object", field::kMapConstructorOrParent},
      {"class_Map__constructor_or_back_pointer__Tagged_Object_", field::kMapConstructorOrParent},
      {"class_Map__instance_descriptors_offset", field::kMapDescriptors},
      {"class_JSReceiver__raw_properties_or_hash__Object", field::kObjectProperties},
      {"class_JSReceiver__raw_properties_or_hash__Tagged_Object_", field::kObjectProperties},
      {"class_FixedArrayBase__length__SMI", field::kArrayLength},
      {"class_FixedArray__data__uintptr_t", field::kArrayData},
      {"class_BytecodeArray__length__SMI", field::kArrayLength},

      {"class_Map__inobject_properties_start_or_constructor_function_index__char", field::kMapFirstFieldWord},
      {"class_Map__bit_field3__int", field::kMapBits3},
      {"class_JSObject__elements__Object", field::kObjectElements},
      {"class_JSArrayBuffer__backing_store__uintptr_t", version.buffer_data},
      {"class_Symbol__name__Object", field::kSymbolDescription},
      {"class_DescriptorArray__header_size__uintptr_t", version.first_descriptor},
      {"bit_field3_number_of_own_descriptors_mask", descriptor::kCountMask},
      {"bit_field3_is_dictionary_map_shift", kDictionaryMapShift},
      {"prop_desc_size", descriptor::kWords},
      {"prop_desc_key", descriptor::kKey},
      {"prop_desc_details", descriptor::kDetails},
      {"prop_desc_value", descriptor::kValue},
      {"prop_location_mask", descriptor::kIsNotField},
      {"prop_index_mask", descriptor::kFieldIndexMask},
      {"namedictionaryshape_prefix_size", hash_table::kFirstProperty - hash_table::kFirstPair},
      {"namedictionaryshape_entry_size", hash_table::kPropertyWords},
      {"context_idx_scope_info", kElementIndex(field::kContextScopeInfo)},
      {"context_idx_prev", kElementIndex(field::kContextPrevious)},

      {"class_String__length__int32_t", field::kStringLength},
      {"class_SeqOneByteString__chars__char", field::kSeqStringChars},
      {"class_SeqTwoByteString__chars__char", field::kSeqStringChars},
      {"class_ConsString__first__String", field::kConsStringFirst},
      {"class_ConsString__second__String", field::kConsStringSecond},
      {"class_SlicedString__parent__String", field::kSlicedOrThinStringTarget},
      {"class_SlicedString__offset__SMI", field::kSlicedStringOffset},
      {"class_ThinString__actual__String", field::kSlicedOrThinStringTarget},

      {"class_Script__source__Object", field::kScriptSource},
      {"class_Script__name__Object", field::kScriptName},
      {"class_Script__type__SMI", field::kScriptType},
      {"class_Script__eval_from_shared_or_wrapped_arguments__Object", field::kScriptEvalFrom},
      {"class_Script__eval_from_shared_or_wrapped_arguments__Tagged_Object_", field::kScriptEvalFrom},

      {"class_JSFunction__shared__SharedFunctionInfo", version.function_shared},
      {"class_JSFunction__context__Context", version.function_context},
      {"class_SharedFunctionInfo__function_data__Object", field::kSharedFunctionData},
      {"class_SharedFunctionInfo__name_or_scope_info__Object", version.shared_name_or_scope},
      {"class_SharedFunctionInfo__name_or_scope_info__Tagged_Object_", version.shared_name_or_scope},
      {"class_SharedFunctionInfo__name_or_scope_info__Tagged_NameOrScopeInfoT_",
       version.shared_name_or_scope},
      {"class_SharedFunctionInfo__script_or_debug_info__HeapObject", version.shared_script},
      {"class_SharedFunctionInfo__script__Tagged_HeapObject_", version.shared_script},
      {"class_SharedFunctionInfo__flags__int", version.shared_flags},
      {"class_SharedFunctionInfoWrapper__shared_info__Tagged_SharedFunctionInfo_",
       field::kSharedWrapperTarget},
      {"scopeinfo_idx_ncontextlocals", kScopeInfoIndex(field::kScopeInfoLocalCount)},
      {"scopeinfo_idx_first_vars", kScopeInfoIndex(field::kScopeInfoAfterCounts) + scope_positions},

      {"class_InstructionStream__instruction_start__uintptr_t", version.instruction_stream_header},
      {"class_Code__relocation_info__ByteArray", version.code_relocations},
      {"class_Code__deoptimization_data__FixedArray", version.code_deopt_data},
      {"class_Code__source_position_table__ByteArray", version.code_positions},
      {"class_Code__instruction_start__Address", field::kCodeInstructionStart},
      {"class_Code__flags__uint32_t", version.code_flags},
      {"class_Code__instruction_size__int", version.code_instruction_size},

      {"class_JSRegExp__source__Object", field::kRegExpSource},
      {"class_RegExpData__source__Tagged_String_", field::kRegExpDataSource},

      {"off_fp_args", field::kFrameArguments},
      {"off_fp_context_or_frame_type", field::kFrameContextOrMarker},
      {"off_fp_function", field::kFrameFunction},
      {"off_fp_bytecode_array", field::kFrameBytecodeArray},
      {"off_fp_bytecode_offset", field::kFrameBytecodeOffset},
  };
  for (const auto& [name, assumed] : assumptions) {
    const int exported = find(name).value_or(assumed);
    if (exported == assumed) continue;
    return std::string("this build of V8 has an unknown layout: v8dbg_") + name + " is " +
           std::to_string(exported) + " and not " + std::to_string(assumed);
  }
  return {};
}

Address FrameMarker(int frame_type) { return static_cast<Address>(frame_type) << 1; }

}  // namespace

std::optional<int> FindDebugConstant(const char* name) {
  const void* symbol = dlsym(RTLD_DEFAULT, (std::string("v8dbg_") + name).c_str());
  if (symbol == nullptr) return std::nullopt;
  return *static_cast<const int*>(symbol);
}

std::string V8Layout::Load(int v8_major, int v8_minor, const DebugConstantFinder& find) {
  size_t column = 0;
  while (column < kVersionCount && (Column(column).major != v8_major || Column(column).minor != v8_minor)) {
    column++;
  }
  if (column == kVersionCount) {
    return "this release does not know the layout of V8 " + std::to_string(v8_major) + "." +
           std::to_string(v8_minor);
  }
  static_cast<VersionLayout&>(*this) = Column(column);

  DebugConstants constants(find);
  const int tagged_size = constants.Required({"TaggedSize"});
  types = LoadTypes(constants);
  holder_types = LoadHolderTypes(constants);
  bytecode_data = constants.Required({"class_BytecodeArray__data__uintptr_t"});
  baseline_code_kind = constants.Required({"CodeKindBaseline"});
  deopt_literals_index = constants.Required({"DeoptimizationDataLiteralArrayIndex"});
  deopt_function_index = constants.Required(
      {"DeoptimizationDataSharedFunctionInfoIndex", "DeoptimizationDataWrappedSharedFunctionInfoIndex"});
  deopt_inlining_index = constants.Required({"DeoptimizationDataInliningPositionsIndex"});
  exit_frame_marker = FrameMarker(constants.Required({"frametype_ExitFrame"}));
  wasm_frame_marker = FrameMarker(constants.Optional({"frametype_WasmFrame"}));

  if (!constants.missing().empty()) return "this build of Node does not export v8dbg_" + constants.missing();
  if (tagged_size != kWordSize) return "this build of V8 compresses its pointers";
  return FindContradiction(*this, find);
}

}  // namespace profiler
