#include "resolve/import_recorder.h"

#include <algorithm>
#include <array>
#include <utility>

#include "sources/script_names.h"

namespace profiler {
namespace {

// By ModuleWork.
constexpr std::array<std::string_view, 3> kMarkLibraries = {"[module]", "[imported module]", "[import]"};

// Reading the graph uses a CPU for at most one part in this many of the time.
constexpr Nanos kRestPerReading = 100;
constexpr Nanos kFirstRetryDelay = 100 * kMillisecond;
// A graph that is still not linked after this long has failed to load.
constexpr Nanos kLastRetryDelay = 60 * kSecond;

}  // namespace

void ImportRecorder::ForgetIds() {
  marks_.clear();
  top_levels_.clear();
  unsettled_.clear();
}

void ImportRecorder::Add(Subject subject) {
  unsettled_.push_back(std::move(subject));
  has_new_subject_ = true;
  retry_delay_ = 0;
}

Id ImportRecorder::MarkFunction(ModuleWork work, const std::string& name) {
  return stream_.Function(
      {FunctionKind::kNative, 0, {name}, -1, -1, kMarkLibraries[static_cast<size_t>(work)]});
}

Id ImportRecorder::Mark(const RawModule& module) {
  Id& frame = marks_[{module.name, module.work}];
  if (frame != 0) return frame;
  char16_t length = 0;
  heap_.Read(module.name, &length, sizeof length);
  Text text;
  text.Append({heap_.Bytes(module.name + sizeof length, length * sizeof length), Encoding::kUtf16});
  const std::string name = text.ToUtf8();
  const size_t end = std::min(name.find('\0'), name.size());
  const std::string url = name.substr(0, end);
  const std::string specifier = name.substr(std::min(end + 1, name.size()));
  const Id function =
      MarkFunction(module.work, SavedName(url) + (specifier.empty() ? "" : " " + SavedName(specifier)));
  if (module.work != ModuleWork::kCalledFor) Add({function, url, specifier});
  return frame = stream_.Frame(function);
}

void ImportRecorder::NoteTopLevel(Id function, Address script) {
  if (!top_levels_.insert(function).second) return;
  const int32_t script_id = SmiValue(heap_.Field(script, field::kScriptId));
  if (const auto root = root_urls_.find(script_id); root != root_urls_.end())
    return Write(function, root->second, 0);
  Add({function, {}, {}, script_id});
}

void ImportRecorder::Write(Id function, const std::string& url, Id import) {
  const Id module = stream_.Frame(MarkFunction(ModuleWork::kCalledFor, SavedName(url)));
  stream_.Add(RecordType::kImport, RecordBody().Uint(function).Uint(module).Uint(import));
}

// Returns false if it is too early to tell.
bool ImportRecorder::Settle(const Subject& subject, ModuleGraph& graph, const FunctionDefiner& define) {
  constexpr size_t kMostRoots = 1024;
  const ModuleGraph::Module* module =
      subject.url.empty() ? graph.WithScript(subject.script_id) : graph.WithUrl(subject.url);
  if (module == nullptr) return graph.is_settled();
  if (!module->is_settled) return false;
  ModuleGraph::Import import = module->first_import;
  if (!subject.specifier.empty()) {
    import = graph.ImportOf(*module, subject.specifier);
    module = import.importer == nullptr ? nullptr : module->imported[import.index];
    if (module == nullptr) return true;
  }

  if (import.importer == nullptr) {
    if (module->function != 0 && root_urls_.size() < kMostRoots) root_urls_[module->script_id] = module->url;
    Write(subject.function, module->url, 0);
  } else if (const int32_t position = graph.PositionOf(import); position >= 0) {
    // Defining the importer's top level makes that a subject too, and so the chain is followed.
    Write(subject.function, module->url,
          stream_.Frame(define(import.importer->function), position, Precision::kExact));
  }
  return true;
}

void ImportRecorder::Record(When when, const FunctionDefiner& define) {
  const Nanos start = os::Now();
  // New subjects mean that loading goes on.
  const bool is_due = !std::exchange(has_new_subject_, false) && start >= earliest_reading_ &&
                      start >= last_reading_ + retry_delay_;
  if (unsettled_.empty() || (when == When::kIfDue && !is_due)) return;

  const int thread = os::CurrentThreadId();
  const Nanos cpu_at_start = os::ThreadCpuTime(thread);
  ModuleGraph graph(layout_, heap_, scavenge_lock_);
  std::vector<Subject> later;
  while (!unsettled_.empty()) {
    for (Subject& subject : std::exchange(unsettled_, {})) {
      if (!Settle(subject, graph, define)) later.push_back(std::move(subject));
    }
  }
  retry_delay_ = std::max(kFirstRetryDelay, 2 * retry_delay_);
  if (retry_delay_ < kLastRetryDelay) unsettled_ = std::move(later);
  last_reading_ = os::Now();
  earliest_reading_ = last_reading_ + kRestPerReading * (os::ThreadCpuTime(thread) - cpu_at_start);
}

}  // namespace profiler
