#include "resolve/script_text.h"

#include <utility>

#include "sources/local_files.h"
#include "sources/script_names.h"
#include "sources/source_map_capture.h"
#include "stream/packed_text.h"

namespace profiler {
namespace {

// The flags of a `left out` record.
constexpr unsigned kTextLeftOut = 1;
constexpr unsigned kPositionsLeftOut = 2;
// The flags of an `on disk` record.
constexpr unsigned kFileIsNewer = 1;
constexpr unsigned kFileOwnsMap = 2;

// docs/reference/source-maps.md states these limits. The second is lower, because a program can name any
// number of generated scripts after one file.
constexpr size_t kMaxComparedFileBytes = size_t{64} << 20;
constexpr size_t kMaxFileBytesForGenerated = size_t{1} << 20;
constexpr size_t kMaxSavedFileBytes = size_t{16} << 20;

std::optional<ScriptRecord> EndingInPackedText(RecordType type, RecordBody fields, const TextView& text) {
  std::optional<std::string> packed = PackText(text);
  if (!packed) return std::nullopt;
  const size_t size = packed->size();
  fields.PackedTextHeader(size);
  return ScriptRecord{type, std::move(fields), Share(std::move(*packed)), text.bytes.size() - size};
}

ScriptRecord EndingInText(RecordType type, RecordBody fields, std::string text) {
  if (auto packed = EndingInPackedText(type, fields, {text})) return std::move(*packed);
  fields.TextHeader({text});
  return {type, std::move(fields), Share(std::move(text))};
}

ScriptRecord RecordOf(OriginalSource original) {
  return EndingInText(RecordType::kOriginal, RecordBody().Utf8(original.entry), std::move(original.content));
}

ScriptRecord MapRecord(CapturedSourceMap::Status status, std::string_view location, std::string content) {
  return EndingInText(RecordType::kSourceMap, RecordBody().Uint(status).Utf8(location), std::move(content));
}

size_t SizeOf(const std::vector<ScriptRecord>& records) {
  size_t size = 0;
  for (const ScriptRecord& record : records) size += record.size();
  return size;
}

size_t UnpackedSizeOf(const std::vector<ScriptRecord>& records) {
  size_t size = 0;
  for (const ScriptRecord& record : records) size += record.unpacked_size();
  return size;
}

bool IsOnDisk(std::string_view saved_name) {
  if (StartsWith(saved_name, "node:")) return true;
  const std::optional<std::string> path = LocalPath(WithoutMark(saved_name));
  struct stat status {};
  // ENOTDIR is a path into an archive, as Yarn's Plug'n'Play loads packages from.
  return path &&
         (stat(path->c_str(), &status) == 0 || (errno == ENOTDIR && path->find(".zip/") != path->npos));
}

bool IsSavedAsItIs(const std::string& url) { return SavedName(url) == url; }

RecordBody LinesOfFile(const ScriptFile& file, bool with_byte_order_mark) {
  LineLengths lengths;
  if (with_byte_order_mark) lengths.Add(u'\ufeff');
  ForEachUtf16Unit(file.text, [&](char16_t unit) { lengths.Add(unit); });
  return lengths.Finish();
}

}  // namespace

void LineLengths::EndLine() { body_.Uint(std::exchange(length_, 0)); }

void LineLengths::Add(const TextView& piece) {
  for (size_t i = 0, count = piece.length(); i < count; i++) Add(piece[i]);
}

void LineLengths::Add(char16_t unit) {
  if (is_after_return_ && unit != '\n') EndLine();
  length_++;
  is_after_return_ = unit == '\r';
  if (unit == '\n' || unit == u'\u2028' || unit == u'\u2029') EndLine();
}

RecordBody LineLengths::Finish() {
  if (is_after_return_) EndLine();
  EndLine();
  return std::move(body_);
}

size_t HeapScript::size() const {
  return name.size() + source_url.size() + source_url_comment.view().bytes.size() +
         map_url.view().bytes.size() + (source ? source->view().bytes.size() : 0) +
         (lines ? lines->bytes().size() : 0);
}

ScriptText::ScriptText(HeapScript script)
    : script_(std::move(script)),
      size_(script_.size()),
      is_file_(script_.may_be_file),
      is_reusable_(!script_.is_map_left_out && (script_.source || script_.lines)) {}

// Returns whether the map could be read.
bool ScriptText::FetchMap(const std::string& url, bool wants_text) {
  using Status = CapturedSourceMap::Status;
  CapturedSourceMap map =
      CaptureSourceMap(WithoutMark(script_.name), WithoutMark(script_.source_url), url, wants_text);
  const Status bare_status = map.status == Status::kUnreadable ? map.status : Status::kSaved;
  const bool is_bare = !wants_text || map.status == Status::kUnreadable;
  bare_map_ = MapRecord(bare_status, map.location, std::move(is_bare ? map.content : map.bare_content));
  if (!wants_text) return map.status != Status::kUnreadable;
  if (UrlScheme(url) == "data" ? map.had_private_names : !IsSavedAsItIs(url)) {
    script_.source->Mask(script_.map_url);
    is_masked_ = true;
  }
  full_records_.push_back(is_bare ? *bare_map_ : MapRecord(map.status, map.location, std::move(map.content)));
  for (OriginalSource& original : map.originals) full_records_.push_back(RecordOf(std::move(original)));
  return map.status != Status::kUnreadable;
}

// Returns whether the script's lines differ in length from the file's, and if so keeps the file's. The reader
// decides whether the difference moves any position.
bool ScriptText::CompareWith(const ScriptFile& file, bool owns_map) {
  LineLengths of_source;
  if (script_.source) {
    if (script_.source->view().bytes == file.text) return false;
    of_source.Add(script_.source->view());
  } else if (!script_.lines || script_.lines->bytes().empty()) {
    return false;
  }
  const RecordBody own = script_.source ? of_source.Finish() : *script_.lines;
  RecordBody on_disk = LinesOfFile(file, false);
  if (own.bytes() == on_disk.bytes()) return false;
  // Some of Node's loaders keep the mark, and others drop it.
  if (file.had_byte_order_mark && own.bytes() == LinesOfFile(file, true).bytes()) return false;
  file_flags_ =
      (file.changed_at > script_.recording_began ? kFileIsNewer : 0) | (owns_map ? kFileOwnsMap : 0);
  file_lines_ = std::move(on_disk);
  return true;
}

// Also sets `source_`, since a later stream may have room only for the lengths of its lines.
ScriptRecord ScriptText::MakeSourceRecord() {
  source_ = script_.source->view();
  if (auto packed = EndingInPackedText(RecordType::kSource, {}, source_)) return std::move(*packed);
  RecordBody fields = RecordBody().TextHeader(source_);
  SharedBytes text = Share(script_.source->TakeBytes());
  source_.bytes = *text;
  return {RecordType::kSource, std::move(fields), std::move(text)};
}

void ScriptText::Prepare(bool wants_text) {
  const std::string_view name = WithoutMark(script_.source_url.empty() ? script_.name : script_.source_url);
  const bool is_as_on_disk =
      is_file_ && script_.source && IsJavaScriptFileOf(name, script_.source->view().bytes);
  std::optional<ScriptFile> file;
  if (!is_as_on_disk)
    file = ReadScriptFile(name, is_file_ ? kMaxComparedFileBytes : kMaxFileBytesForGenerated);
  std::string map_url = script_.map_url.ToUtf8();
  if (map_url.empty() && !script_.is_map_left_out) {
    if (is_as_on_disk) map_url = IgnoredMapUrl(script_.source->view().bytes);
    if (file) map_url = IgnoredMapUrl(file->text);
  }
  const bool has_map = !map_url.empty() && FetchMap(map_url, wants_text);
  // A map that the file names too describes the file. Any other was made by the loader that changed the text.
  const bool file_owns_map = has_map && file && file->Contains(map_url);
  const bool differs = file && CompareWith(*file, file_owns_map);
  if (wants_text) {
    Text& source = *script_.source;
    if (!IsSavedAsItIs(script_.source_url_comment.ToUtf8())) {
      source.Mask(script_.source_url_comment);
      is_masked_ = true;
    }
    // Node's type stripping keeps the lines, but it blanks the types.
    const bool needs_file = file && (has_map ? differs && file_owns_map : differs || file->is_typescript);
    if (needs_file && file->is_source_code && file->text.size() <= kMaxSavedFileBytes && !is_masked_) {
      full_records_.push_back(RecordOf({"", std::move(file->text)}));
    }
    full_records_.insert(full_records_.begin(), MakeSourceRecord());
  } else if (script_.source) {
    source_ = script_.source->view();
  }
  // Taking the bytes frees them. An inline map can be megabytes.
  script_.map_url.TakeBytes();
  script_.source_url_comment.TakeBytes();
}

// Adds the line lengths and the map without its sources. Returns whether they all fitted.
bool ScriptText::AddPositions(Allowance& allowance, std::vector<ScriptRecord>* records) {
  if (!script_.lines && script_.source) {
    LineLengths lengths;
    lengths.Add(source_);
    script_.lines = lengths.Finish();
  }
  if (!script_.lines || !allowance.Take(script_.lines->bytes().size())) return false;
  records->push_back({RecordType::kLines, *script_.lines, nullptr});
  if (!bare_map_) return !script_.is_map_left_out;
  if (!allowance.Take(bare_map_->unpacked_size())) return false;
  records->push_back(*bare_map_);
  return true;
}

void ScriptText::AddDifference(Allowance& allowance, std::vector<ScriptRecord>* records) const {
  if (!file_lines_) return;
  RecordBody fields = RecordBody().Uint(file_flags_);
  if (allowance.Take(file_lines_->bytes().size())) fields.Raw(file_lines_->bytes());
  records->push_back({RecordType::kOnDisk, std::move(fields), nullptr});
}

void ScriptText::Measure() {
  size_ = script_.size() + SizeOf(full_records_) + (bare_map_ ? bare_map_->size() : 0) +
          (file_lines_ ? file_lines_->bytes().size() : 0);
}

std::vector<ScriptRecord> ScriptText::RecordsWithin(TextBudget& budget) {
  if (!is_prepared_) is_on_disk_ = script_.may_be_file && IsOnDisk(script_.name);
  is_file_ = is_on_disk_ && budget.ClaimPath(script_.name);
  ScriptAllowances& allowances = budget.For(is_file_);
  if (!std::exchange(is_prepared_, true)) {
    Prepare(script_.source && (is_file_ || allowances.text.Fits(script_.source->view().bytes.size())));
  }

  std::vector<ScriptRecord> records;
  unsigned left_out = 0;
  if (!full_records_.empty() && allowances.text.Take(UnpackedSizeOf(full_records_))) {
    records = full_records_;
  } else {
    if (script_.wants_text) left_out |= kTextLeftOut;
    if (!AddPositions(allowances.positions, &records)) left_out |= kPositionsLeftOut;
  }
  AddDifference(allowances.positions, &records);
  if (left_out != 0) {
    // Without sources, not even a hash of the text is saved.
    const auto hash = static_cast<uint32_t>(script_.wants_text ? script_.hash : 0);
    records.push_back({RecordType::kLeftOut, RecordBody().Uint(left_out).Uint(hash), nullptr});
  }
  if (left_out != 0 && !is_file_) {
    is_reusable_ = false;
    // Free the text of a generated script that did not fit. A later stream may have defined the script
    // already, and then gets no text of it either.
    source_ = {};
    full_records_.clear();
    script_.source.reset();
  }
  Measure();
  return records;
}

}  // namespace profiler
