#include "record/pool_recording.h"

#include <algorithm>
#include <random>

#include "base/text_decoding.h"
#include "record/pool_threads.h"

namespace profiler {
namespace {

constexpr std::string_view kPoolFrameName = "(thread pool)";
constexpr std::string_view kTickModule = "node:internal/process/task_queues";

bool IsFileSystemModule(std::string_view name) {
  return name == "node:fs" || StartsWith(name, "node:internal/fs/") ||
         StartsWith(name, "node:internal/per_context/");
}

}  // namespace

// Whether a job from this stack, queued in the callback of an earlier job, is part of the same operation.
//
// Ticks and microtasks also run in that callback, and the program may have scheduled them for anything. Among
// those, only the promises of `fs` are known to carry an operation on.
PoolOrigin::Role PoolRecording::RoleOf(Id stack, bool is_in_microtask) const {
  bool is_in_tick = false;
  bool is_in_package = false;
  bool is_file_system = true;
  for (; stack != 0; stack = stream_.stack(stack).parent) {
    const FrameRecord& frame = stream_.frame(stream_.stack(stack).frame);
    const FunctionRecord function = stream_.function(frame.function);
    if (function.kind == FunctionKind::kUnreadable) return PoolOrigin::Role::kBegins;
    if (frame.is_awaiting || function.script == 0) continue;
    const std::string_view module = resolver_.scripts().NodeModuleName(function.script);
    if (module.empty() && !resolver_.scripts().IsInPackage(function.script)) return PoolOrigin::Role::kBegins;
    is_in_package |= module.empty();
    is_in_tick |= module == kTickModule;
    is_file_system &= module == kTickModule || IsFileSystemModule(module);
  }
  const bool continues = is_in_microtask ? is_file_system : !is_in_tick;
  if (!continues) return PoolOrigin::Role::kBegins;
  return is_in_package ? PoolOrigin::Role::kInPackage : PoolOrigin::Role::kContinues;
}

void PoolRecording::AddOrigin(const RawSample& sample, const RawStack& stack) {
  auto* origin = reinterpret_cast<PoolOrigin*>(sample.pool_origin);
  const Id callers = resolver_.ResolveCallersOnly(stack);
  if (callers != 0) {
    const Id script = stream_.function(stream_.frame(stream_.stack(callers).frame).function).script;
    origin->is_in_fs_module = script != 0 && IsFileSystemModule(resolver_.scripts().NodeModuleName(script));
  }
  origin->role = callers == 0 ? PoolOrigin::Role::kBegins : RoleOf(callers, sample.is_in_microtask);
  if (callers == 0) return;
  const Id leaf = stream_.Frame(stream_.Function({FunctionKind::kNative, 0, {kPoolFrameName}}));
  places_[origin] = {stream_.Stack(callers, leaf), origin->tags};
}

// Gives `stack` the callers of `earlier`, down to the innermost that is the program's own.
Id PoolRecording::UnderProgramsCall(Id stack, Id earlier) {
  for (; earlier != 0; earlier = stream_.stack(earlier).parent) {
    const Id script = stream_.function(stream_.frame(stream_.stack(earlier).frame).function).script;
    const ScriptSaver& scripts = resolver_.scripts();
    if (script != 0 && scripts.NodeModuleName(script).empty() && !scripts.IsInPackage(script)) break;
  }
  std::vector<Id> frames;
  for (; stack != 0; stack = stream_.stack(stack).parent) frames.push_back(stream_.stack(stack).frame);
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
    earlier = stream_.Stack(earlier, *frame);
  return earlier;
}

// An origin has no place if its stack was not read, or was captured before this recording began.
PoolRecording::Place PoolRecording::PlaceOf(const PoolOrigin* origin) const {
  const auto place = places_.find(origin);
  return place == places_.end() ? Place{0, origin->tags} : place->second;
}

void PoolRecording::Add(const PoolLog::Entries& entries, Nanos start_time) {
  for (PoolOrigin* origin : entries.undecided) {
    const bool continues = origin->earlier != nullptr &&
                           origin->stack->role == PoolOrigin::Role::kContinues &&
                           (!origin->needs_fs_module || origin->earlier->is_in_fs_module);
    const PoolOrigin* stands_for = continues ? origin->earlier : origin->stack;
    Place place = PlaceOf(stands_for);
    if (!continues) place.tags = origin->tags;
    if (origin->is_addon_job && origin->stack->role == PoolOrigin::Role::kInPackage)
      place.stack = UnderProgramsCall(place.stack, PlaceOf(origin->earlier).stack);
    places_[origin] = place;
    origin->is_in_fs_module = stands_for->is_in_fs_module.load();
    origin->role = PoolOrigin::Role::kBegins;
  }
  RecordBody rows;
  for (const PoolEvent& event : entries.events) {
    const uint64_t instants =
        rate_ < event.rate ? std::binomial_distribution<uint64_t>(event.instants, rate_ / event.rate)(random_)
                           : event.instants;
    const PoolTotals& totals = event.totals;
    if (instants == 0 && totals.is_empty()) continue;
    const Place place = PlaceOf(event.origin);
    const Nanos time = std::max(event.time, start_time);
    rows.Uint((time - start_time) / kMicrosecond);
    rows.Uint(std::max<Nanos>(event.time + event.span - time, 0) / kMicrosecond);
    rows.Uint(place.stack).Uint(stream_.LabelSet(stream_.Define(place.tags, labels_))).Uint(instants);
    if (instants > 0) continue;
    rows.Uint(totals.jobs);
    for (const Nanos total : {totals.queued, totals.running, totals.ahead_of_others})
      rows.Uint((total + kMicrosecond / 2) / kMicrosecond);
    rows.Uint(totals.skipped);
  }
  if (!rows.bytes().empty()) stream_.AddPoolWork(PoolThread::Count(), rows);
  for (const auto& origin : entries.finished) places_.erase(origin.get());
}

void PoolRecording::CarryOver(StackCopier& copier) {
  for (auto entry = places_.begin(); entry != places_.end();) {
    if (entry->first->has_more_to_report()) {
      entry->second.stack = copier.Stack(entry->second.stack);
      ++entry;
    } else {
      entry = places_.erase(entry);
    }
  }
}

}  // namespace profiler
