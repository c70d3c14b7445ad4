#include "script_saver.h"

#include <strings.h>

#include <algorithm>
#include <utility>

#include "chunk_sink.h"
#include "source_map_capture.h"

namespace profiler {
namespace {

// A longer script keeps its line table only.
constexpr size_t kMaxSourceLength = size_t{64} << 20;
constexpr size_t kMaxNameLength = size_t{64} << 10;
constexpr size_t kMaxCopiedBytes = size_t{64} << 20;
constexpr uint64_t kPartsKeptUnused = 60;

// A `data:` URL is the source itself. A checksum keeps different ones apart.
Text WithoutData(const Text& name) {
  const std::string utf8 = name.ToUtf8();
  if (strncasecmp(utf8.c_str(), "data:", 5) != 0) return name;
  Text digest;
  digest.Append({"data:#" + std::to_string(Crc32(utf8)), Encoding::kLatin1});
  return digest;
}

ScriptRecord EndingInText(RecordType type, RecordBody fields, std::string text) {
  fields.TextHeader({text});
  return {type, std::move(fields), Share(std::move(text))};
}

ScriptRecord RecordOf(OriginalSource original) {
  return EndingInText(RecordType::kOriginal, RecordBody().Utf8(original.entry), std::move(original.content));
}

}  // namespace

std::vector<ScriptRecord> ScriptFiles::Fetch() const {
  if (map_url_.empty()) {
    auto original = CaptureTypeStrippedOriginal(name_, source_url_);
    return original ? std::vector{RecordOf(std::move(*original))} : std::vector<ScriptRecord>();
  }
  CapturedSourceMap map = CaptureSourceMap(name_, source_url_, map_url_, keep_sources_);
  std::vector records{EndingInText(RecordType::kSourceMap, RecordBody().Uint(map.status).Utf8(map.location),
                                   std::move(map.content))};
  for (OriginalSource& original : map.originals) records.push_back(RecordOf(std::move(original)));
  return records;
}

const std::vector<ScriptRecord>& ScriptFiles::Records() {
  if (records_) return *records_;
  records_ = Fetch();
  std::string().swap(map_url_);  // An inline map can be megabytes.
  for (const ScriptRecord& record : *records_) size_ += record.size();
  return *records_;
}

size_t ScriptSaver::Copy::size() const {
  constexpr size_t kOverhead = 512;
  return kOverhead + 2 * names_and_offsets.bytes().size() + (text ? text->size() : 0) +
         (files ? files->size() : 0);
}

void ScriptSaver::BeginPart() {
  parts_begun_++;
  by_v8_id_.clear();
  std::vector<std::pair<uint64_t, int32_t>> by_age;
  for (const auto& [v8_id, copy] : copies_) by_age.emplace_back(parts_begun_ - copy.last_part, v8_id);
  std::sort(by_age.begin(), by_age.end());
  copied_bytes_ = 0;
  for (const auto& [age, v8_id] : by_age) {
    const size_t size = copies_[v8_id].size();
    if (age > kPartsKeptUnused || copied_bytes_ + size > kMaxCopiedBytes) {
      copies_.erase(v8_id);
    } else {
      copied_bytes_ += size;
    }
  }
}

Id ScriptSaver::Find(Address script) {
  const auto known = by_v8_id_.find(V8Id(script));
  return known == by_v8_id_.end() ? 0 : known->second;
}

Id ScriptSaver::Save(Address script, bool is_eval, Id evaluated_by) {
  const int32_t v8_id = V8Id(script);
  auto kept = copies_.extract(v8_id);
  Copy copy = kept ? std::move(kept.mapped()) : Read(script);
  const Id id = by_v8_id_[v8_id] =
      stream_.AddScript(RecordBody(copy.names_and_offsets).Uint(is_eval).Uint(evaluated_by));
  if (copy.text) stream_.Add(copy.text->type, copy.text->BodyFor(id), copy.text->text);
  if (copy.files) on_disk_.push_back({id, copy.files});
  copy.last_part = parts_begun_;
  const size_t new_bytes = kept ? 0 : copy.size();
  if (parts_begun_ == 0 || copied_bytes_ + new_bytes > kMaxCopiedBytes) return id;
  copied_bytes_ += new_bytes;
  copies_.emplace(v8_id, std::move(copy));
  return id;
}

ScriptSaver::Copy ScriptSaver::Read(Address script) {
  // A script is never young, but its strings may be.
  const std::lock_guard guard(scavenge_lock_);
  heap_.ForgetPages();
  const auto text = [&](int offset, size_t max_length) {
    return heap_.String(heap_.Field(script, offset), max_length).value_or(Text());
  };
  const auto name_at = [&](int offset) {
    const Text name = text(offset, kMaxNameLength);
    return keep_sources_ ? name : WithoutData(name);
  };
  const Text name = name_at(field::kScriptName);
  const Text source_url = name_at(field::kScriptSourceUrl);

  Copy copy;
  RecordBody& body = copy.names_and_offsets;
  body.String(name.view()).String(source_url.view());
  body.Int(SmiValue(heap_.Field(script, field::kScriptLineOffset)));
  body.Int(SmiValue(heap_.Field(script, field::kScriptColumnOffset)));

  std::string utf8_name = name.ToUtf8();
  std::string map_url = text(field::kScriptSourceMappingUrl, kMaxSourceLength).ToUtf8();
  // Nobody edits Node's own modules, and they would be most of a small profile.
  const bool wants_text = keep_sources_ && utf8_name.rfind("node:", 0) != 0;
  const Address source = heap_.Field(script, field::kScriptSource);
  if (wants_text) copy.text = ReadSource(source);
  if (!copy.text) copy.text = ReadLines(source);
  if (wants_text || !map_url.empty()) {
    copy.files = std::make_shared<ScriptFiles>(std::move(utf8_name), source_url.ToUtf8(), std::move(map_url),
                                               keep_sources_);
  }
  return copy;
}

std::optional<ScriptRecord> ScriptSaver::ReadSource(Address source) {
  std::optional<Text> text = heap_.String(source, kMaxSourceLength);
  if (!text) return {};
  const RecordBody fields = RecordBody().TextHeader(text->view());
  return ScriptRecord{RecordType::kSource, fields, Share(text->TakeBytes())};
}

std::optional<ScriptRecord> ScriptSaver::ReadLines(Address source) {
  RecordBody body;
  size_t length = 0;
  bool is_after_return = false;
  const auto end_line = [&] { body.Uint(std::exchange(length, 0)); };
  const bool is_whole = heap_.VisitString(source, [&](const TextView& piece) {
    for (size_t i = 0, count = piece.length(); i < count; i++) {
      const char16_t unit = piece[i];
      if (is_after_return && unit != '\n') end_line();
      length++;
      is_after_return = unit == '\r';
      if (unit == '\n' || unit == u'\u2028' || unit == u'\u2029') end_line();
    }
    return true;
  });
  if (is_after_return) end_line();
  end_line();
  if (!is_whole) return {};
  return ScriptRecord{RecordType::kLines, std::move(body), nullptr};
}

}  // namespace profiler
