#include "resolve/leaf_namer.h"

#include <algorithm>

#include "base/text_decoding.h"

namespace profiler {

Id LeafNamer::NamedFrame(FunctionKind kind, std::string_view name, std::string_view library) {
  return stream_.Frame(stream_.Function({kind, 0, {name}, kNoOffset, kNoOffset, library}));
}

NonJsCode LeafNamer::NameBuiltin(const Symbol& symbol) {
  constexpr std::string_view kPrefix = "Builtins_";
  const std::string_view name =
      StartsWith(symbol.name, kPrefix) ? std::string_view(symbol.name).substr(kPrefix.size()) : "";
  // The interpreter and the call stubs are how JavaScript runs, and not something that it called. Their time
  // counts as JavaScript.
  if (EndsWith(name, "Handler") && !StartsWith(name, "Promise")) return {};
  if (StartsWithAny(name, {"Interpreter", "Baseline", "Call_", "CallFunction_", "Construct_Baseline"}))
    return {};
  if (StartsWithAny(name,
                    {"CEntry", "CallApi", "JSEntry", "JSConstructEntry", "JSRunMicrotasks", "Adaptor"})) {
    return {SampleKind::kBuiltin};
  }
  return {SampleKind::kBuiltin, NamedFrame(FunctionKind::kBuiltin, name), RoleOfBuiltin(name)};
}

NonJsCode LeafNamer::NameNative(const Symbol& symbol) {
  // V8 and Node-API reach every callback through these functions, so a frame for them would say nothing.
  if (StartsWithAny(symbol.name,
                    {"v8::internal::Builtin_HandleApi", "v8::internal::HandleApiCallHelper",
                     "v8::internal::FunctionCallbackArguments::", "v8impl::FunctionCallbackWrapper::"})) {
    return {SampleKind::kNative};
  }
  const bool is_matching = symbol.name.find("RawMatch") != std::string::npos ||
                           symbol.name.find("IrregexpInterpreter") != std::string::npos;
  return {is_matching ? SampleKind::kRegExp : SampleKind::kNative,
          NamedFrame(FunctionKind::kNative, symbol.name, symbol.library), RoleOfNative(symbol.name)};
}

NonJsCode LeafNamer::Name(Address pc, const RawFrame& frame) {
  if (layout_.isolate.IsCompiledCode(pc)) {
    const CompiledCode* code = code_.Find(pc);
    if (code != nullptr && code->kind == CompiledCode::Kind::kRegExp) return {SampleKind::kRegExp};
    return {};
  }
  if (const NonJsCode* known = named_by_pc_.Find(pc)) return *known;

  const Address builtin = layout_.isolate.InBuiltins(pc);
  if (const Symbol* symbol = symbols_.Find(builtin != 0 ? builtin : pc)) {
    // Code with no name has one symbol for each file, which builtins and other code share.
    const Address key = AddressOf(symbol) + (builtin != 0 ? 1 : 0);
    if (const NonJsCode* known = named_by_symbol_.Find(key)) return named_by_pc_.Set(pc, *known);
    return named_by_pc_.Set(
        pc, named_by_symbol_.Set(key, builtin != 0 ? NameBuiltin(*symbol) : NameNative(*symbol)));
  }
  if (frame.function != layout_.v8.wasm_frame_marker)
    return {SampleKind::kWasm};  // A wrapper or a jump table.
  return {SampleKind::kWasm, NamedFrame(FunctionKind::kWasm, wasm_names_.NameAt(pc, frame.bytecode_array))};
}

NativeRole LeafNamer::RoleOfCaller(Address return_address) {
  if (layout_.isolate.IsV8Code(return_address)) return NativeRole::kNone;
  if (const NativeRole* known = roles_by_return_address_.Find(return_address)) return *known;
  const Symbol* symbol = symbols_.Find(return_address - 1);
  if (symbol == nullptr) return NativeRole::kNone;
  return roles_by_return_address_.Set(return_address, RoleOfNative(symbol->name));
}

Id LeafNamer::RegExpFrame(const RawLeaf& leaf) {
  std::u16string name;
  // The pattern is saved only with sources. It is source text, and one made at run time can hold any data.
  if (keep_sources_ && leaf.pattern_length > 0) {
    name.append(u"/").append(leaf.pattern.data(), std::min<size_t>(leaf.pattern_length, leaf.pattern.size()));
    name.append(leaf.is_pattern_cut ? u"\u2026/" : u"/");
  }
  const TextView text{{reinterpret_cast<const char*>(name.data()), 2 * name.size()}, Encoding::kUtf16};
  return stream_.Frame(stream_.Function({FunctionKind::kRegExp, 0, text}));
}

Id LeafNamer::GcFrame(Activity activity) {
  if (activity == Activity::kIncrementalGc) return NamedFrame(FunctionKind::kGc, "incremental marking");
  return NamedFrame(FunctionKind::kGc, activity == Activity::kMinorGc ? "scavenge" : "mark-compact");
}

}  // namespace profiler
