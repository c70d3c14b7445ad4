#ifndef PROFILER_RESOLVE_FUNCTION_READER_H_
#define PROFILER_RESOLVE_FUNCTION_READER_H_

#include <deque>

#include "layout/v8_tables.h"
#include "resolve/heap_reader.h"

namespace profiler {

struct FunctionInfo {
  // 0 for one of V8's builtins or a native callback.
  Address script = 0;
  // Unlike its address, this never changes.
  uint32_t script_id = 0;
  Text name;
  int32_t start = kNoOffset;
  int32_t end = kNoOffset;
  // Whether it is the top level of an ES module.
  bool is_module = false;
};

// Reads SharedFunctionInfo objects.
class FunctionReader {
 public:
  FunctionReader(const V8Layout& v8, HeapReader& heap) : v8_(v8), heap_(heap) {}

  void ForgetAddresses() {
    by_address_.Clear();
    functions_.clear();
  }

  // Null if the object is not a SharedFunctionInfo.
  const FunctionInfo* Read(Address function);

 private:
  void ReadScope(Address scope, FunctionInfo* info);

  const V8Layout& v8_;
  HeapReader& heap_;
  std::deque<FunctionInfo> functions_;
  WordMap<const FunctionInfo*> by_address_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_FUNCTION_READER_H_
