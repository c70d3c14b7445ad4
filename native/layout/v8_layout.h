// Everything the sampler assumes about V8's memory. docs/internals/capture.md says how to add a version.
#ifndef PROFILER_LAYOUT_V8_LAYOUT_H_
#define PROFILER_LAYOUT_V8_LAYOUT_H_

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/address.h"
#include "layout/tagging.h"
#include "layout/v8_cpu.h"

namespace profiler {

// Byte offsets that are the same in every supported V8.
namespace field {
constexpr int kMap = 0;
constexpr int kMapInstanceWords = 8;
constexpr int kMapFirstFieldWord = 9;
constexpr int kMapInstanceType = 12;
constexpr int kMapBits3 = 16;
constexpr int kMapPrototype = 24;
constexpr int kMapConstructorOrParent = 32;
constexpr int kMapDescriptors = 40;
constexpr int kObjectProperties = 8;
constexpr int kObjectElements = 16;
constexpr int kCollectionTable = 24;
constexpr int kFunctionPrototypeOrMap = 56;
constexpr int kArrayLength = 8;
constexpr int kArrayData = 16;
constexpr int kCellValue = 8;
constexpr int kPropertyCellName = 8;
constexpr int kPropertyCellValue = 24;
constexpr int kSymbolDescription = 16;
constexpr int kModuleExports = 8;
constexpr int kModuleStatus = 24;
// From `VersionLayout::module_code` to the array of the modules that it imports.
constexpr int kModuleCodeToRequested = 24;
constexpr int kModuleRequestSpecifier = 8;
constexpr int kModuleRequestPosition = 24;

constexpr int kStringLength = 12;
constexpr int kSeqStringChars = 16;
constexpr int kConsStringFirst = 16;
constexpr int kConsStringSecond = 24;
constexpr int kSlicedOrThinStringTarget = 16;
constexpr int kSlicedStringOffset = 24;
constexpr int kExternalStringData = 24;

constexpr int kScriptSource = 8;
constexpr int kScriptName = 16;
constexpr int kScriptLineOffset = 24;
constexpr int kScriptColumnOffset = 32;
constexpr int kScriptType = 48;
constexpr int kScriptId = 64;
constexpr int kScriptEvalFrom = 72;
constexpr int kScriptSourceUrl = 112;
constexpr int kScriptSourceMappingUrl = 120;

constexpr int kSharedFunctionData = 8;
constexpr int kSharedWrapperTarget = 8;
constexpr int kDebugInfoScript = 24;
constexpr int kInterpreterDataBytecode = 8;
constexpr int kScopeInfoFlags = 8;
constexpr int kScopeInfoLocalCount = 24;
constexpr int kScopeInfoAfterCounts = 32;

constexpr int kInstructionStreamCode = 8;
constexpr int kInstructionStreamRelocations = 16;
constexpr int kCodeInstructionStart = 40;

constexpr int kContextScopeInfo = 16;
constexpr int kContextPrevious = 24;
constexpr int kContextSlot2 = 32;
constexpr int kContextSlot3 = 40;
constexpr int kGeneratorFunction = 24;
constexpr int kGeneratorSuspendedOffset = 48;
constexpr int kGeneratorContinuation = 64;
constexpr int kGeneratorReceiver = 40;
constexpr int kGeneratorParameters = 72;
constexpr int kAsyncFunctionPromise = 80;
constexpr int kAsyncGeneratorQueue = 80;
constexpr int kAsyncGeneratorRequestPromise = 32;
constexpr int kPromiseReactions = 24;
constexpr int kPromiseCapabilityPromise = 8;

constexpr int kRegExpSource = 32;
constexpr int kRegExpDataSource = 16;

// From a frame's fp.
constexpr int kFrameCallerPc = 8;
constexpr int kFrameArguments = 16;
constexpr int kFrameContextOrMarker = -8;
constexpr int kFrameFunction = -16;
constexpr int kFrameBytecodeArray = -32;
constexpr int kFrameBytecodeOffset = -40;
}  // namespace field

// The bits of a string's instance type.
namespace string_type {
constexpr int kFirstNonString = 128;
constexpr int kShapeMask = 7;
constexpr int kSequential = 0;
constexpr int kCons = 1;
constexpr int kExternal = 2;
constexpr int kSliced = 3;
constexpr int kThin = 5;
constexpr int kOneByte = 8;
constexpr int kUncachedExternal = 16;
}  // namespace string_type

// Byte offsets in a promise reaction or its job, from `VersionLayout::microtask_fields`.
namespace microtask_field {
constexpr int kReactionNext = 0;
constexpr int kReactionRejectHandler = 8;
constexpr int kReactionFulfillHandler = 16;
constexpr int kJobHandler = 16;
constexpr int kPromiseOrCapability = 24;
}  // namespace microtask_field

// Indexes in the deoptimization data of optimized code.
namespace deopt_index {
constexpr int kTranslations = 0;
// These count from `V8Layout::deopt_inlining_index`.
constexpr int kFirstExit = 1;
constexpr int kEagerCount = 2;
constexpr int kLazyCount = 3;
constexpr int kFirstPoint = 4;
// These count from the start of one deoptimization point.
constexpr int kPointTranslation = 1;
constexpr int kPointPc = 2;
constexpr int kPointSize = 3;
}  // namespace deopt_index

// From V8's scope-info.tq.
namespace scope_info {
// With this many locals or more, their names are in one table and not in a slot each.
constexpr int kMaxInlinedLocalNames = 75;
constexpr uint32_t kHasSavedClassVariable = 1U << 10;
constexpr uint32_t kHasFunctionVariable = 3U << 12;
constexpr uint32_t kFunctionVariableInContext = 2U << 12;
constexpr uint32_t kHasInferredName = 1U << 14;
}  // namespace scope_info

// A map describes each property of its objects in three words.
namespace descriptor {
constexpr int kWords = 3;
constexpr int kKey = 0;
constexpr int kDetails = 1;
constexpr int kValue = 2;
// The bits of `field::kMapBits3` that count the descriptors.
constexpr int kCountMask = 1023 << 10;
constexpr int kCountShift = 10;
// The bits of the details.
constexpr int kIsNotField = 32;
constexpr int kFieldIndexMask = 1023 << 19;
constexpr int kFieldIndexShift = 19;
}  // namespace descriptor

// Indexes in V8's hash tables, which are arrays.
namespace hash_table {
constexpr int kCount = 0;
// Entries of a key and a value begin here, in the tables of a WeakMap, of a module's exports and of a scope.
constexpr int kFirstPair = 3;
// An object's dictionary has entries of a key, a value and details.
constexpr int kFirstProperty = 6;
constexpr int kPropertyWords = 3;
// The table of a Map has buckets, and then entries of a key, a value and a link.
constexpr int kBucketCount = 2;
constexpr int kFirstBucket = 3;
constexpr int kMapEntryWords = 3;
}  // namespace hash_table

// From V8's global-handles.cc. Handles lie in blocks, and the blocks that are in use form a list.
namespace global_handle {
constexpr size_t kSize = 32;
constexpr size_t kIndexInBlock = 10;
constexpr size_t kFlags = 11;
constexpr int kStateMask = 3;
constexpr int kFree = 0;
constexpr int kStrong = 1;
constexpr size_t kPerBlock = 256;
// Byte offsets in a block.
constexpr size_t kOlderBlock = kPerBlock * kSize;
constexpr size_t kBlockOwner = kPerBlock * kSize + 8;
constexpr size_t kBlockSpace = kPerBlock * kSize + 16;
constexpr size_t kNextBlock = kPerBlock * kSize + 24;
constexpr size_t kPreviousBlock = kPerBlock * kSize + 32;
// The offset in a space of its newest block. All its blocks, in use or not, follow by `kOlderBlock`.
constexpr size_t kFirstBlockOfSpace = 8;
}  // namespace global_handle

// Byte offsets in V8's SamplingHeapProfiler.
namespace heap_sampler_field {
constexpr int kIsolate = 0;
constexpr int kObserver = 32;
constexpr int kObserverGap = 40;
}  // namespace heap_sampler_field

// Lengths of a context, in slots.
namespace context_length {
// The slots that every context begins with.
constexpr int kHeader = 2;
// The longest context that V8 gives to one of its builtin closures. The native context is far longer.
constexpr int kLongestOfBuiltinClosure = 8;
}  // namespace context_length

// The bits of a SharedFunctionInfo's flags that hold its function kind.
constexpr uint32_t kFunctionKindMask = 31;
// The bits of the same flags that say why V8 will not optimize the function. They are 0 if it may.
constexpr uint32_t kOptimizationRefusedMask = 15U << 19;
// V8 does not optimize a function with more bytes of bytecode than this.
constexpr int kMostOptimizedBytecode = 61440;
// The bit of `field::kMapBits3` that says that objects keep their properties in a hash table.
constexpr int kDictionaryMapShift = 21;
// The last function kinds are those that V8 makes to set a class's fields. Those for instances come first.
constexpr int kFirstInitializerKind = 24;

// The bits of a Code object's flags that hold its kind.
constexpr uint32_t kCodeKindMask = 15;
// Add it to `V8Layout::baseline_code_kind` for the kind of Maglev code.
constexpr int kMaglevAfterBaseline = 1;
// The value of `field::kScriptType` for a WebAssembly module.
constexpr int kWasmScriptType = 3;
// The least value of `field::kModuleStatus` for a module that has been linked.
constexpr int kModuleLinked = 3;
// The value of `field::kGeneratorContinuation` while the generator runs.
constexpr int kGeneratorExecuting = -2;
// The words of an interpreted or baseline frame from its fp down to `field::kFrameBytecodeOffset`.
constexpr size_t kFixedFrameSlots = 5;
// How many arguments the runtime function RegExpExec takes. The expression is the one farthest from fp.
constexpr int kRegExpExecArguments = 4;

// How many instance types after that of a FixedArray are those of hash tables.
constexpr int kHashTableTypes = 11;

// The fields of an isolate that V8's generated code reads lie within this many bytes of its start.
constexpr size_t kIsolateFieldBytes = 4096;
// No version has more roots than this.
constexpr size_t kMaxRoots = 1536;
// V8 rounds the size and the address of its copy of the builtins to a power of two of at most this.
constexpr size_t kLargestBuiltinsRounding = size_t{2} << 20;

// What differs between versions and is not among V8's exported `v8dbg_` constants.
struct VersionLayout {
  int major;
  int minor;
  int instruction_stream_header;
  // Offsets in a Code object. If `code_relocations` is 0, the InstructionStream holds the relocations
  // instead.
  int code_relocations;
  int code_deopt_data;
  int code_positions;
  int code_flags;
  int code_instruction_size;
  // The bit that says that optimized code has been thrown away, counted from `code_flags`.
  int code_discarded_bit;
  int function_shared;
  int function_context;
  int shared_name_or_scope;
  int shared_script;
  int shared_flags;
  // The first function kind for a class's static fields and blocks.
  int first_static_initializer;
  int bytecode_positions;
  // Where fields begin in a microtask or promise reaction.
  int microtask_fields;
  // The distance between two fields of the isolate: the last exit frame, and the newest exception handler.
  int exit_fp_to_handler;
  int regexp_code_kind;
  // Which of `cpu::Registers::backtrack_tops` a compiled regular expression uses.
  int backtrack_register;
  // The number of the relocation mode DEOPT_SCRIPT_OFFSET. The modes for the inlining id, reason, id and node
  // id follow it.
  int first_deopt_relocation;
  // The offset in a HeapProfiler of the pointer to its SamplingHeapProfiler.
  int heap_profiler_sampler;
  int first_descriptor;
  // The offsets of a typed array's ArrayBuffer, and of that buffer's pointer to its bytes.
  int view_buffer;
  int buffer_data;
  // The offset of an ES module's code, and of the name of a module that Node made.
  int module_code;
  int module_request_position_shift;
  // Whether TurboFan gives its slow path for an allocation the position of that allocation.
  bool turbofan_places_allocations;
  bool has_scope_positions_first;
  bool has_unsigned_code_offsets;
  bool entry_frames_save_fast_calls;
  bool safepoints_start_with_slots;
  // Tables from opcode_tables.h. The sizes are ordered by operand width, then by bytecode.
  std::string_view bytecode_sizes;
  std::string_view translation_operands;
};

// Instance types, or -2 for one that this version lacks.
struct InstanceTypes {
  int first_function;
  int last_function;
  int first_context;
  int last_context;
  int shared_function_info;
  int shared_function_info_wrapper;
  int debug_info;
  int scope_info;
  int script;
  int bytecode_array;
  int interpreter_data;
  int code;
  int instruction_stream;
  int byte_array;
  int trusted_byte_array;
  int promise;
  int promise_reaction;
  int promise_capability;
  int first_microtask;
  int last_reaction_job;
  int last_microtask;
  int async_function;
  int async_generator;
  int async_generator_request;
  int regexp;
  int regexp_data;
  int map;
  int heap_number;
  int symbol;
  int fixed_array;
  int fixed_double_array;
  int property_array;
  int module_request;
  int synthetic_module;
  // Every type from this one up is that of a JavaScript object.
  int first_object;
  int plain_object;
};

// The further instance types that the search for holders tells apart, or -2 for one that this version lacks.
struct HolderTypes {
  int global_object;
  int bound_function;
  int js_map;
  int js_set;
  int weak_map;
  int weak_set;
  int weak_ref;
  // Typed arrays and DataViews lie between this one and `array_buffer`.
  int first_view;
  int array_buffer;
  // Async functions and async generators follow it.
  int generator;
  int cell;
  int context_cell;
  int property_cell;
  int source_text_module;
  int embedder_data;
  // Other objects of a fixed size that can hold the program's values, and have no raw fields.
  std::array<int, 4> structs;
};

// V8 exports integers for post-mortem debuggers, under names that start with `v8dbg_`. This takes the rest of
// such a name, and gives nothing if the running binary lacks it.
std::optional<int> FindDebugConstant(const char* name);
using DebugConstantFinder = std::function<std::optional<int>(const char* name)>;

struct V8Layout : VersionLayout {
  InstanceTypes types;
  HolderTypes holder_types;
  int bytecode_data;
  int baseline_code_kind;
  int deopt_literals_index;
  int deopt_function_index;
  int deopt_inlining_index;
  Address exit_frame_marker;
  Address wasm_frame_marker;

