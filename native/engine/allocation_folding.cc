#include "engine/allocation_folding.h"

#include <atomic>

#include "platform/symbols.h"

namespace profiler {
namespace {

using DeoptimizeAll = void (*)(v8::Isolate*);

// Returns where V8 keeps the hash of its flags, or null.
std::atomic<uint32_t>* FindFlagHash(Address pc) {
  const std::string name =
      V8_MAJOR_VERSION < 12 ? "_ZN2v88internal12_GLOBAL__N_1L9flag_hashE" : "_ZN2v88internalL9flag_hashE";
  Address hash = Symbols::FindVariable(pc, name);
  // Clang adds a suffix when it takes the number out of its struct.
  if (hash == 0) hash = Symbols::FindVariable(pc, name + ".0");
  return reinterpret_cast<std::atomic<uint32_t>*>(hash);
}

// Under `--freeze-flags-after-init`, setting a flag ends the process.
bool AreFlagsFrozen(Address pc) {
  const Address is_frozen = Symbols::FindFunction(pc, "_ZN2v88internal8FlagList8IsFrozenEv");
  return is_frozen != 0 && reinterpret_cast<bool (*)()>(is_frozen)();
}

// Returns V8's function that drops all optimized code, or null if the flags are frozen. It is not exported,
// so a stripped Node lacks it.
DeoptimizeAll TurnOffFolding(const Layout& layout) {
  const Address pc = layout.isolate.builtins.start;
  const auto symbols = Symbols::Preload(pc);
  if (AreFlagsFrozen(pc)) return nullptr;
  // V8 refuses a code cache that was made under another hash, even that of Node's own modules. A cache holds
  // only bytecode, which these flags do not change. So the hash is computed now, and put back afterwards.
  v8::ScriptCompiler::CachedDataVersionTag();
  std::atomic<uint32_t>* const hash = FindFlagHash(pc);
  const uint32_t hash_before = hash == nullptr ? 0 : hash->load();

  v8::V8::SetFlagsFromString("--no-turbo-allocation-folding");
  if (V8_MAJOR_VERSION >= 13) v8::V8::SetFlagsFromString("--maglev-allocation-folding=0");
  // Maglev gives all that is in a peeled loop the position of the loop itself.
  if (V8_MAJOR_VERSION >= 12) v8::V8::SetFlagsFromString("--no-maglev-loop-peeling");
  if (hash != nullptr) *hash = hash_before;
  return reinterpret_cast<DeoptimizeAll>(
      Symbols::FindFunction(pc, "_ZN2v88internal11Deoptimizer13DeoptimizeAllEPNS0_7IsolateE"));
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
