#ifndef PROFILER_HOLDERS_CODE_WORDS_H_
#define PROFILER_HOLDERS_CODE_WORDS_H_

#include <unordered_set>

#include "resolve/heap_reader.h"

namespace profiler {

// The words that the program's scripts use as names of properties. A property with any other name got it from
// data, such as a session's id, and so the name must not be saved.
class CodeWords {
 public:
  // With `includes_quoted`, a word that begins a string in the source counts too, as an event's name does.
  explicit CodeWords(bool includes_quoted) : includes_quoted_(includes_quoted) {}

  void AddSource(HeapReader& heap, Address source);
  bool Has(const TextView& name) const;

 private:
  const bool includes_quoted_;
  std::unordered_set<uint64_t> hashes_;
};

}  // namespace profiler

#endif  // PROFILER_HOLDERS_CODE_WORDS_H_
