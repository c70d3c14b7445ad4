#ifndef PROFILER_RESOLVE_SIGN_READER_H_
#define PROFILER_RESOLVE_SIGN_READER_H_

#include <unordered_map>

#include "resolve/backtracking.h"
#include "resolve/discarded_code.h"
#include "resolve/leaf_namer.h"

namespace profiler {

// Finds what a sample shows of why V8 is slow. docs/reference/causes.md lists the evidence for each cause.
class SignReader {
 public:
  SignReader(const V8Layout& v8, HeapReader& heap, FrameLocator& locator, LeafNamer& namer)
      : v8_(v8),
        heap_(heap),
        code_(locator.code()),
        namer_(namer),
        discarded_(v8, heap, locator.functions()) {}

  void ForgetAddresses();

  // `innermost` is the code at the leaf's pc, and `running` is that of the innermost JavaScript frame.
  Sign Read(const RawLeaf& leaf, const NonJsCode& innermost, const RunningCode& running, Nanos time);

 private:
  Sign SignOfCallees(const RawLeaf& leaf, NativeRole innermost);
  Sign SignOfUnoptimized(Address function, Nanos time);
  bool IsRefused(Address function);
  bool IsDictionaryMap(Address map);

  const V8Layout& v8_;
  HeapReader& heap_;
  CodeFinder& code_;
  LeafNamer& namer_;
  BacktrackingDetector backtracking_;
  DiscardedCode discarded_;
  // These two save copying a page of the heap for each sample.
  std::unordered_map<Address, bool> is_refused_;
  std::unordered_map<Address, bool> is_dictionary_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_SIGN_READER_H_
