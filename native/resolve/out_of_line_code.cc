#include "resolve/out_of_line_code.h"

#include <algorithm>
#include <map>

#include "resolve/maglev_positions.h"

namespace profiler {
namespace {

SourcePosition PositionAt(const PositionTable& table, uint32_t code_offset) {
  const PositionEntry* entry = FindAtOrBefore(table, static_cast<int32_t>(code_offset));
  return entry == nullptr ? SourcePosition{} : entry->position;
}

bool AreSamePosition(SourcePosition a, SourcePosition b) {
  return a.script_offset == b.script_offset && a.inlining_id == b.inlining_id;
}

}  // namespace

void PlaceTrailingCode(const std::vector<cpu::Branch>& branches, int32_t first_exit, PositionTable* table) {
  if (table->empty()) return;
  const int32_t last = table->back().code_offset;
  const int32_t end = first_exit > last ? first_exit : INT32_MAX;
  std::multimap<int32_t, uint32_t> sources_by_target;
  for (const cpu::Branch& branch : branches) {
    const auto to = static_cast<int32_t>(branch.to);
    if (branch.from < branch.to && to > last && to < end) sources_by_target.emplace(to, branch.from);
  }
  // A slow path may branch to one of its own. That lies further on, so its source is placed by then.
  for (const auto& [to, from] : sources_by_target) {
    const SourcePosition position = PositionAt(*table, from);
    if (table->back().code_offset != to) {
      table->push_back({to, position});
    } else if (!AreSamePosition(table->back().position, position)) {
      table->back().position = {};
    }
  }
  table->push_back({end, {}});
}

void PlaceAllocationPaths(const std::vector<cpu::Branch>& branches, const PositionTable& original,
                          const std::vector<InlinedCall>& inlined_calls, PositionTable* table) {
  constexpr uint32_t kLongestBranch = 6;
  const auto is_before = [](const cpu::Branch& branch, uint32_t offset) { return branch.from < offset; };
  PositionTable added;
  for (const cpu::Branch& entry : branches) {
    // The path runs straight to one jump, which goes back to the instruction after its branch. A write
    // barrier has two such jumps.
    const auto back = std::lower_bound(branches.begin(), branches.end(), entry.to, is_before);
    if (back == branches.end() || back->to >= entry.to || back->to <= entry.from ||
        back->to > entry.from + kLongestBranch || (back + 1 != branches.end() && back[1].to == back->to)) {
      continue;
    }
    const auto start = static_cast<int32_t>(entry.to);
    const auto last = static_cast<int32_t>(back->from);
    if (FindAtOrBefore(original, start - 1) != FindAtOrBefore(original, last)) continue;
    const SourcePosition before = PositionAt(original, entry.from);
    const SourcePosition after = PositionAt(original, back->to);
    const SourcePosition shared{kNoOffset,
                                CommonCaller(before.inlining_id, after.inlining_id, inlined_calls)};
    added.push_back({start, AreSamePosition(before, after) ? before : shared});
    added.push_back({last + 1, PositionAt(*table, back->from + 1)});
  }
  // Of two entries at one offset, the later counts.
  table->insert(table->end(), added.begin(), added.end());
  SortByOffset(table);
}

}  // namespace profiler
