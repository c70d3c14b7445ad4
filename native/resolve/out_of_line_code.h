// Both optimizers put slow paths after a function's main body, and leave some of them out of its position
// table. A plain lookup gives those the position of whatever happens to lie before them.
#ifndef PROFILER_RESOLVE_OUT_OF_LINE_CODE_H_
#define PROFILER_RESOLVE_OUT_OF_LINE_CODE_H_

#include <vector>

#include "layout/v8_tables.h"
#include "platform/cpu.h"

namespace profiler {

// The slow paths that follow the table's last entry: all of Maglev's, and TurboFan's write barriers. Each
// gets the position of the branch that leads to it, and none if several branches disagree. The code from
// `first_exit` on gets none.
void PlaceTrailingCode(const std::vector<cpu::Branch>& branches, int32_t first_exit, PositionTable* table);

// For a TurboFan that gives an allocation no position, in the main body or in its slow path. That path gets
// what the code on both sides of the allocation has in common. `original` is the table as V8 made it.
void PlaceAllocationPaths(const std::vector<cpu::Branch>& branches, const PositionTable& original,
                          const std::vector<InlinedCall>& inlined_calls, PositionTable* table);

}  // namespace profiler

#endif  // PROFILER_RESOLVE_OUT_OF_LINE_CODE_H_
