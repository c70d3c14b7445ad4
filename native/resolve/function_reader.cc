#include "resolve/function_reader.h"

#include <algorithm>

#include "layout/v8_scopes.h"

namespace profiler {
namespace {

constexpr size_t kMaxFunctionNameLength = 1024;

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
  if (const auto* known = by_address_.Find(function)) return *known;
  if (heap_.TypeOf(function) != v8_.types.shared_function_info) return nullptr;

  FunctionInfo& info = functions_.emplace_back();
  by_address_.Set(function, &info);
  if (const Address script = ScriptOf(heap_, v8_, function)) {
    // This is the wrapper of a WebAssembly export. Its name is only an index, so it is left unnamed.
    if (SmiValue(heap_.Field(script, field::kScriptType)) == kWasmScriptType) return &info;
    info.script = script;
    info.script_id = static_cast<uint32_t>(SmiValue(heap_.Field(script, field::kScriptId)));
    // From Node 22, the scope of such a function holds the name of its class.
    const auto flags = heap_.Field<uint32_t>(function, v8_.shared_flags);
    info.name = InitializerName(static_cast<int>(flags & kFunctionKindMask), v8_);
    info.is_module = IsModuleKind(flags);
  }

  const Address name_or_scope = heap_.Field(function, v8_.shared_name_or_scope);
  if (heap_.TypeOf(name_or_scope) == v8_.types.scope_info) {
    ReadScope(name_or_scope, &info);
  } else if (info.name.empty()) {
    info.name = heap_.String(name_or_scope, kMaxFunctionNameLength).value_or(Text());
  }
  return &info;
}

void FunctionReader::ReadScope(Address scope, FunctionInfo* info) {
  const ScopeFields fields = FieldsOfScope(heap_, v8_, scope);
  info->start = std::max(0, SmiValue(heap_.Field(scope, fields.positions)));
  info->end =
      std::max(info->start, SmiValue(heap_.Field(scope, fields.positions + static_cast<int>(kWordSize))));
  for (const int name : {fields.name, fields.inferred_name}) {
    if (name != 0 && info->name.empty())
      info->name = heap_.String(heap_.Field(scope, name), kMaxFunctionNameLength).value_or(Text());
  }
}

}  // namespace profiler
