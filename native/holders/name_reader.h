#ifndef PROFILER_HOLDERS_NAME_READER_H_
#define PROFILER_HOLDERS_NAME_READER_H_

#include <functional>
#include <string_view>

#include "holders/object_kinds.h"
#include "resolve/heap_reader.h"

namespace profiler {

// Finds the names that V8 keeps for variables and properties. A name is the address of a string or a symbol,
// or 0 if there is none.
class NameReader {
 public:
  NameReader(const V8Layout& v8, HeapReader& heap) : v8_(v8), kinds_(v8), heap_(heap) {}

  Address VariableName(Address context, uint32_t slot);

  // Objects in fast mode number their fields. The first ones are in the object, and the rest in a table.
  int FieldsInObject(Address map);
  Address FieldName(Address map, int field);
  // The value of the field with this name, or 0.
  Address FieldValue(Address object, std::string_view name);

  // Calls `visit` for each variable that an ES module declares and exports. `code` is the module's function.
  void VisitExports(Address module,
                    const std::function<void(Address name, Address value, Address code)>& visit);

  // The value in a cell, or the word itself if it is no cell.
  Address WithoutCell(Address word);

 private:
  // Calls `visit` for each field, until it returns true.
  void VisitFields(Address map, const std::function<bool(Address name, int field)>& visit);
  // Calls `visit` for each entry of a hash table of pairs, until it returns true.
  void VisitPairs(Address table, const std::function<bool(Address key, Address value)>& visit);

  const V8Layout& v8_;
  const ObjectKinds kinds_;
  HeapReader& heap_;
};

}  // namespace profiler

#endif  // PROFILER_HOLDERS_NAME_READER_H_
