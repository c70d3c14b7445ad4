#include "resolve/script_saver.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "layout/v8_strings.h"
#include "sources/local_files.h"
#include "sources/script_names.h"

namespace profiler {
namespace {

// A longer script keeps its line table only.
constexpr size_t kMaxSourceLength = size_t{64} << 20;
// V8 puts any object over half a page in large-object space, and its pages are at most 512 KB.
constexpr size_t kUnmovingStringLength = size_t{1} << 20;
constexpr size_t kMaxScriptNameLength = size_t{64} << 10;
// A name of up to this length is saved whatever the budget, because it costs only about as much as a new
// stack.
constexpr size_t kShortNameLength = 128;
constexpr size_t kMaxCopiedFileBytes = size_t{64} << 20;
constexpr size_t kMaxCopiedGeneratedBytes = size_t{16} << 20;
constexpr uint64_t kPartsKeptUnused = 60;

uint64_t Hash(uint64_t so_far, std::string_view bytes) {
  constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  return so_far * kOddMultiplier + std::hash<std::string_view>()(bytes);
}

}  // namespace

std::vector<ScriptRecord> PendingScript::TakeRecords() {
  std::vector<ScriptRecord> records = std::exchange(text, nullptr)->RecordsWithin(*budget);
  waiting->GiveBack(waiting_bytes);
  return records;
}

// Adds a copy's size to the memory that is kept between parts. Returns false, and adds nothing, if the copy
// cannot be reused or does not fit.
bool ScriptSaver::CountAsKept(const Copy& copy) {
  constexpr size_t kOverhead = 1024;
  const bool is_file = copy.text->is_file();
  size_t& copied = is_file ? copied_file_bytes_ : copied_generated_bytes_;
  const size_t total = copied + kOverhead + copy.name.size() + copy.source_url.size() + copy.text->size();
  if (!copy.text->is_reusable() || total > (is_file ? kMaxCopiedFileBytes : kMaxCopiedGeneratedBytes)) {
    return false;
  }
  copied = total;
  return true;
}

void ScriptSaver::BeginPart(uint64_t disk_cap) {
  parts_begun_++;
  budget_ = std::make_shared<TextBudget>(disk_cap);
  by_v8_id_.clear();
  by_content_.clear();
  node_modules_.clear();
  package_scripts_.clear();
  earlier_definitions_ = std::exchange(definitions_, {});
  std::vector<std::pair<uint64_t, int32_t>> by_age;
  for (const auto& [v8_id, copy] : copies_) by_age.emplace_back(parts_begun_ - copy.last_part, v8_id);
  std::sort(by_age.begin(), by_age.end());
  copied_file_bytes_ = copied_generated_bytes_ = 0;
  for (const auto& [age, v8_id] : by_age) {
    if (age > kPartsKeptUnused || !CountAsKept(copies_[v8_id])) copies_.erase(v8_id);
  }
}

Id ScriptSaver::Find(Address script) {
  const auto known = by_v8_id_.find(V8Id(script));
  return known == by_v8_id_.end() ? 0 : known->second;
}

std::string_view ScriptSaver::NodeModuleName(Id script) const {
  const auto known = node_modules_.find(script);
  return known == node_modules_.end() ? std::string_view() : known->second;
}

Id ScriptSaver::Save(Address script, bool is_eval, Id evaluated_by) {
  const int32_t v8_id = V8Id(script);
  auto kept = copies_.extract(v8_id);
  const bool is_reused = kept && kept.mapped().text->is_reusable();
  Copy copy = is_reused ? std::move(kept.mapped()) : Read(script, is_eval);

  Id& id = IdByContent(copy, is_eval, evaluated_by);
  const bool is_new = id == 0;
  if (is_new) id = Define(copy, is_eval, evaluated_by);
  copy.last_part = parts_begun_;
  if (is_reused || (is_new && parts_begun_ > 0 && CountAsKept(copy))) copies_.emplace(v8_id, std::move(copy));
  return by_v8_id_[v8_id] = id;
}

Id ScriptSaver::SaveAgain(Id script, Id evaluated_by) {
  const Definition& earlier = earlier_definitions_[script - 1];
  Id& id = IdByContent(earlier.copy, earlier.is_eval, evaluated_by);
  if (id == 0) id = Define(earlier.copy, earlier.is_eval, evaluated_by);
  return id;
}

// Test runners and template engines compile the same text again and again.
Id& ScriptSaver::IdByContent(const Copy& copy, bool is_eval, Id evaluated_by) {
  return by_content_[Hash(copy.hash, RecordBody().Uint(is_eval).Uint(evaluated_by).bytes())];
}

Id ScriptSaver::Define(const Copy& copy, bool is_eval, Id evaluated_by) {
  if (remembers_definitions_) definitions_.push_back({copy, is_eval, evaluated_by});
  const bool is_file = copy.text->is_file();
  RecordBody body;
  body.Utf8(WithinBudget(copy.name, is_file)).Utf8(WithinBudget(copy.source_url, is_file));
  const Id id = stream_.AddScript(body.Raw(copy.offsets.bytes()).Uint(is_eval).Uint(evaluated_by));
  if (StartsWith(copy.name, "node:")) node_modules_[id] = copy.name;
  if (copy.name.find("/node_modules/") != std::string::npos) package_scripts_.insert(id);
  Allowance& waiting = budget_->For(is_file).waiting;
  const size_t bytes = copy.text->size();
  waiting.Charge(bytes);
  pending_.push_back({id, copy.text, budget_, &waiting, bytes});
  return id;
}

std::string ScriptSaver::WithinBudget(const std::string& name, bool is_file) {
  if (name.size() <= kShortNameLength) return name;
  Allowance& allowance = is_file ? budget_->For(true).positions : budget_->long_names();
  return allowance.Take(name.size()) ? name : SavedName(name, kShortNameLength);
}

Id ScriptSaver::SaveFunction(FunctionRecord function) {
  TextView& name = function.name;
  if (name.length() > kShortNameLength && !stream_.HasFunction(function) &&
      !budget_->long_names().Take(name.bytes.size())) {
    name.bytes =
        name.bytes.substr(0, name.encoding == Encoding::kUtf16 ? 2 * kShortNameLength : kShortNameLength);
  }
  return stream_.Function(function);
}

ScriptSaver::Copy ScriptSaver::Read(Address script, bool is_eval) {
  // A scavenge never moves a script, but it may move the script's strings.
  std::unique_lock no_scavenge(scavenge_lock_);
  heap_.ForgetPages();
  const auto text = [&](int offset, size_t max_length) {
    return heap_.String(heap_.Field(script, offset), max_length).value_or(Text());
  };
  HeapScript read;
  read.recording_began = began_;
  Text source_url = text(field::kScriptSourceUrl, kMaxSourceLength);
  read.name = SavedName(text(field::kScriptName, kMaxScriptNameLength).ToUtf8());
  read.source_url = SavedName(source_url.ToUtf8());
  const bool is_nodes_own = StartsWith(read.name, "node:");
  read.may_be_file = !is_eval && (is_nodes_own || LocalPath(read.name));
  // Nobody edits Node's own modules, and they would be most of a small profile.
  read.wants_text = keep_sources_ && !is_nodes_own;
  ReadText(script, no_scavenge, &read);
  if (read.source) read.source_url_comment = std::move(source_url);

  Copy copy{read.name, read.source_url, {}, 0, nullptr, 0};
  copy.offsets.Int(SmiValue(heap_.Field(script, field::kScriptLineOffset)));
  copy.offsets.Int(SmiValue(heap_.Field(script, field::kScriptColumnOffset)));
  copy.hash = Hash(Hash(read.hash, read.name), copy.offsets.bytes());
  copy.text = std::make_shared<ScriptText>(std::move(read));
  return copy;
}

// A long copy would hold up the program's next scavenge. The characters of a long flat string lie in
// large-object space or outside the heap, where nothing moves them, so they are copied with the lock
// released.
bool ScriptSaver::VisitSource(Address script, std::unique_lock<std::mutex>& no_scavenge,
                              const std::function<bool(const TextView&)>& visit) {
  const auto source = [&] { return heap_.Field(script, field::kScriptSource); };
  const auto flat = Flatten(heap_, source());
  if (!flat || flat->length < kUnmovingStringLength) return heap_.VisitString(source(), visit);
  no_scavenge.unlock();
  const bool is_whole = heap_.VisitChars(*flat, visit);
  no_scavenge.lock();
  heap_.ForgetPages();
  // If V8 has swapped the string for an equal one meanwhile, the old characters may have been freed.
  const auto now = Flatten(heap_, source());
  return is_whole && now && now->chars == flat->chars;
}

// Copies only what the stream may have room for. The final choice needs to read files, so ScriptText makes it
// later.
void ScriptSaver::ReadText(Address script, std::unique_lock<std::mutex>& no_scavenge, HeapScript* into) {
  const Address source = heap_.Field(script, field::kScriptSource);
  const auto map_url = [&] { return heap_.Field(script, field::kScriptSourceMappingUrl); };
  const auto length_of = [&](Address string) -> size_t {
    return IsStringType(heap_.TypeOf(string)) ? heap_.Field<uint32_t>(string, field::kStringLength) : 0;
  };
  const size_t length = length_of(source);
  const size_t map_length = length_of(map_url());
  const ScriptAllowances& allowances = budget_->For(into->may_be_file);
  // Text that waits to be written must leave room for the positions of later scripts.
  const bool copies_text = into->wants_text && length <= kMaxSourceLength &&
                           allowances.waiting.Fits(length + map_length + allowances.positions.total()) &&
                           (into->may_be_file || allowances.text.Fits(length));
  Text text;
  LineLengths lines;
  const bool is_whole = VisitSource(script, no_scavenge, [&](const TextView& piece) {
    into->hash = Hash(into->hash, piece.bytes);
    if (copies_text && text.empty()) text.Reserve(piece.encoding == Encoding::kUtf16 ? 2 * length : length);
    copies_text ? text.Append(piece) : lines.Add(piece);
    return true;
  });
  if (!is_whole) {
    // The source could not be read. No limit caused that, so the script is not reported as left out.
    into->wants_text = false;
    into->lines.emplace();
    into->hash = static_cast<uint32_t>(V8Id(script));
  } else if (copies_text) {
    into->source = std::move(text);
  } else if (RecordBody lengths = lines.Finish(); allowances.waiting.Fits(lengths.bytes().size())) {
    into->lines = std::move(lengths);
  }
  if (map_length == 0) return;
  if (copies_text || allowances.waiting.Fits(into->size() + map_length)) {
    into->map_url = heap_.String(map_url(), kMaxSourceLength).value_or(Text());
  }
  into->is_map_left_out = into->map_url.empty();
}

}  // namespace profiler
