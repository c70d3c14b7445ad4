#ifndef PROFILER_RESOLVE_SCRIPT_SAVER_H_
#define PROFILER_RESOLVE_SCRIPT_SAVER_H_

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "resolve/heap_reader.h"
#include "resolve/script_text.h"
#include "stream/stream_builder.h"

namespace profiler {

// A script that a stream has defined, but whose text is not written yet.
struct PendingScript {
  Id script;
  std::shared_ptr<ScriptText> text;
  std::shared_ptr<TextBudget> budget;
  // The allowance for waiting text, and how much of it this script took.
  Allowance* waiting;
  size_t waiting_bytes;

  // On the collector thread, with no lock held.
  std::vector<ScriptRecord> TakeRecords();
};

// Copies a script from the heap when it first appears in a sample. Its file cannot be used instead, as that
// may change or may never have existed.
class ScriptSaver {
 public:
  // While `scavenge_lock` is held, young objects stay where they are.
  ScriptSaver(HeapReader& heap, std::mutex& scavenge_lock, StreamBuilder& stream, bool keep_sources)
      : heap_(heap), scavenge_lock_(scavenge_lock), stream_(stream), keep_sources_(keep_sources) {}

  // Returns the script's id in the stream, or 0 if it has not been saved.
  Id Find(Address script);
  Id Save(Address script, bool is_eval, Id evaluated_by);
  // Defines a function of a saved script. Its name is cut if the stream has no room for long names.
  Id SaveFunction(FunctionRecord function);
  // The name of a saved script if it is one of Node's own modules, and otherwise nothing.
  std::string_view NodeModuleName(Id script) const;
  bool IsInPackage(Id script) const { return package_scripts_.count(script) > 0; }

  // Call this before each stream of a series. Copies of scripts are then kept for later streams, because
  // reading a script from the heap delays collections.
  void BeginPart(uint64_t disk_cap);

  // From now on, remembers each script of a stream, so that the next stream can define it again.
  void RememberDefinitions() { remembers_definitions_ = true; }
  // Both take the id that a script had in the stream before. `EvaluatorBefore` gives an id in that stream
  // too.
  Id EvaluatorBefore(Id script) const { return earlier_definitions_[script - 1].evaluated_by; }
  Id SaveAgain(Id script, Id evaluated_by);
  void ForgetStreamBefore() { earlier_definitions_ = {}; }

  std::vector<PendingScript> TakePending() { return std::move(pending_); }

 private:
  struct Copy {
    std::string name;
    std::string source_url;
    RecordBody offsets;
    uint64_t hash = 0;
    std::shared_ptr<ScriptText> text;
    uint64_t last_part = 0;
  };

  struct Definition {
    Copy copy;
    bool is_eval;
    Id evaluated_by;
  };

  int32_t V8Id(Address script) { return SmiValue(heap_.Field(script, field::kScriptId)); }
  Copy Read(Address script, bool is_eval);
  void ReadText(Address script, std::unique_lock<std::mutex>& no_scavenge, HeapScript* into);
  bool VisitSource(Address script, std::unique_lock<std::mutex>& no_scavenge,
                   const std::function<bool(const TextView&)>& visit);
  Id& IdByContent(const Copy& copy, bool is_eval, Id evaluated_by);
  Id Define(const Copy& copy, bool is_eval, Id evaluated_by);
  std::string WithinBudget(const std::string& name, bool is_file);
  bool CountAsKept(const Copy& copy);

  HeapReader& heap_;
  std::mutex& scavenge_lock_;
  StreamBuilder& stream_;
  const bool keep_sources_;
  const std::chrono::system_clock::time_point began_ = std::chrono::system_clock::now();

  // These seven belong to the current stream.
  std::shared_ptr<TextBudget> budget_ = std::make_shared<TextBudget>();
  std::unordered_map<int32_t, Id> by_v8_id_;
  std::unordered_map<uint64_t, Id> by_content_;
  std::unordered_map<Id, std::string> node_modules_;
  std::unordered_set<Id> package_scripts_;
  std::vector<PendingScript> pending_;
  std::vector<Definition> definitions_;

  bool remembers_definitions_ = false;
  std::vector<Definition> earlier_definitions_;

  std::unordered_map<int32_t, Copy> copies_;
  size_t copied_file_bytes_ = 0;
  size_t copied_generated_bytes_ = 0;
  // Stays 0 if the recording does not rotate.
  uint64_t parts_begun_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_SCRIPT_SAVER_H_
