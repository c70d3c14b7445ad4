#include "resolve/function_reader.h"

#include <algorithm>

namespace profiler {
namespace {

constexpr size_t kMaxFunctionNameLength = 1024;
constexpr int kMaxLocals = 1 << 24;

// The name that stack traces give a function that sets a class's fields. Empty for any other kind.
Text InitializerName(int function_kind, const V8Layout& v8) {
  Text name;
  if (function_kind < kFirstInitializerKind) return name;
  const bool is_static = function_kind >= v8.first_static_initializer;
  name.Append({is_static ? "<static_initializer>" : "<instance_members_initializer>", Encoding::kLatin1});
  return name;
}

}  // namespace

const FunctionInfo* FunctionReader::Read(Address function) {
  if (const auto known = functions_.find(function); known != functions_.end()) return &known->second;
  if (heap_.TypeOf(function) != v8_.types.shared_function_info) return nullptr;

  FunctionInfo& info = functions_[function];
  Address script = heap_.Field(function, v8_.shared_script);
  if (heap_.TypeOf(script) == v8_.types.debug_info) script = heap_.Field(script, field::kDebugInfoScript);
  if (heap_.TypeOf(script) == v8_.types.script) {
    // This is the wrapper of a WebAssembly export. Its name is only an index, so it is left unnamed.
    if (SmiValue(heap_.Field(script, field::kScriptType)) == kWasmScriptType) return &info;
    info.script = script;
    // From Node 22, the scope of such a function holds the name of its class.
    const auto flags = heap_.Field<uint32_t>(function, v8_.shared_flags);
    info.name = InitializerName(static_cast<int>(flags & kFunctionKindMask), v8_);
  }

  const Address name_or_scope = heap_.Field(function, v8_.shared_name_or_scope);
  if (heap_.TypeOf(name_or_scope) == v8_.types.scope_info) {
    ReadScope(name_or_scope, &info);
  } else if (info.name.empty()) {
    info.name = heap_.String(name_or_scope, kMaxFunctionNameLength).value_or(Text());
  }
  return &info;
}

// A ScopeInfo is a run of optional fields, and its flags say which are there.
void FunctionReader::ReadScope(Address scope, FunctionInfo* info) {
  const Address flag_word = heap_.Field(scope, field::kScopeInfoFlags);
  const auto flags = static_cast<uint32_t>(v8_.has_scope_positions_first ? flag_word : SmiValue(flag_word));
  const int locals = std::clamp(SmiValue(heap_.Field(scope, field::kScopeInfoLocalCount)), 0, kMaxLocals);
  int next = field::kScopeInfoAfterCounts;
  const auto take = [&](int slots) {
    const int offset = next;
    next += slots * static_cast<int>(kWordSize);
    return offset;
  };
  const auto take_positions = [&] {
    info->start = std::max(0, SmiValue(heap_.Field(scope, take(1))));
    info->end = std::max(info->start, SmiValue(heap_.Field(scope, take(1))));
  };
  const auto take_name = [&](int slots) {
    const Address name = heap_.Field(scope, take(slots));
    if (info->name.empty()) info->name = heap_.String(name, kMaxFunctionNameLength).value_or(Text());
  };

  if (v8_.has_scope_positions_first) take_positions();
  take((locals < scope_info::kMaxInlinedLocalNames ? locals : 1) + locals);
  if ((flags & scope_info::kHasSavedClassVariable) != 0) take(1);
  if ((flags & scope_info::kHasFunctionVariable) != 0) take_name(2);
  if ((flags & scope_info::kHasInferredName) != 0) take_name(1);
  if (!v8_.has_scope_positions_first) take_positions();
}

}  // namespace profiler
