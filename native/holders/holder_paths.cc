#include "holders/holder_paths.h"

#include <algorithm>
#include <utility>

namespace profiler {
namespace {

constexpr size_t kMostHolderSteps = 20;
constexpr size_t kLongestRepeatedRun = 6;
// Counting stops here, so that all the nodes of a list share one path.
constexpr int kManyTimes = 3;
// These take about 30 MB. Only a deep tree comes near it.
constexpr size_t kMostHolderLinks = size_t{1} << 17;

// If the last steps repeat those before them, this drops them and counts the repeat.
void FoldLastRun(std::vector<HolderStep>& steps) {
  for (size_t run = 1; run <= kLongestRepeatedRun && 2 * run <= steps.size(); run++) {
    const auto second = steps.end() - static_cast<ptrdiff_t>(run);
    HolderStep& first_end = second[-1];
    const auto is_same = [](const HolderStep& a, const HolderStep& b) { return a.Fields() == b.Fields(); };
    if (first_end.Reference() != steps.back().Reference() || (first_end.run != 0 && first_end.run != run) ||
        !std::equal(second, steps.end() - 1, second - static_cast<ptrdiff_t>(run), is_same)) {
      continue;
    }
    first_end.times =
        static_cast<uint8_t>(first_end.run == 0 ? 2 : std::min(first_end.times + 1, kManyTimes));
    first_end.run = static_cast<uint8_t>(run);
    steps.erase(second, steps.end());
    return;
  }
}

}  // namespace

Id HolderPaths::TextId(const std::string& text) {
  if (text.empty()) return 0;
  const auto [entry, is_new] = text_ids_.try_emplace(text, texts_.size() + 1);
  if (is_new) texts_.push_back(&entry->first);
  return entry->second;
}

std::vector<HolderStep> HolderPaths::StepsOf(Id path) const {
  std::vector<HolderStep> steps;
  for (; path != 0; path = links_[path - 1].before) steps.push_back(links_[path - 1].step);
  std::reverse(steps.begin(), steps.end());
  return steps;
}

Id HolderPaths::Intern(const std::vector<HolderStep>& steps) {
  Id path = 0;
  for (const HolderStep& step : steps) {
    const auto [entry, is_new] = ids_.try_emplace({path, step}, links_.size() + 1);
    if (is_new) links_.push_back(entry->first);
    path = entry->second;
  }
  return path;
}

Id HolderPaths::Extend(Id path, const HolderStep& step) {
  if (path != 0 && links_[path - 1].step.kind == StepKind::kOmitted) return path;
  if (const auto known = extensions_.find({path, step}); known != extensions_.end()) return known->second;
  std::vector<HolderStep> steps = StepsOf(path);
  steps.push_back(step);
  FoldLastRun(steps);
  if (steps.size() > kMostHolderSteps || (steps.size() > 1 && extensions_.size() >= kMostHolderLinks))
    steps.back() = {StepKind::kOmitted};
  return extensions_[{path, step}] = Intern(steps);
}

RecordBody HolderPaths::Encode(const std::map<uint64_t, Id>& paths) const {
  std::vector<bool> is_used(links_.size() + 1);
  for (const auto& [number, last] : paths) {
    for (Id path = last; path != 0 && !is_used[path]; path = links_[path - 1].before) is_used[path] = true;
  }

  RecordBody texts;
  Id text_count = 0;
  std::vector<Id> new_text_ids(texts_.size() + 1);
  const auto text = [&](Id id) {
    if (id != 0 && new_text_ids[id] == 0) {
      texts.Utf8(*texts_[id - 1]);
      new_text_ids[id] = ++text_count;
    }
    return new_text_ids[id];
  };
  RecordBody steps;
  Id step_count = 0;
  std::vector<Id> new_ids(links_.size() + 1);
  for (Id path = 1; path <= links_.size(); path++) {
    if (!is_used[path]) continue;
    const auto& [before, step] = links_[path - 1];
    steps.Uint(new_ids[before]).Uint(step.kind);
    for (const Id id : {step.name, step.file, step.type}) steps.Uint(text(id));
    steps.Uint(step.run).Uint(step.times);
    new_ids[path] = ++step_count;
  }

  RecordBody body;
  body.Uint(text_count).Raw(texts.bytes()).Uint(step_count).Raw(steps.bytes());
  uint64_t last_number = 0;
  for (const auto& [number, path] : paths)
    body.Uint(number - std::exchange(last_number, number)).Uint(new_ids[path]);
  return body;
}

}  // namespace profiler
