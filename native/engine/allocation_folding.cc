#include "engine/allocation_folding.h"

#include "platform/symbols.h"

namespace profiler {
namespace {

using DeoptimizeAll = void (*)(v8::Isolate*);

// Returns V8's function that drops all optimized code. It is not exported, so a stripped Node lacks it.
DeoptimizeAll TurnOffFolding(const Layout& layout) {
  v8::V8::SetFlagsFromString("--no-turbo-allocation-folding");
  if (V8_MAJOR_VERSION >= 13) v8::V8::SetFlagsFromString("--maglev-allocation-folding=0");
  // Maglev gives all that is in a peeled loop the position of the loop itself.
  if (V8_MAJOR_VERSION >= 12) v8::V8::SetFlagsFromString("--no-maglev-loop-peeling");
  return reinterpret_cast<DeoptimizeAll>(Symbols::FindFunction(
      layout.isolate.builtins.start, "_ZN2v88internal11Deoptimizer13DeoptimizeAllEPNS0_7IsolateE"));
}

}  // namespace

bool StopFoldingAllocations(v8::Isolate* isolate, const Layout& layout) {
  static const DeoptimizeAll deoptimize_all = TurnOffFolding(layout);
  static thread_local bool has_dropped_code = false;
  if (deoptimize_all == nullptr || has_dropped_code) return has_dropped_code;
  const v8::HandleScope handles(isolate);
  deoptimize_all(isolate);
  return has_dropped_code = true;
}

}  // namespace profiler
