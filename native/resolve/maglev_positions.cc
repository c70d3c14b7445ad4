#include "resolve/maglev_positions.h"

#include <algorithm>

namespace profiler {

void SortByOffset(PositionTable* table) {
  std::stable_sort(table->begin(), table->end(), [](const PositionEntry& a, const PositionEntry& b) {
    return a.code_offset < b.code_offset;
  });
}

int32_t CommonCaller(int32_t a, int32_t b, const std::vector<InlinedCall>& calls) {
  while (a != b) {
    int32_t& inner = a > b ? a : b;
    if (inner < 0 || inner >= static_cast<int32_t>(calls.size())) return kNotInlined;
    inner = calls[inner].position.inlining_id;
  }
  return a;
}

MaglevPositions::MaglevPositions(std::string_view code, const std::vector<Safepoint>& safepoints,
                                 const PositionTable& exits, const std::vector<InlinedCall>& inlined_calls) {
  const std::vector<cpu::Branch> branches = cpu::FindBranches(code);
  FindDeferredBlocks(branches);
  if (inlined_calls.empty()) return;

  for (const Safepoint& safepoint : safepoints) {
    if (const PositionEntry* exit = FindExactly(exits, safepoint.deopt_exit_offset)) {
      known_points_.push_back({InMainBody(safepoint.return_offset - 1), exit->position});
    }
  }
  for (const cpu::Branch& branch : branches) {
    if (const PositionEntry* exit = FindExactly(exits, static_cast<int32_t>(branch.to))) {
      known_points_.push_back({InMainBody(static_cast<int32_t>(branch.from)), exit->position});
    }
  }
  SortByOffset(&known_points_);

  // A loop lies within one inlined call. So its head and its jump back belong to the innermost call that
  // holds all the known points in the loop.
  PositionTable loop_ends;
  for (const cpu::Branch& branch : branches) {
    const auto from = static_cast<int32_t>(branch.from);
    const auto to = static_cast<int32_t>(branch.to);
    if (to >= from || InMainBody(from) != from) continue;
    const PositionEntry* point = FindAtOrBefore(known_points_, from);
    if (point == nullptr || point->code_offset < to) continue;
    SourcePosition owner{kNoOffset, point->position.inlining_id};
    for (; point != known_points_.data() && (point - 1)->code_offset >= to; --point) {
      owner.inlining_id = CommonCaller(owner.inlining_id, (point - 1)->position.inlining_id, inlined_calls);
    }
    loop_ends.push_back({to, owner});
    loop_ends.push_back({from, owner});
  }
  known_points_.insert(known_points_.end(), loop_ends.begin(), loop_ends.end());
  SortByOffset(&known_points_);
}

void MaglevPositions::FindDeferredBlocks(const std::vector<cpu::Branch>& branches) {
  constexpr uint32_t kLongestNode = 256;
  const auto is_before = [](const cpu::Branch& branch, uint32_t offset) { return branch.from < offset; };
  for (const cpu::Branch& back : branches) {
    if (!back.ends_deferred_block) continue;
    // The block is entered from just before the place where it resumes.
    uint32_t start = 0;
    const uint32_t earliest = back.to - std::min(back.to, kLongestNode);
    for (auto entry = std::lower_bound(branches.begin(), branches.end(), earliest, is_before);
         entry != branches.end() && entry->from < back.to; ++entry) {
      if (entry->to > back.to && entry->to <= back.from) start = std::max(start, entry->to);
    }
    const int32_t previous_end = deferred_.empty() ? 0 : deferred_.back().end;
    if (start == 0 && previous_end <= static_cast<int32_t>(back.to)) continue;
    deferred_.push_back({std::max(static_cast<int32_t>(start), previous_end),
                         static_cast<int32_t>(back.from) + 1, static_cast<int32_t>(back.to)});
  }
}

int32_t MaglevPositions::InMainBody(int32_t code_offset) const {
  for (;;) {
    const auto block =
        std::upper_bound(deferred_.begin(), deferred_.end(), code_offset,
                         [](int32_t offset, const DeferredBlock& b) { return offset < b.end; });
    if (block == deferred_.end() || code_offset < block->start) return code_offset;
    code_offset = block->resumes_at - 1;  // This is before the block, so the loop ends.
  }
}

int32_t MaglevPositions::InliningIdAt(int32_t code_offset,
                                      const std::vector<InlinedCall>& inlined_calls) const {
  const int32_t offset = InMainBody(code_offset);
  const PositionEntry* before = FindAtOrBefore(known_points_, offset);
  if (before == nullptr) return kNotInlined;
  if (before->code_offset == offset) return before->position.inlining_id;
  if (before == &known_points_.back()) return kNotInlined;
  return CommonCaller(before->position.inlining_id, (before + 1)->position.inlining_id, inlined_calls);
}

}  // namespace profiler
