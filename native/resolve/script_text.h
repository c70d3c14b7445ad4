#ifndef PROFILER_RESOLVE_SCRIPT_TEXT_H_
#define PROFILER_RESOLVE_SCRIPT_TEXT_H_

#include <atomic>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "sources/script_file.h"
#include "sources/text_budget.h"
#include "stream/records.h"

namespace profiler {

// A record about a script. It leaves out the script's id, so that it can go into any stream.
struct ScriptRecord {
  RecordType type;
  RecordBody fields;
  SharedBytes text;
  // How many bytes shorter `text` is for being packed.
  size_t saved_by_packing = 0;

  RecordBody BodyFor(Id script) const { return RecordBody().Uint(script).Raw(fields.bytes()); }
  size_t size() const { return fields.bytes().size() + (text ? text->size() : 0); }
  // The limits count this size, so that what is kept does not depend on whether Node can pack it.
  size_t unpacked_size() const { return size() + saved_by_packing; }
};

// Makes the body of a `lines` record from a script's text, which may come in pieces.
class LineLengths {
 public:
  void Add(const TextView& piece);
  void Add(char16_t unit);
  RecordBody Finish();

 private:
  void EndLine();

  RecordBody body_;
  size_t length_ = 0;
  bool is_after_return_ = false;
};

// What was copied of a script from V8's heap.
struct HeapScript {
  // The two names, as `SavedName` gives them.
  std::string name;
  std::string source_url;
  // The values of the sourceURL and sourceMappingURL comments, exactly as the source has them.
  Text source_url_comment;
  Text map_url;

  // Whether the script is named by a path, or is one of Node's modules. The path has not been checked on disk
  // yet.
  bool may_be_file = false;
  bool wants_text = false;
  std::optional<Text> source;
  // The line lengths. They are set only if `source` is not.
  std::optional<RecordBody> lines;
  bool is_map_left_out = false;
  uint64_t hash = 0;
  std::chrono::system_clock::time_point recording_began;

  size_t size() const;
};

// Holds a script's source, source map and original files, and chooses which of them fit into a stream. It
// reads each file only once, since a deploy may replace the file while the old code keeps running.
class ScriptText {
 public:
  explicit ScriptText(HeapScript script);

  // Reads files the first time, so call it on the collector thread with no lock held.
  std::vector<ScriptRecord> RecordsWithin(TextBudget& budget);

  // These three may be called from any thread.
  size_t size() const { return size_; }
  bool is_file() const { return is_file_; }
  // Whether the next stream can use this copy. It cannot if something was left out that it may have room for.
  bool is_reusable() const { return is_reusable_; }

 private:
  void Prepare(bool wants_text);
  ScriptRecord MakeSourceRecord();
  bool FetchMap(const std::string& url, bool wants_text);
  bool CompareWith(const ScriptFile& file, bool owns_map);
  void AddDifference(Allowance& allowance, std::vector<ScriptRecord>* records) const;
  bool AddPositions(Allowance& allowance, std::vector<ScriptRecord>* records);
  void Measure();

  HeapScript script_;
  bool is_prepared_ = false;
  bool is_on_disk_ = false;
  // The source, then any map and originals. Empty if the source is not to be saved.
  std::vector<ScriptRecord> full_records_;
  // The source is in `script_` or, if it is saved unpacked, in the first of those records.
  TextView source_;
  // The map without its sources, for a stream that does not get `full_records_`.
  std::optional<ScriptRecord> bare_map_;
  // The two parts of an `on disk` record. They are set if the script's lines are not those of its file.
  unsigned file_flags_ = 0;
  std::optional<RecordBody> file_lines_;
  // Whether a comment in the source was overwritten, as it held a secret.
  bool is_masked_ = false;

  std::atomic<size_t> size_;
  std::atomic<bool> is_file_;
  std::atomic<bool> is_reusable_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_SCRIPT_TEXT_H_
