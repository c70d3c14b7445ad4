#ifndef PROFILER_HOLDERS_HOLDER_PATHS_H_
#define PROFILER_HOLDERS_HOLDER_PATHS_H_

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "stream/records.h"

namespace profiler {

// The values are those of docs/internals/format.md.
enum class StepKind : uint8_t {
  kHandle,
  kGlobal,
  kVariable,
  kLocal,
  kProperty,
  kElement,
  kKey,
  kValue,
  kMember,
  kWeakMapValue,
  kReaction,
  kOmitted,
  kBound,
};

// One reference on the way to an object. Its texts are ids from `HolderPaths::TextId`.
struct HolderStep {
  StepKind kind;
  Id name = 0;
  Id file = 0;
  // Of the object that the step leads to.
  Id type = 0;
  // If this is not 0, the run of this many steps that ends here is taken `times` times.
  uint8_t run = 0;
  uint8_t times = 0;

  auto Reference() const { return std::tie(kind, name, file, type); }
  auto Fields() const { return std::tie(kind, name, file, type, run, times); }
};

// Gives one id to equal paths, folds their repeats, and encodes them. The empty path and text have the id 0.
class HolderPaths {
 public:
  Id TextId(const std::string& text);
  Id Extend(Id path, const HolderStep& step);

  // The body of the record that gives each allocation's number its path. It holds no other paths or texts.
  RecordBody Encode(const std::map<uint64_t, Id>& paths) const;

 private:
  struct Link {
    Id before;
    HolderStep step;

    bool operator<(const Link& other) const {
      return before != other.before ? before < other.before : step.Fields() < other.step.Fields();
    }
  };

  std::vector<HolderStep> StepsOf(Id path) const;
  Id Intern(const std::vector<HolderStep>& steps);

  std::unordered_map<std::string, Id> text_ids_;
  std::vector<const std::string*> texts_;
  std::map<Link, Id> ids_;
  std::vector<Link> links_;
  // The results of `Extend`. A long list asks for the same one at each of its nodes.
  std::map<Link, Id> extensions_;
};

}  // namespace profiler

#endif  // PROFILER_HOLDERS_HOLDER_PATHS_H_
