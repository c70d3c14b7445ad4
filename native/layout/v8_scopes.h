#ifndef PROFILER_LAYOUT_V8_SCOPES_H_
#define PROFILER_LAYOUT_V8_SCOPES_H_

#include <algorithm>

#include "layout/v8_layout.h"

namespace profiler {

// Byte offsets in one ScopeInfo, which is a run of optional fields. A name that it lacks has the offset 0.
struct ScopeFields {
  // The start of the scope in its script. The end follows.
  int positions = 0;
  int name = 0;
  int inferred_name = 0;
  // The first field after all of these.
  int rest = 0;
};

// `Heap` is a LiveHeap or a HeapReader. With a LiveHeap this is safe in a signal handler.
template <typename Heap>
ScopeFields FieldsOfScope(Heap& heap, const V8Layout& v8, Address scope) {
  constexpr int kMaxLocals = 1 << 24;
  const Address flag_word = heap.Field(scope, field::kScopeInfoFlags);
  const auto flags = static_cast<uint32_t>(v8.has_scope_positions_first ? flag_word : SmiValue(flag_word));
  const int locals = std::clamp(SmiValue(heap.Field(scope, field::kScopeInfoLocalCount)), 0, kMaxLocals);
  ScopeFields fields;
  fields.rest = field::kScopeInfoAfterCounts;
  const auto take = [&](int slots) {
    const int offset = fields.rest;
    fields.rest += slots * static_cast<int>(kWordSize);
    return offset;
  };
  if (v8.has_scope_positions_first) fields.positions = take(2);
  take((locals < scope_info::kMaxInlinedLocalNames ? locals : 1) + locals);
  if ((flags & scope_info::kHasSavedClassVariable) != 0) take(1);
  if ((flags & scope_info::kHasFunctionVariable) != 0) fields.name = take(2);
  if ((flags & scope_info::kHasInferredName) != 0) fields.inferred_name = take(1);
  if (!v8.has_scope_positions_first) fields.positions = take(2);
  return fields;
}

// The script of a SharedFunctionInfo, or 0 if it has none.
template <typename Heap>
Address ScriptOf(Heap& heap, const V8Layout& v8, Address function) {
  Address script = heap.Field(function, v8.shared_script);
  if (heap.TypeOf(script) == v8.types.debug_info) script = heap.Field(script, field::kDebugInfoScript);
  return heap.TypeOf(script) == v8.types.script ? script : 0;
}

// Whether a SharedFunctionInfo with these flags is the top level of an ES module, with or without `await`.
constexpr bool IsModuleKind(Address flags) {
  return (flags & kFunctionKindMask) == 1 || (flags & kFunctionKindMask) == 2;
}

}  // namespace profiler

#endif  // PROFILER_LAYOUT_V8_SCOPES_H_
