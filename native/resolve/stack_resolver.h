#ifndef PROFILER_RESOLVE_STACK_RESOLVER_H_
#define PROFILER_RESOLVE_STACK_RESOLVER_H_

#include <mutex>
#include <vector>

#include "resolve/frame_locator.h"
#include "resolve/import_recorder.h"
#include "resolve/leaf_namer.h"
#include "resolve/script_saver.h"
#include "resolve/sign_reader.h"
#include "stream/stream_builder.h"

namespace profiler {

// The sampled thread's stack, as of the last record taken from the ring.
struct RawStack {
  // Outermost first.
  std::vector<RawFrame> frames;
  RawLeaf leaf;

  // Whether the innermost frame or its caller has this marker.
  bool EndsIn(Address marker) const {
    return leaf.top.function == marker || (!frames.empty() && frames.back().function == marker);
  }
};

struct ResolvedStack {
  Id stack = 0;
  SampleKind kind = SampleKind::kJavaScript;
  Tier tier = Tier::kUnknown;
  Sign sign = Sign::kNone;
};

// Turns raw stacks into ids in one stream. That must happen before the next full collection, which may move
// the objects that they point to.
class StackResolver {
 public:
  StackResolver(const Layout& layout, HeapReader& heap, std::mutex& scavenge_lock, StreamBuilder& stream,
                bool keep_sources);

  void ForgetAddresses();
  // Call before each stream of a series, once the builder is empty.
  void BeginPart(uint64_t disk_cap);
  // Call this for every new raw stack, even one that is not resolved. `shared` is how many frames it shares
  // with the stack before.
  void KeepFrames(size_t shared);

  ResolvedStack Resolve(const RawStack& raw, Activity activity, Nanos time = 0);
  // Resolves a stack that has no leaf. Returns 0 if the stack table is full.
  Id ResolveCallersOnly(const RawStack& raw);
  // Resolves the stack at an allocation. Nothing if the stack table is full.
  std::optional<Id> ResolveAllocation(const RawStack& raw, const RawAllocation& allocation);

  // Writes which imports led to the modules in the stacks so far. No full collection may be under way.
  void RecordImports(ImportRecorder::When when) {
    imports_.Record(when, [this](Address function) { return FunctionId(function); });
  }

  const OptimizedProof& proof() const { return locator_.proof(); }
  ScriptSaver& scripts() { return scripts_; }
  FunctionReader& functions() { return locator_.functions(); }

 private:
  // The stream's frames for one caller, as a stretch of `caller_frames_`.
  struct KnownCaller {
    Address function;
    uint32_t first;
    uint32_t count;
  };

  void ForgetIds();
  Id FunctionId(Address function, int eval_depth = 0);
  void AppendLocations(bool is_awaiting, std::vector<Id>* frames);
  Address KeyOfCaller(const RawFrame& frame) const;
  bool HasLastingPosition(const RawFrame& frame);
  Id AddCaller(Id stack, const RawFrame& frame);
  Id Extend(Id stack, const std::vector<Id>& frames);
  Id ResolveCallers(const RawStack& raw);
  Id AddLeaf(Id stack, const RawStack& raw, const NonJsCode& innermost, bool has_function_on_top);

  const Layout& layout_;
  HeapReader& heap_;
  StreamBuilder& stream_;
  FrameLocator locator_;
  ScriptSaver scripts_;
  LeafNamer namer_;
  ImportRecorder imports_;
  SignReader signs_;

  // For each raw frame, the id of the stack that ends there. It covers only the frames that are unchanged
  // since they were resolved.
  std::vector<Id> stacks_;
  // The modules that are marked in `stacks_`.
  RawModules modules_{};
  WordMap<Id> function_ids_;
  WordMap<KnownCaller> known_callers_;
  std::vector<Id> caller_frames_;
  std::vector<Location> locations_;
  std::vector<Id> frames_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_STACK_RESOLVER_H_
