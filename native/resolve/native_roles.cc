#include "resolve/native_roles.h"

#include <algorithm>
#include <initializer_list>

#include "base/text_decoding.h"

namespace profiler {
namespace {

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Matches JSNumberFormat::New, Builtin_NumberFormatConstructor and the like.
bool BuildsFormatter(std::string_view name) {
  const bool is_constructor = StartsWith(name, "Builtin_") && EndsWith(name, "Constructor");
  if (!is_constructor && !EndsWith(name, "::New") && !EndsWith(name, "::CreateDateTimeFormat")) return false;
  name.remove_prefix(is_constructor ? name.find('_') + 1 : std::string_view("JS").size());
  return StartsWithAny(name, {"DateTimeFormat", "NumberFormat", "Collator", "PluralRules", "ListFormat",
                              "RelativeTimeFormat", "DurationFormat", "DisplayNames", "Segmenter"});
}

// `name` lacks V8's namespaces.
NativeRole RoleInV8(std::string_view name) {
  if (StartsWithAny(name, {"Runtime_CompileLazy", "ApiNatives::"})) return NativeRole::kInternal;
  if (IsOneOf(name, {"Isolate::CaptureAndSetErrorStack", "CaptureSimpleStackTrace",
                     "Builtin_ErrorCaptureStackTrace", "Accessors::ErrorStackGetter",
                     "ErrorUtils::GetFormattedStack"})) {
    return NativeRole::kStackTrace;
  }
  if (IsOneOf(name, {"Runtime_Throw", "Runtime_ReThrow", "Runtime_ReThrowWithMessage",
                     "Runtime_UnwindAndFindExceptionHandler", "Isolate::UnwindAndFindHandler"})) {
    return NativeRole::kThrowing;
  }
  if (BuildsFormatter(name)) return NativeRole::kBuildingFormatter;
  if (StartsWithAny(name, {"Runtime_RegExpInitializeAndCompile", "RegExpImpl::Compile"}))
    return NativeRole::kBuildingRegExp;
  if (IsOneOf(name, {"CreateDynamicFunction", "Runtime_ResolvePossiblyDirectEval",
                     "Compiler::GetFunctionFromValidatedString"})) {
    return NativeRole::kCompilingString;
  }
  if (name == "ComputeSeededIntegerHash") return NativeRole::kHashingIndex;
  if (name == "Runtime_DeleteProperty") return NativeRole::kDeleting;
  if (IsOneOf(name, {"JSObject::NormalizeProperties", "JSObject::MigrateToMap"}))
    return NativeRole::kReshaping;
  const bool is_lookup =
      StartsWithAny(name, {"Runtime_LoadIC_Miss", "Runtime_StoreIC_Miss", "Runtime_Keyed"}) ||
      IsOneOf(name, {"Runtime_GetProperty", "Runtime_SetKeyedProperty", "Runtime_HasProperty"});
  return is_lookup ? NativeRole::kOtherLookup : NativeRole::kNone;
}

}  // namespace

NativeRole RoleOfBuiltin(std::string_view name) {
  const bool is_megamorphic = name.find("_Megamorphic") != std::string_view::npos;
  if (StartsWithAny(name, {"LoadIC", "StoreIC"}))
    return is_megamorphic ? NativeRole::kLookupAmongShapes : NativeRole::kNamedLookup;
  // A keyed cache is also megamorphic when it meets many keys of a single shape.
  if (StartsWithAny(name, {"KeyedLoadIC", "KeyedStoreIC", "KeyedHasIC"}))
    return is_megamorphic ? NativeRole::kLookupAmongKeys : NativeRole::kOtherLookup;
  if (name == "RegExpConstructor") return NativeRole::kBuildingRegExp;
  return EndsWith(name, "Baseline") ? NativeRole::kBaselineOperation : NativeRole::kNone;
}

NativeRole RoleOfNative(std::string_view name) {
  constexpr std::string_view kInV8 = "v8::internal::";
  if (StartsWith(name, kInV8)) return RoleInV8(name.substr(kInV8.size()));
  // V8 uses this hash only for tables of elements. A Map or a Set has another.
  if (name == "halfsiphash") return NativeRole::kHashingIndex;
  // ICU builds a number formatter anew for each of its first few uses, and only then keeps it.
  if (EndsWith(name, "::NumberFormatterImpl::formatStatic")) return NativeRole::kBuildingFormatter;
  return StartsWith(name, "v8::ScriptCompiler::") ? NativeRole::kInternal : NativeRole::kNone;
}

}  // namespace profiler
