#ifndef PROFILER_RESOLVE_STACK_COPIER_H_
#define PROFILER_RESOLVE_STACK_COPIER_H_

#include <unordered_map>
#include <vector>

#include "resolve/script_saver.h"

namespace profiler {

// Copies stacks from the stream that has just ended into the next, with all that they refer to. It does not
// read the heap, as their code may be long gone.
class StackCopier {
 public:
  StackCopier(const StreamBuilder& from, StreamBuilder& to, ScriptSaver& scripts)
      : from_(from), to_(to), scripts_(scripts) {}

  Id Stack(Id stack) {
    std::vector<Id> path;
    for (; stacks_.count(stack) == 0; stack = from_.stack(stack).parent) path.push_back(stack);
    Id copy = stacks_[stack];
    for (; !path.empty(); path.pop_back()) {
      const FrameRecord& frame = from_.frame(from_.stack(path.back()).frame);
      copy = to_.Stack(copy,
                       to_.Frame(Function(frame.function), frame.offset, frame.precision, frame.is_awaiting));
      stacks_[path.back()] = copy;
    }
    return copy;
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): only as deep as the chain of evals that a stream names.
  Id Function(Id function) {
    if (const auto known = functions_.find(function); known != functions_.end()) return known->second;
    FunctionRecord record = from_.function(function);
    if (record.script != 0)
      record.script = scripts_.SaveAgain(record.script, Function(scripts_.EvaluatorBefore(record.script)));
    return functions_[function] = to_.Function(record);
  }

  const StreamBuilder& from_;
  StreamBuilder& to_;
  ScriptSaver& scripts_;
  // From old ids to new ones. 0 means none in both.
  std::unordered_map<Id, Id> stacks_ = {{0, 0}};
  std::unordered_map<Id, Id> functions_ = {{0, 0}};
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_STACK_COPIER_H_
