#include "stream/stream_builder.h"

#include <algorithm>
#include <utility>

#include "base/byte_cursor.h"

namespace profiler {
namespace {

RecordBody BodyOf(const FunctionRecord& function) {
  RecordBody body;
  body.Uint(function.kind).Uint(function.script).String(function.name);
  body.Offset(function.start).Offset(function.end).Utf8(function.library);
  return body;
}

TextView TakeText(ByteCursor& body) {
  const uint64_t header = body.Varint();
  return {body.Take(header / 4), static_cast<Encoding>(header % 4)};
}

int32_t TakeOffset(ByteCursor& body) {
  const uint64_t position = body.Varint();
  return position == 0 ? -1 : static_cast<int32_t>(position / 2);
}

}  // namespace

Id StreamBuilder::AddScript(const RecordBody& body) {
  Add(RecordType::kScript, body);
  return ++script_count_;
}

bool StreamBuilder::HasFunction(const FunctionRecord& function) const {
  return functions_.count(BodyOf(function).bytes()) != 0;
}

Id StreamBuilder::Function(const FunctionRecord& function) {
  const RecordBody body = BodyOf(function);
  const auto [entry, is_new] = functions_.try_emplace(body.bytes(), functions_.size() + 1);
  if (is_new) {
    Add(RecordType::kFunction, body);
    function_bodies_.push_back(&entry->first);
  }
  return entry->second;
}

FunctionRecord StreamBuilder::function(Id id) const {
  ByteCursor body(*function_bodies_[id - 1]);
  // The items of a braced list are evaluated in order.
  return {static_cast<FunctionKind>(body.Varint()),
          static_cast<Id>(body.Varint()),
          TakeText(body),
          TakeOffset(body),
          TakeOffset(body),
          TakeText(body).bytes};
}

Id StreamBuilder::Frame(Id function, int32_t offset, Precision precision, bool is_awaiting) {
  const uint64_t flags = static_cast<uint64_t>(precision) + (is_awaiting ? 4 : 0);
  const uint64_t key = (uint64_t{function} << 35) | (flags << 32) | static_cast<uint32_t>(offset);
  if (const Id* known = frames_.Find(key)) return *known;
  Add(RecordType::kFrame, RecordBody().Uint(function).Uint(flags).Offset(offset));
  frame_records_.push_back({function, offset, precision, is_awaiting});
  return frames_.Set(key, static_cast<Id>(frame_records_.size()));
}

Id StreamBuilder::Type(const std::string& name) {
  const auto [entry, is_new] = types_.try_emplace(name, types_.size() + 1);
  if (is_new) Add(RecordType::kTypeName, RecordBody().Utf8(name));
  return entry->second;
}

Id StreamBuilder::DefineOnce(RecordType type, uint32_t id, const LabelTable& table, Id* count) {
  if (id == 0) return 0;
  if (const auto known = defined_.find(id); known != defined_.end()) return known->second;
  const std::string* body = table.Find(id);
  if (body == nullptr) return 0;
  Add(type, RecordBody().Raw(*body));
  return defined_[id] = ++*count;
}

Tags StreamBuilder::Define(Tags tags, const LabelTable& table) {
  tags.labels = DefineOnce(RecordType::kLabels, tags.labels, table, &label_set_count_);
  tags.span.name = DefineOnce(RecordType::kSpanName, tags.span.name, table, &span_name_count_);
  return tags;
}

Id StreamBuilder::LabelSet(const Tags& tags) {
  constexpr size_t kRecentSpans = 1021;
  if (!tags.span.is_active()) return tags.labels;
  recent_spans_.resize(kRecentSpans);
  WrittenSpan& recent = recent_spans_[(tags.span.ids.back() + tags.labels) % kRecentSpans];
  if (recent.tags.span == tags.span && recent.tags.labels == tags.labels) return recent.label_set;
  RecordBody body;
  body.Uint(tags.labels).Uint(tags.span.name);
  for (const uint32_t word : tags.span.ids) body.BigEndian(word);
  Add(RecordType::kSpan, body);
  recent = {tags, ++label_set_count_};
  return recent.label_set;
}

Id StreamBuilder::Stack(Id parent, Id frame) {
  return held_ ? held_->Stack(parent, frame) : WriteStack(parent, frame);
}

Id StreamBuilder::WriteStack(Id parent, Id frame) {
  const size_t next = stacks_.end();
  const Id id = stacks_.Intern(parent, frame, kMaxStacks);
  if (id == 0) {
    overflows_++;
    return parent;
  }
  if (id == next && parent + 1 != next) EndRun(next);
  return id;
}

void StreamBuilder::EndRun(size_t end) {
  if (run_start_ == end) return;
  stack_runs_.Uint(stacks_[run_start_].parent).Uint(end - run_start_);
  last_callees_.resize(frames_.size() + 1);
  for (; run_start_ < end; run_start_++) {
    const auto [parent, frame] = stacks_[run_start_];
    // About half the time, a frame calls the same frame as it did last. That is written as 0, which takes one
    // byte.
    stack_runs_.Uint(std::exchange(last_callees_[stacks_[parent].frame], frame) == frame ? 0 : frame);
  }
}

void StreamBuilder::AddSample(const SampleRecord& sample) { held_ ? held_->Add(sample) : Write(sample); }

void StreamBuilder::AddAwait(const AwaitRecord& await) { held_ ? held_->Add(await) : Write(await); }

void StreamBuilder::AddPoolWork(int threads, const RecordBody& rows) {
  pool_threads_ = threads;
  pool_rows_.Raw(rows.bytes());
}

bool StreamBuilder::Release(Nanos from) {
  if (!held_) return true;
  const uint64_t overflows = overflows_;
  const auto intern = [this](Id parent, Id frame) { return WriteStack(parent, frame); };
  return held_->Release(from, intern, [this](const auto& record) { Write(record); }) &&
         overflows_ == overflows;
}

void StreamBuilder::Write(const AwaitRecord& await) { awaits_.Uint(await.number).Uint(await.stack); }

void StreamBuilder::Write(const SampleRecord& sample) {
  constexpr unsigned kHasWeight = 128;
  constexpr unsigned kHasContext = 256;
  constexpr unsigned kIsNewTurn = 512;
  constexpr unsigned kHasLabels = 1024;
  // An absence needs its span even at a rate so low that one instant fell in it.
  const bool has_weight = sample.weight != 1 || sample.kind == SampleKind::kAbsent;
  const int64_t micros = std::max<Nanos>(sample.time, 0) / kMicrosecond;
  const Id labels = LabelSet(sample.tags);
  samples_.Uint(static_cast<unsigned>(sample.kind) + 16 * static_cast<unsigned>(sample.state) +
                (has_weight ? kHasWeight : 0) + (sample.context != 0 ? kHasContext : 0) +
                (sample.is_new_turn ? kIsNewTurn : 0) + (labels != 0 ? kHasLabels : 0));
  samples_.Int(micros - std::exchange(last_sample_micros_, micros)).Uint(sample.stack);
  if (has_weight) samples_.Uint(sample.weight).Uint(std::max<Nanos>(sample.span, 0) / kMicrosecond);
  if (sample.context != 0) samples_.Uint(sample.context);
  if (labels != 0) samples_.Uint(labels);
  signs_.Uint(static_cast<unsigned>(sample.tier) + 8 * static_cast<unsigned>(sample.sign));
}

Payload& StreamBuilder::OpenPayload() {
  if (payloads_.empty() || payloads_.back().tail) payloads_.emplace_back();
  return payloads_.back();
}

void StreamBuilder::Add(RecordType type, const RecordBody& body, SharedBytes ending) {
  size_ += body.bytes().size() + (ending ? ending->size() : 0);
  OpenPayload().Add(type, body, std::move(ending));
}

void StreamBuilder::AddRecords(std::string_view records) {
  size_ += records.size();
  OpenPayload().records += records;
}

std::vector<Payload> StreamBuilder::TakePayloads() {
  EndRun(stacks_.end());
  if (!stack_runs_.bytes().empty()) Add(RecordType::kStacks, stack_runs_);
  if (has_samples()) {
    Add(RecordType::kSamples, samples_);
    Add(RecordType::kSigns, signs_);
  }
  if (!awaits_.bytes().empty()) Add(RecordType::kAwaits, awaits_);
  if (!pool_rows_.bytes().empty())
    Add(RecordType::kPoolWork, RecordBody().Uint(pool_threads_).Raw(pool_rows_.bytes()));
  pool_rows_.Clear();
  allocations_.Take([this](RecordType type, const RecordBody& body) { Add(type, body); });
  awaits_.Clear();
  stack_runs_.Clear();
  samples_.Clear();
  signs_.Clear();
  return std::exchange(payloads_, {});
}

}  // namespace profiler
