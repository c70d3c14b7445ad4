#ifndef PROFILER_HOLDERS_OBJECT_KINDS_H_
#define PROFILER_HOLDERS_OBJECT_KINDS_H_

#include <algorithm>

#include "layout/v8_layout.h"

namespace profiler {

// A slot is the index of a word in an object.
constexpr uint32_t SlotAt(int offset) { return static_cast<uint32_t>(offset) / kWordSize; }
constexpr int OffsetOfSlot(uint32_t slot) { return static_cast<int>(slot * kWordSize); }

// Sorts instance types into the groups that the search for holders treats alike.
class ObjectKinds {
 public:
  explicit ObjectKinds(const V8Layout& v8) : types_(v8.types), more_(v8.holder_types) {}

  bool IsObject(int type) const { return type >= types_.first_object; }
  bool IsFunction(int type) const { return type >= types_.first_function && type <= types_.last_function; }
  bool IsContext(int type) const { return type >= types_.first_context && type <= types_.last_context; }
  bool IsGenerator(int type) const { return type >= more_.generator && type <= types_.async_generator; }
  bool IsView(int type) const { return type >= more_.first_view && type < more_.array_buffer; }
  bool IsWeakCollection(int type) const { return type == more_.weak_map || type == more_.weak_set; }

  // An array of values, with its length before them.
  bool IsTable(int type) const {
    return (type >= types_.fixed_array && type <= types_.fixed_array + kHashTableTypes) ||
           type == types_.property_array || type == more_.embedder_data;
  }

  // One of V8's own objects that has a fixed size, and can hold the program's values.
  bool IsStruct(int type) const {
    return type == types_.promise_reaction || type == types_.promise_capability ||
           type == types_.async_generator_request || type == more_.source_text_module ||
           (type >= types_.first_microtask && type <= types_.last_reaction_job) ||
           std::find(more_.structs.begin(), more_.structs.end(), type) != more_.structs.end();
  }

  // V8 keeps some variables in cells. This is the offset of the value in one, or 0 for any other type.
  int ValueOffsetInCell(int type) const {
    if (type == more_.property_cell) return field::kPropertyCellValue;
    return type == more_.cell || type == more_.context_cell ? field::kCellValue : 0;
  }

 private:
  const InstanceTypes& types_;
  const HolderTypes& more_;
};

}  // namespace profiler

#endif  // PROFILER_HOLDERS_OBJECT_KINDS_H_
