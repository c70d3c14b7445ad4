#include "holders/name_reader.h"

#include <unordered_set>

namespace profiler {
namespace {

// No scope or module comes near this many variables.
constexpr int kLongestNameTable = 1 << 22;

}  // namespace

Address NameReader::WithoutCell(Address word) {
  const int offset = kinds_.ValueOffsetInCell(heap_.TypeOf(word));
  return offset == 0 ? word : heap_.Field(word, offset);
}

void NameReader::VisitPairs(Address table, const std::function<bool(Address, Address)>& visit) {
  if (!kinds_.IsTable(heap_.TypeOf(table))) return;
  const int length = std::min(SmiValue(heap_.Field(table, field::kArrayLength)), kLongestNameTable);
  for (int i = hash_table::kFirstPair; i + 1 < length; i += 2) {
    if (visit(heap_.Element(table, i), heap_.Element(table, i + 1))) return;
  }
}

Address NameReader::VariableName(Address context, uint32_t slot) {
  const Address scope = heap_.Field(context, field::kContextScopeInfo);
  if (heap_.TypeOf(scope) != v8_.types.scope_info) return 0;
  const Address flag_word = heap_.Field(scope, field::kScopeInfoFlags);
  const auto flags = static_cast<uint32_t>(v8_.has_scope_positions_first ? flag_word : SmiValue(flag_word));
  const int64_t locals = SmiValue(heap_.Field(scope, field::kScopeInfoLocalCount));
  // A context has a header of two or three slots, then its variables, and then perhaps its own function.
  const bool has_function =
      (flags & scope_info::kHasFunctionVariable) == scope_info::kFunctionVariableInContext;
  const int64_t header =
      SmiValue(heap_.Field(context, field::kArrayLength)) - locals - (has_function ? 1 : 0);
  const int64_t local = int64_t{slot} - SlotAt(field::kArrayData) - header;
  if (header < context_length::kHeader || header > context_length::kHeader + 1 || local < 0 ||
      local >= locals)
    return 0;

  int names = field::kScopeInfoAfterCounts + OffsetOfSlot(v8_.has_scope_positions_first ? 2 : 0);
  // Newer versions count a module's exports and imports here.
  if (IsSmi(heap_.Field(scope, names))) names += OffsetOfSlot(1);
  if (locals < scope_info::kMaxInlinedLocalNames)
    return heap_.Field(scope, names + OffsetOfSlot(static_cast<uint32_t>(local)));
  Address found = 0;
  VisitPairs(heap_.Field(scope, names), [&](Address name, Address index) {
    if (IsSmi(index) && SmiValue(index) == local) found = name;
    return found != 0;
  });
  return found;
}

int NameReader::FieldsInObject(Address map) {
  return heap_.Field<uint8_t>(map, field::kMapInstanceWords) -
         heap_.Field<uint8_t>(map, field::kMapFirstFieldWord);
}

void NameReader::VisitFields(Address map, const std::function<bool(Address, int)>& visit) {
  const Address descriptors = heap_.Field(map, field::kMapDescriptors);
  const int count =
      (heap_.Field<int32_t>(map, field::kMapBits3) & descriptor::kCountMask) >> descriptor::kCountShift;
  for (int i = 0; i < count; i++) {
    const auto word = [&](int part) {
      return heap_.Field(descriptors, v8_.first_descriptor + OffsetOfSlot(i * descriptor::kWords + part));
    };
    const int details = SmiValue(word(descriptor::kDetails));
    if ((details & descriptor::kIsNotField) != 0) continue;
    if (visit(word(descriptor::kKey),
              (details & descriptor::kFieldIndexMask) >> descriptor::kFieldIndexShift))
      return;
  }
}

Address NameReader::FieldName(Address map, int field) {
  Address found = 0;
  VisitFields(map, [&](Address name, int index) {
    if (index == field) found = name;
    return found != 0;
  });
  return found;
}

Address NameReader::FieldValue(Address object, std::string_view name) {
  const Address map = heap_.Field(object, field::kMap);
  const int in_object = FieldsInObject(map);
  Address found = 0;
  VisitFields(map, [&](Address key, int index) {
    if (heap_.String(key, name.size()).value_or(Text()).ToUtf8() != name) return false;
    found =
        index < in_object
            ? heap_.Field(object, OffsetOfSlot(heap_.Field<uint8_t>(map, field::kMapFirstFieldWord) + index))
            : heap_.Field(heap_.Field(object, field::kObjectProperties),
                          field::kArrayData + OffsetOfSlot(index - in_object));
    return true;
  });
  return found;
}

void NameReader::VisitExports(Address module, const std::function<void(Address, Address, Address)>& visit) {
  // The first generator in a module that has begun to run is its code. The cells that it declares follow.
  const uint32_t words = heap_.Field<uint8_t>(heap_.Field(module, field::kMap), field::kMapInstanceWords);
  uint32_t slot = 1;
  while (slot < words && !kinds_.IsGenerator(heap_.TypeOf(heap_.Field(module, OffsetOfSlot(slot))))) slot++;
  if (slot + 1 >= words) return;
  const Address code = heap_.Field(heap_.Field(module, OffsetOfSlot(slot)), field::kGeneratorFunction);
  const Address cells = heap_.Field(module, OffsetOfSlot(slot + 1));
  std::unordered_set<Address> declared;
  for (int i = 0; i < kLongestNameTable && heap_.Element(cells, i) != 0; i++)
    declared.insert(heap_.Element(cells, i));
  VisitPairs(heap_.Field(module, field::kModuleExports), [&](Address name, Address cell) {
    if (declared.count(cell) != 0) visit(name, WithoutCell(cell), code);
    return false;
  });
}

}  // namespace profiler
