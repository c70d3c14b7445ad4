#ifndef PROFILER_RESOLVE_MAGLEV_POSITIONS_H_
#define PROFILER_RESOLVE_MAGLEV_POSITIONS_H_

#include <string_view>
#include <vector>

#include "layout/v8_tables.h"
#include "platform/cpu.h"

namespace profiler {

// Keeps the order of entries at the same offset.
void SortByOffset(PositionTable* table);
// The innermost inlined call that holds both of these.
int32_t CommonCaller(int32_t a, int32_t b, const std::vector<InlinedCall>& calls);

// Infers which inlined call an instruction belongs to. Some releases of Node 24 need this, as their Maglev
// leaves the position table empty.
//
// Each call, and each check that can deoptimize, has an exit with an exact position. Between two such known
// points the position is unknown. But Maglev lays out the body of an inlined call in one piece, so the code
// there belongs to the innermost inlined call that holds both points.
class MaglevPositions {
 public:
  MaglevPositions(std::string_view code, const std::vector<Safepoint>& safepoints, const PositionTable& exits,
                  const std::vector<InlinedCall>& inlined_calls);

  int32_t InliningIdAt(int32_t code_offset, const std::vector<InlinedCall>& inlined_calls) const;
  // For out-of-line code, the instruction of the main body that it belongs to. Otherwise the offset itself.
  int32_t InMainBody(int32_t code_offset) const;

 private:
  // A block of out-of-line code. It counts as the place that it jumps back to.
  struct DeferredBlock {
    int32_t start;
    int32_t end;
    int32_t resumes_at;
  };

  void FindDeferredBlocks(const std::vector<cpu::Branch>& branches);

  PositionTable known_points_;
  std::vector<DeferredBlock> deferred_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_MAGLEV_POSITIONS_H_
