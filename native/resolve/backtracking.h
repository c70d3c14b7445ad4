#ifndef PROFILER_RESOLVE_BACKTRACKING_H_
#define PROFILER_RESOLVE_BACKTRACKING_H_

#include <deque>
#include <unordered_map>
#include <vector>

#include "capture/raw_sample.h"
#include "stream/records.h"

namespace profiler {

// Tells a regular expression that matches the same text many times over from one that only has a long input.
//
// A match is deterministic, so all samples of one pattern on one input are moments of the same search, even
// if they are from different calls. If two of them have passed the same stretch of text, and came to it by
// different choices, then that stretch was matched twice.
class BacktrackingDetector {
 public:
  // For a sample in a regular expression. Gives kNone while there is too little to compare it with.
  Sign Read(const RawLeaf& leaf, Nanos time);
  // For a sample in JavaScript, which shows that a first match has ended.
  void EndFirstMatch() { first_match_ = {}; }

 private:
  struct Moment {
    int32_t position;
    // Sorted.
    std::vector<int32_t> choices;
  };

  struct FirstMatch {
    uint64_t search = 0;
    Nanos first_seen = 0;
    int samples = 0;
  };

  Sign ReadFirstMatch(uint64_t search, uint32_t input_length, Nanos time);

  std::unordered_map<uint64_t, std::deque<Moment>> moments_by_search_;
  FirstMatch first_match_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_BACKTRACKING_H_
