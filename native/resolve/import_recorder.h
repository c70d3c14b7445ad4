#ifndef PROFILER_RESOLVE_IMPORT_RECORDER_H_
#define PROFILER_RESOLVE_IMPORT_RECORDER_H_

#include <functional>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "capture/raw_sample.h"
#include "resolve/module_graph.h"
#include "stream/stream_builder.h"

namespace profiler {

// Marks in a stream's stacks which module the loader was working on. Once V8 has linked that module, it
// writes the chain of static imports that led there. docs/internals/format.md describes both.
class ImportRecorder {
 public:
  enum class When : uint8_t { kIfDue, kNow };
  // Defines a SharedFunctionInfo in the stream.
  using FunctionDefiner = std::function<Id(Address function)>;

  ImportRecorder(const Layout& layout, HeapReader& heap, std::mutex& scavenge_lock, StreamBuilder& stream)
      : layout_(layout), heap_(heap), scavenge_lock_(scavenge_lock), stream_(stream) {}

  // Call before each stream of a series.
  void ForgetIds();

  // The frame that stands for this work.
  Id Mark(const RawModule& module);
  void NoteTopLevel(Id function, Address script);
  void Record(When when, const FunctionDefiner& define);

 private:
  // A function of the stream whose import is not written yet. It is a mark, or else a module's top level.
  struct Subject {
    Id function;
    std::string url = {};
    // Empty unless it marks a request.
    std::string specifier = {};
    int32_t script_id = 0;
  };

  void Add(Subject subject);
  Id MarkFunction(ModuleWork work, const std::string& name);
  void Write(Id function, const std::string& url, Id import);
  bool Settle(const Subject& subject, ModuleGraph& graph, const FunctionDefiner& define);

  const Layout& layout_;
  HeapReader& heap_;
  std::mutex& scavenge_lock_;
  StreamBuilder& stream_;

  // These three belong to the current stream.
  std::map<std::pair<Address, ModuleWork>, Id> marks_;
  std::unordered_set<Id> top_levels_;
  std::vector<Subject> unsettled_;

  // The scripts of modules that no static import led to. That never changes, so it is read only once.
  std::unordered_map<int32_t, std::string> root_urls_;
  bool has_new_subject_ = false;
  Nanos earliest_reading_ = 0;
  Nanos last_reading_ = 0;
  Nanos retry_delay_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_IMPORT_RECORDER_H_
