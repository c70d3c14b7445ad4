#ifndef PROFILER_RESOLVE_DISCARDED_CODE_H_
#define PROFILER_RESOLVE_DISCARDED_CODE_H_

#include <unordered_map>
#include <vector>

#include "resolve/frame_locator.h"

namespace profiler {

// Whether V8 has marked this Code object for deoptimization.
bool IsDiscarded(HeapReader& heap, const V8Layout& v8, Address code);

// Counts how often each function's optimized code is thrown away. It knows only code that was sampled, and
// only until the next full collection, so the count is never too high.
class DiscardedCode {
 public:
  DiscardedCode(const V8Layout& v8, HeapReader& heap, FunctionReader& functions)
      : v8_(v8), heap_(heap), functions_(functions) {}

  void ForgetAddresses();

  void NoteOptimized(const RunningCode& code, Nanos time);
  // Whether the function has lately lost its code more often than warming up explains.
  bool IsDiscardedOften(Address function, Nanos time);

 private:
  struct History {
    // The Code objects that were seen. The first `discarded_count` have been counted.
    std::vector<Address> codes;
    size_t discarded_count = 0;
    // The discards in a row that came with no long pause between them.
    int streak = 0;
    Nanos last_discard = 0;
  };

  uint64_t KeyOf(Address function);
  void CountDiscards(History& history, Nanos time);

  const V8Layout& v8_;
  HeapReader& heap_;
  FunctionReader& functions_;
  std::unordered_map<uint64_t, History> histories_;
  Nanos last_time_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_DISCARDED_CODE_H_
