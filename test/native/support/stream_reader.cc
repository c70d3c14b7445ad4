#include "support/stream_reader.h"

#include <algorithm>
#include <array>

#include "base/crc32.h"
#include "support/fuzz.h"

namespace profiler::test {
namespace {

Id ReadId(ByteCursor& body, size_t defined) {
  const uint64_t id = body.Varint();
  Require(id <= defined);
  return static_cast<Id>(id);
}

std::string ReadText(ByteCursor& body) {
  const uint64_t header = body.Varint();
  const TextView view{body.Take(header / 4), static_cast<Encoding>(header % 4)};
  if (view.encoding != Encoding::kUtf16) return std::string(view.bytes);
  Require(view.bytes.size() % 2 == 0);
  Text text;
  text.Append(view);
  return text.ToUtf8();
}

}  // namespace

void StreamReader::ReadFunction(ByteCursor& body) {
  constexpr std::array<const char*, 8> kKinds = {
      "", "builtin:", "native:", "regexp:", "wasm:", "gc:", "cut", "unreadable"};
  const uint64_t kind = body.Varint();
  ReadId(body, script_count_);
  const std::string name = kKinds.at(kind) + ReadText(body);
  functions_.push_back(kind == 0 ? name : "[" + name + "]");
}

void StreamReader::ReadFrame(ByteCursor& body) {
  std::string frame = functions_.at(body.Varint() - 1);
  const uint64_t flags = body.Varint();
  const uint64_t position = body.Varint();
  Require(flags < 8 && (position == 0) == (flags % 4 == 0));
  if (position != 0) frame += "@" + std::to_string(position / 2) + (flags % 4 == 2 ? "~" : "");
  frames_.push_back((flags >= 4 ? "await:" : "") + frame);
}

void StreamReader::ReadStackRun(ByteCursor& body) {
  Id parent = ReadId(body, stacks_.size());
  for (uint64_t left = body.Varint(); left > 0; left--) {
    Id& last_callee = last_callees_[parent == 0 ? 0 : stacks_[parent - 1].frame];
    if (const Id frame = ReadId(body, frames_.size()); frame != 0) last_callee = frame;
    stacks_.push_back({parent, last_callee});
    Require(stacks_.back().frame != 0);
    parent = static_cast<Id>(stacks_.size());
  }
}

void StreamReader::ReadSample(ByteCursor& body) {
  const uint64_t head = body.Varint();
  SampleRecord sample{};
  sample.kind = static_cast<SampleKind>(head % 16);
  sample.state = static_cast<ThreadState>(head / 16 % 8);
  sample.time = (samples_.empty() ? 0 : samples_.back().time) + body.Zigzag() * kMicrosecond;
  sample.stack = ReadId(body, stacks_.size());
  sample.weight = (head & 128) != 0 ? body.Varint() : 1;
  if ((head & 128) != 0) sample.span = static_cast<Nanos>(body.Varint()) * kMicrosecond;
  if ((head & 256) != 0) sample.context = static_cast<uint32_t>(body.Varint());
  sample.is_new_turn = (head & 512) != 0;
  if ((head & 1024) != 0) sample.tags.labels = ReadId(body, labels_.size());
  samples_.push_back(sample);
}

void StreamReader::ReadSpan(ByteCursor& body) {
  const Id labels = ReadId(body, labels_.size());
  std::string set = labels == 0 ? "" : labels_[labels - 1];
  set += " in " + span_names_.at(body.Varint() - 1) + " ";
  labels_.push_back(set.append(body.Take(4 * TraceSpan::kIdWords)));
}

void StreamReader::ReadBirths(ByteCursor& body) {
  for (AllocationRecord birth{}; !body.is_at_end(); births_.push_back(birth)) {
    birth.number += body.Zigzag();
    birth.time += body.Zigzag() * kMicrosecond;
    const uint64_t flags = body.Varint();
    birth.is_off_heap = (flags & 1) != 0;
    birth.is_carried = (flags & 2) != 0;
    birth.size = body.Varint();
    birth.stack = ReadId(body, stacks_.size());
    birth.context = (flags & 4) != 0 ? static_cast<uint32_t>(body.Varint()) : 0;
    birth.labels = (flags & 8) != 0 ? ReadId(body, labels_.size()) : 0;
    Require(flags < 16 && birth.size > 0 && birth.number > (births_.empty() ? 0 : births_.back().number));
  }
}

void StreamReader::ReadDeaths(ByteCursor& body) {
  for (uint64_t number = 0; !body.is_at_end(); deaths_.push_back(number)) {
    number += body.Zigzag();
    body.Zigzag();
    Require(
        std::any_of(births_.rbegin(), births_.rend(), [&](const auto& one) { return one.number == number; }));
  }
}

void StreamReader::ReadRecords(std::string_view bytes) {
  for (ByteCursor records(bytes); !records.is_at_end();) {
    const auto type = static_cast<RecordType>(records.Varint());
    const std::string_view body_bytes = records.Take(records.Varint());
    ByteCursor body(body_bytes);
    if (type == RecordType::kLabels) labels_.emplace_back(body_bytes);
    if (type == RecordType::kSpanName) span_names_.emplace_back(body_bytes);
    if (type == RecordType::kSpan) ReadSpan(body);
    if (type == RecordType::kSource) source_count_++;
    if (type == RecordType::kScript) script_count_++;
    if (type == RecordType::kSource || type == RecordType::kLines) ReadId(body, script_count_);
    if (type == RecordType::kFunction) ReadFunction(body);
    if (type == RecordType::kFrame) ReadFrame(body);
    if (type == RecordType::kAllocations) ReadBirths(body);
    if (type == RecordType::kDeaths) ReadDeaths(body);
    while (type == RecordType::kStacks && !body.is_at_end()) ReadStackRun(body);
    while (type == RecordType::kSamples && !body.is_at_end()) ReadSample(body);
    while (type == RecordType::kAwaits && !body.is_at_end())
      awaits_.push_back({0, body.Varint(), ReadId(body, stacks_.size())});
    Require(!has_ended_ && !records.has_failed() && !body.has_failed());
    has_ended_ = type == RecordType::kEnd;
  }
}

void StreamReader::ReadPayloads(const std::vector<Payload>& payloads) {
  for (const Payload& payload : payloads) ReadRecords(payload.records + std::string(payload.tail_bytes()));
}

void StreamReader::ReadKept(ChunkSink& sink) {
  std::string bytes;
  sink.CopyKept([&bytes](size_t size) { return bytes.append(size, '\0').data(); });
  ReadChunks(bytes);
}

void StreamReader::ReadChunks(std::string_view bytes) {
  uint64_t number = 0;
  for (ByteCursor chunks(bytes); !chunks.is_at_end(); number++) {
    const std::string_view header = chunks.Take(24);
    Require(chunks.LittleEndian(4) == Crc32(header));
    ByteCursor fields(header);
    Require(fields.LittleEndian(4) == 0x4b4843f5);
    fields.Take(8);
    Require(fields.LittleEndian(4) == number);
    const std::string_view payload = chunks.Take(fields.LittleEndian(4));
    Require(fields.LittleEndian(4) == Crc32(payload) && !chunks.has_failed());
    ReadRecords(payload);
  }
}

std::string StreamReader::Describe(Id stack) const {
  std::string text;
  for (; stack != 0; stack = stacks_.at(stack - 1).parent) {
    text.insert(0, frames_.at(stacks_.at(stack - 1).frame - 1) + (text.empty() ? "" : " "));
  }
  return text;
}

}  // namespace profiler::test
