#ifndef PROFILER_RESOLVE_TYPE_NAMER_H_
#define PROFILER_RESOLVE_TYPE_NAMER_H_

#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "resolve/function_reader.h"

namespace profiler {

// Names the type of an object from its map. That is its constructor, or else a kind in brackets, such as
// "(string)".
class TypeNamer {
 public:
  // While `scavenge_lock` is held, young objects stay where they are.
  TypeNamer(const V8Layout& v8, HeapReader& heap, std::mutex& scavenge_lock, FunctionReader& functions)
      : v8_(v8), heap_(heap), scavenge_lock_(scavenge_lock), functions_(functions) {}

  void ForgetAddresses() { by_map_.clear(); }

  // The result lives as long as this namer.
  const std::string& Name(Address map);

 private:
  std::string KindOf(int type) const;
  std::string ConstructorName(Address map);
  Address FindConstructor(Address prototype, Address first_map);
  bool IsFunction(Address object);

  const V8Layout& v8_;
  HeapReader& heap_;
  std::mutex& scavenge_lock_;
  FunctionReader& functions_;
  std::unordered_set<std::string> names_;
  std::unordered_map<Address, const std::string*> by_map_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_TYPE_NAMER_H_
