#include "resolve/sign_reader.h"

namespace profiler {

void SignReader::ForgetAddresses() {
  discarded_.ForgetAddresses();
  is_refused_.clear();
  is_dictionary_.clear();
}

bool SignReader::IsDictionaryMap(Address map) {
  if (const auto known = is_dictionary_.find(map); known != is_dictionary_.end()) return known->second;
  if (heap_.TypeOf(map) != v8_.types.map) return false;
  // Some of V8's own objects, such as the global one, are always dictionaries.
  return is_dictionary_[map] =
             heap_.Field<uint16_t>(map, field::kMapInstanceType) == v8_.types.plain_object &&
             (heap_.Field<uint32_t>(map, field::kMapBits3) >> kDictionaryMapShift & 1) != 0;
}

bool SignReader::IsRefused(Address function) {
  const auto [entry, is_new] = is_refused_.try_emplace(function);
  if (is_new) {
    entry->second =
        (heap_.Field<uint32_t>(function, v8_.shared_flags) & kOptimizationRefusedMask) != 0 ||
        SmiValue(heap_.Field(code_.BytecodeOf(function), field::kArrayLength)) > kMostOptimizedBytecode;
  }
  return entry->second;
}

Sign SignReader::SignOfUnoptimized(Address function, Nanos time) {
  if (IsRefused(function)) return Sign::kRefusedByOptimizer;
  return discarded_.IsDiscardedOften(function, time) ? Sign::kDiscardedOften : Sign::kNone;
}

// Goes inwards from the first native function that JavaScript called. The first with a clear purpose decides.
Sign SignReader::SignOfCallees(const RawLeaf& leaf, NativeRole innermost) {
  Sign sign = Sign::kNone;
  bool is_deleting = false;
  for (size_t i = 0, count = leaf.native_entries.size(); i <= count; i++) {
    if (i < count && leaf.native_entries[i] == 0) continue;
    switch (i < count ? namer_.RoleOfCaller(leaf.native_entries[i]) : innermost) {
      case NativeRole::kInternal:
        return sign;
      case NativeRole::kStackTrace:
        return Sign::kStackTrace;
      case NativeRole::kThrowing:
        return Sign::kThrowing;
      case NativeRole::kBuildingFormatter:
        return Sign::kBuildingFormatter;
      case NativeRole::kBuildingRegExp:
        return Sign::kBuildingRegExp;
      case NativeRole::kCompilingString:
        return Sign::kCompilingString;
      case NativeRole::kHashingIndex:
        return Sign::kSparseArray;
      case NativeRole::kLookupAmongKeys:
        return Sign::kManyKeys;
      case NativeRole::kLookupAmongShapes:
        return IsDictionaryMap(leaf.receiver_map) ? Sign::kDictionary : Sign::kManyShapes;
      case NativeRole::kNamedLookup:
        return IsDictionaryMap(leaf.receiver_map) ? Sign::kDictionary : Sign::kLookup;
      case NativeRole::kOtherLookup:
        sign = Sign::kLookup;
        break;
      case NativeRole::kDeleting:
        is_deleting = true;
        sign = Sign::kLookup;
        break;
      case NativeRole::kReshaping:
        if (is_deleting) return Sign::kDictionary;
        break;
      case NativeRole::kNone:
      case NativeRole::kBaselineOperation:
        break;
    }
  }
  return sign;
}

Sign SignReader::Read(const RawLeaf& leaf, const NonJsCode& innermost, const RunningCode& running,
                      Nanos time) {
  if (running.tier >= Tier::kMaglev) discarded_.NoteOptimized(running, time);
  if (innermost.kind == SampleKind::kRegExp) return backtracking_.Read(leaf, time);
  if (innermost.kind == SampleKind::kJavaScript) backtracking_.EndFirstMatch();

  const Sign sign = SignOfCallees(leaf, innermost.role);
  if (running.tier != Tier::kInterpreter && running.tier != Tier::kBaseline) return sign;
  // Only time that optimized code would save is blamed on its absence.
  const bool is_overhead = innermost.kind == SampleKind::kJavaScript ||
                           innermost.role == NativeRole::kBaselineOperation ||
                           (innermost.kind == SampleKind::kBuiltin && sign == Sign::kLookup);
  const Sign of_function = is_overhead ? SignOfUnoptimized(running.function, time) : Sign::kNone;
  return of_function == Sign::kNone ? sign : of_function;
}

}  // namespace profiler