  // Returns why this V8 cannot be read, or nothing. It refuses a V8 whose debug constants contradict a value
  // in this folder.
  std::string Load(int v8_major, int v8_minor, const DebugConstantFinder& find = FindDebugConstant);
};

// Where one isolate keeps its code, and the fields in which V8 records the state of its stack.
struct IsolateLayout {
  Address isolate = 0;
  AddressRange stack;
  AddressRange code_range;
  AddressRange builtins;
  // Some versions run a second copy of the builtins, mapped near the compiled code.
  AddressRange builtins_copy;
  // The stubs through which C++ calls a function, calls a constructor, and runs microtasks. They lie inside
  // `builtins`.
  std::array<AddressRange, 3> entry_stubs;

  Address exit_fp_slot = 0;
  Address handler_slot = 0;
  Address fast_call_fp_slot = 0;
  Address fast_call_pc_slot = 0;
  Address vm_state_slot = 0;
  AddressRange roots;
  Address undefined = 0;
  // What owns the blocks of global handles.
  Address handle_space = 0;

  // The same instruction in `builtins`, or 0 if it is in no builtin.
  Address InBuiltins(Address pc) const {
    if (builtins.Contains(pc)) return pc;
    return builtins_copy.Contains(pc) ? pc - builtins_copy.start + builtins.start : 0;
  }
  bool IsCompiledCode(Address pc) const { return code_range.Contains(pc) && !builtins_copy.Contains(pc); }
  bool IsV8Code(Address pc) const { return code_range.Contains(pc) || InBuiltins(pc) != 0; }
  bool IsMicrotaskEntry(Address pc) const { return entry_stubs[2].Contains(InBuiltins(pc)); }
  bool IsEntry(Address pc) const {
    const Address builtin = InBuiltins(pc);
    return entry_stubs[0].Contains(builtin) || entry_stubs[1].Contains(builtin) ||
           entry_stubs[2].Contains(builtin);
  }

  // V8 adds an exception handler whenever C++ calls JavaScript, so an empty list means that none is running.
  bool HasJavaScriptOnStack() const { return Load(handler_slot) != 0; }
};

struct Layout {
  V8Layout v8;
  IsolateLayout isolate;
};

}  // namespace profiler

#endif  // PROFILER_LAYOUT_V8_LAYOUT_H_
