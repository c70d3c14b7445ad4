#ifndef PROFILER_CAPTURE_LOADER_FRAMES_H_
#define PROFILER_CAPTURE_LOADER_FRAMES_H_

#include <array>

#include "capture/live_heap.h"
#include "capture/raw_sample.h"

namespace profiler {

// Tells which module Node's loader is working on, from the arguments of the loader's frames. It keeps a list
// of those frames on the current stack. Everything but the constructor is safe in signal context.
class LoaderFrames {
 public:
  LoaderFrames(const V8Layout& v8, LiveHeap& heap);

  // Call when objects other than young ones may have moved.
  void ForgetAddresses() { known_functions_.fill(0); }

  // Begins a stack that has this many outer frames in common with the one before.
  void KeepFrames(size_t shared);
  // Call for each further frame, outermost first. `function` is a SharedFunctionInfo.
  void AddFrame(size_t depth, Address function);

  // Starts to load what `AddFrame` will read.
  void Prefetch(Address function) { __builtin_prefetch(&SlotOf(function)); }

  // `arguments_at(depth)` gives the arguments of the frame at that depth.
  template <typename ArgumentsAt>
  RawModules Modules(const ArgumentsAt& arguments_at) {
    RawModules modules{};
    size_t found = 0;
    // Only the innermost frame says what is being done. The module of an outer one waits, or is running.
    bool is_innermost = true;
    for (size_t i = count_; i > 0 && found < modules.size(); i--) {
      const auto [depth, role] = frames_[i - 1];
      if (role == kTopLevel) is_innermost = false;
      if (!is_innermost && !IsAlwaysMarked(role)) continue;
      const RawModule module = Read(role, depth, arguments_at(depth));
      if (module.name == 0) continue;
      modules[found++] = module;
      is_innermost = false;
    }
    return modules;
  }

 private:
  // A role is one of these, or `kFirstOfLoader` plus an index in the table of the loader's functions.
  static constexpr uint8_t kNoRole = 0;
  static constexpr uint8_t kTopLevel = 1;
  static constexpr uint8_t kFirstOfLoader = 2;

  struct Frame {
    uint32_t depth;
    uint8_t role;
  };

  Address& SlotOf(Address function) {
    return known_functions_[((function >> 3) ^ (function >> 15)) % known_functions_.size()];
  }
  static bool IsAlwaysMarked(uint8_t role);
  uint8_t RoleOf(Address function);
  RawModule Read(uint8_t role, uint32_t depth, const RawArguments& arguments);
  bool AppendToDraft(Address string);
  Address KeepDraft();

  const V8Layout& v8_;
  LiveHeap& heap_;
  // Each word is a function's address, with its role in the top byte.
  std::array<Address, 4096> known_functions_{};
  // Outermost first. Only the frames that have a role.
  std::array<Frame, 4096> frames_{};
  size_t count_ = 0;

  // A name's string may move before the collector sees the sample, so each distinct name is copied here. A
  // copy never changes. A new name is drafted after the last, and stays if it equals none of them.
  os::LazyMemory names_;
  size_t names_end_ = 0;
  size_t name_count_ = 0;
  size_t draft_length_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_LOADER_FRAMES_H_
