#ifndef PROFILER_SCRIPT_SAVER_H_
#define PROFILER_SCRIPT_SAVER_H_

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "heap_reader.h"
#include "stream_builder.h"

namespace profiler {

// A record about a script, less the script's id, so that it can go into any stream.
struct ScriptRecord {
  RecordType type;
  RecordBody fields;
  SharedBytes text;

  RecordBody BodyFor(Id script) const { return RecordBody().Uint(script).Raw(fields.bytes()); }
  size_t size() const { return fields.bytes().size() + (text ? text->size() : 0); }
};

// A script's source map and original files. They are read once, since a deploy may replace them while the
// old code runs on.
class ScriptFiles {
 public:
  ScriptFiles(std::string name, std::string source_url, std::string map_url, bool keep_sources)
      : name_(std::move(name)),
        source_url_(std::move(source_url)),
        map_url_(std::move(map_url)),
        keep_sources_(keep_sources) {}

  // Reads files the first time, so call it on the collector thread with no lock held.
  const std::vector<ScriptRecord>& Records();
  size_t size() const { return size_; }

 private:
  std::vector<ScriptRecord> Fetch() const;

  const std::string name_;
  const std::string source_url_;
  std::string map_url_;
  const bool keep_sources_;
  std::optional<std::vector<ScriptRecord>> records_;
  std::atomic<size_t> size_{0};
};

// A script whose files a stream still lacks.
struct ScriptOnDisk {
  Id script;
  std::shared_ptr<ScriptFiles> files;
};

// Copies a script into the stream when a sample first meets it: the file may change, or never have existed.
class ScriptSaver {
 public:
  // While `scavenge_lock` is held, young objects stay where they are.
  ScriptSaver(HeapReader& heap, std::mutex& scavenge_lock, StreamBuilder& stream, bool keep_sources)
      : heap_(heap), scavenge_lock_(scavenge_lock), stream_(stream), keep_sources_(keep_sources) {}

  // 0 if it has not been saved.
  Id Find(Address script);
  Id Save(Address script, bool is_eval, Id evaluated_by);

  // Call before each stream of a series. Copies are then kept for the next ones, as reading a script from the
  // heap holds up collections.
  void BeginPart();

  std::vector<ScriptOnDisk> TakeScriptsOnDisk() { return std::move(on_disk_); }

 private:
  struct Copy {
    RecordBody names_and_offsets;
    std::optional<ScriptRecord> text;
    std::shared_ptr<ScriptFiles> files;
    uint64_t last_part = 0;

    size_t size() const;
  };

  int32_t V8Id(Address script) { return SmiValue(heap_.Field(script, field::kScriptId)); }
  Copy Read(Address script);
  std::optional<ScriptRecord> ReadSource(Address source);
  std::optional<ScriptRecord> ReadLines(Address source);

  HeapReader& heap_;
  std::mutex& scavenge_lock_;
  StreamBuilder& stream_;
  const bool keep_sources_;
  std::unordered_map<int32_t, Id> by_v8_id_;
  std::vector<ScriptOnDisk> on_disk_;
  std::unordered_map<int32_t, Copy> copies_;
  size_t copied_bytes_ = 0;
  // 0 for a stream that stands alone.
  uint64_t parts_begun_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_SCRIPT_SAVER_H_
