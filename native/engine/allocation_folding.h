#ifndef PROFILER_ENGINE_ALLOCATION_FOLDING_H_
#define PROFILER_ENGINE_ALLOCATION_FOLDING_H_

#include <v8.h>

#include "layout/v8_layout.h"

namespace profiler {

// Optimized code "folds" allocations: it reserves one block for several objects, even from different sites.
// The first object would get all the bytes, and the others would never be watched.
//
// This turns folding off for the rest of the process, and drops the optimized code that this thread already
// has. Returns false if either could not be done.
bool StopFoldingAllocations(v8::Isolate* isolate, const Layout& layout);

}  // namespace profiler

#endif  // PROFILER_ENGINE_ALLOCATION_FOLDING_H_
