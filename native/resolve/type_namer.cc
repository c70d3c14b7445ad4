#include "resolve/type_namer.h"

#include "layout/v8_strings.h"

namespace profiler {
namespace {

// A program can make up class names without end.
constexpr size_t kMostTypeNames = 10000;
constexpr size_t kLongestTypeName = 200;
// Each property that an object gains adds one map to the chain, and V8 allows about a thousand.
constexpr int kLongestMapChain = 2048;
// How much of each of a prototype's tables is searched for its constructor.
constexpr int kSearchedBytes = 512 * kWordSize;

}  // namespace

const std::string& TypeNamer::Name(Address map) {
  const std::string*& known = by_map_[map];
  if (known != nullptr) return *known;
  const std::lock_guard guard(scavenge_lock_);
  heap_.ForgetPages();
  const int type = heap_.Field<uint16_t>(map, field::kMapInstanceType);
  std::string name = type >= v8_.types.first_object ? ConstructorName(map) : KindOf(type);
  if (name.size() > kLongestTypeName || (names_.size() >= kMostTypeNames && names_.count(name) == 0))
    name = "(other)";
  known = &*names_.insert(std::move(name)).first;
  return *known;
}

std::string TypeNamer::KindOf(int type) const {
  const InstanceTypes& types = v8_.types;
  if (IsStringType(type)) return "(string)";
  if (type == types.heap_number) return "(number)";
  if (type == types.symbol) return "(symbol)";
  if (type == types.fixed_array || type == types.fixed_double_array) return "(array elements)";
  if (type > types.fixed_array && type <= types.fixed_array + kHashTableTypes) return "(hash table)";
  if (type == types.property_array) return "(properties)";
  if (type >= types.first_context && type <= types.last_context) return "(closure variables)";
  return "(V8 internal)";
}

bool TypeNamer::IsFunction(Address object) {
  const int type = heap_.TypeOf(object);
  return type >= v8_.types.first_function && type <= v8_.types.last_function;
}

// Finds the function whose instances begin with `first_map`, among the properties of their prototype. Those
// are in its descriptors, in its table of properties or in the prototype itself. Only that function can point
// to the map, so it does no harm to search past the end of each.
Address TypeNamer::FindConstructor(Address prototype, Address first_map) {
  const Address descriptors = heap_.Field(heap_.Field(prototype, field::kMap), field::kMapDescriptors);
  for (const Address table : {heap_.Field(prototype, field::kObjectProperties), descriptors, prototype}) {
    for (int offset = 0; offset < kSearchedBytes; offset += kWordSize) {
      const Address value = ToStrongReference(heap_.Field(table, offset));
      if (heap_.Field(value, field::kFunctionPrototypeOrMap) == first_map && IsFunction(value)) return value;
    }
  }
  return 0;
}

std::string TypeNamer::ConstructorName(Address map) {
  const int type = heap_.Field<uint16_t>(map, field::kMapInstanceType);
  if (type >= v8_.types.first_function && type <= v8_.types.last_function) return "Function";
  if (type == v8_.holder_types.bound_function) return "Function";
  if (type == v8_.types.async_function) return "(async call)";

  Address constructor = heap_.Field(map, field::kMapConstructorOrParent);
  for (int step = 0; step < kLongestMapChain && heap_.TypeOf(constructor) == v8_.types.map; step++) {
    map = constructor;
    constructor = heap_.Field(map, field::kMapConstructorOrParent);
  }
  if (!IsFunction(constructor)) return "Object";
  // The map of a subclass's instance names the base class.
  const Address own_map = heap_.Field(constructor, field::kFunctionPrototypeOrMap);
  const Address prototype = heap_.Field(map, field::kMapPrototype);
  if (heap_.Field(own_map, field::kMapPrototype) != prototype) {
    if (const Address subclass = FindConstructor(prototype, map); subclass != 0) constructor = subclass;
  }
  const FunctionInfo* info = functions_.Read(heap_.Field(constructor, v8_.function_shared));
  return info == nullptr || info->name.empty() ? "Object" : info->name.ToUtf8();
}

}  // namespace profiler
