#ifndef PROFILER_HOLDERS_HOLDER_FINDER_H_
#define PROFILER_HOLDERS_HOLDER_FINDER_H_

#include <string>
#include <vector>

#include "holders/survivor.h"
#include "layout/v8_layout.h"
#include "platform/os.h"

namespace profiler {

struct HolderOptions {
  bool keeps_sources;
  Nanos longest_time;
  // For the table of objects that were reached, and their marks.
  size_t most_bytes;
};

struct FoundHolders {
  // One whole record.
  std::string record;
  // Why some survivors may lack a path, or empty.
  std::string notice;
};

// Finds a path from a root to each survivor, or to a random choice of them if there are very many. Call it on
// the heap's own thread, where V8 could collect. `any_handle` is the place of one global handle.
FoundHolders FindHolders(const Layout& layout, Address any_handle, std::vector<Survivor> survivors,
                         const HolderOptions& options);

}  // namespace profiler

#endif  // PROFILER_HOLDERS_HOLDER_FINDER_H_
