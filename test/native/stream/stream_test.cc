#include <map>

#include "base/crc32.h"
#include "capture/schedule.h"
#include "stream/chunk_sink.h"
#include "support/check.h"
#include "support/stream_reader.h"

namespace profiler::test {
namespace {

uint32_t Crc32BitByBit(std::string_view bytes) {
  uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; bit++) crc = crc / 2 ^ crc % 2 * 0xedb88320;
  }
  return ~crc;
}

TEST(Crc32IsZlibsAtEveryLengthAndSplit) {
  EXPECT_EQ(Crc32("123456789"), 0xcbf43926);
  Random random(1);
  for (std::string bytes; bytes.size() < 70; bytes += static_cast<char>(random())) {
    const std::string_view view = bytes;
    for (size_t split = 0; split <= view.size(); split++) {
      EXPECT_EQ(Crc32(view.substr(split), Crc32(view.substr(0, split))), Crc32BitByBit(view));
    }
  }
}

TEST(FunctionsAndFramesAreNumberedOnce) {
  StreamBuilder stream;
  const Id script = stream.AddScript({});
  for (int round = 0; round < 2; round++) {
    EXPECT_EQ(stream.Function({FunctionKind::kJavaScript, script, {"f"}, 0, 9}), 1);
    EXPECT_EQ(stream.Function({FunctionKind::kJavaScript, script, {"f"}, 1, 9}), 2);
    EXPECT_EQ(stream.Function({FunctionKind::kNative, 0, {"f"}, -1, -1, "a.so"}), 3);
    EXPECT_EQ(stream.Function({FunctionKind::kNative, 0, {"f"}, -1, -1, "b.so"}), 4);
    EXPECT_EQ(stream.Frame(1), 1);
    EXPECT_EQ(stream.Frame(1, 0, Precision::kExact), 2);
    EXPECT_EQ(stream.Frame(1, 0, Precision::kInferred), 3);
    EXPECT_EQ(stream.Frame(1, 0, Precision::kExact, true), 4);
    EXPECT_EQ(stream.Frame(2, 0, Precision::kExact), 5);
    EXPECT_EQ(stream.TakePayloads().size(), round == 0 ? 1 : 0);
  }
}

TEST(StacksAndSamplesReadBackThroughChunks) {
  Random random(2);
  StreamBuilder stream;
  LabelTable labels;
  for (const char* body : {"a", "b", "c"}) labels.Define(body);
  ChunkSink sink(-1, "");
  const auto deliver = [&] {
    for (Payload& payload : stream.TakePayloads()) sink.Write(std::move(payload));
  };
  std::map<std::string, Id> stacks;
  std::vector<std::pair<SampleRecord, std::string>> written;
  for (int i = 0; i < 2000; i++) {
    Id stack = 0;
    std::string path;
    for (uint64_t depth = random() % 8; depth > 0; depth--) {
      const std::string name = std::to_string(random() % 5);
      stack = stream.Stack(stack, stream.Frame(stream.Function({FunctionKind::kJavaScript, 0, {name}})));
      path += (path.empty() ? "" : " ") + name;
      EXPECT_EQ(stacks.try_emplace(path, stack).first->second, stack);
    }
    const uint64_t weight = i % 3 == 0 ? 2 + (random() >> 20) : 1;
    const SampleRecord sample{static_cast<Nanos>(random() >> 30) * kMicrosecond,
                              weight == 1 ? 0 : i * kMicrosecond,
                              static_cast<SampleKind>(i % 11),
                              static_cast<ThreadState>(i % 5),
                              stack,
                              weight,
                              i % 2 == 0 ? 0 : static_cast<uint32_t>(random()),
                              stream.Define({static_cast<uint32_t>(random() % 5)}, labels),
                              i % 7 == 0};
    stream.AddSample(sample);
    written.emplace_back(sample, path);
    if (random() % 100 == 0)
      stream.Add(RecordType::kNotice, RecordBody().Uint(0).TextHeader({"tail"}), Share("tail"));
    if (random() % 100 == 0) deliver();
  }
  deliver();

  StreamReader reader;
  reader.ReadKept(sink);
  EXPECT(stacks.size() > 1536);  // The index has grown twice.
  EXPECT_EQ(reader.stack_count(), stacks.size());
  EXPECT_EQ(reader.samples().size(), written.size());
  for (size_t i = 0; i < reader.samples().size(); i++) {
    const SampleRecord& read = reader.samples()[i];
    const auto& [sample, path] = written.at(i);
    EXPECT_EQ(reader.Describe(read.stack), path);
    EXPECT(read.time == sample.time && read.span == sample.span && read.weight == sample.weight);
    EXPECT(read.kind == sample.kind && read.state == sample.state && read.context == sample.context);
    EXPECT(read.tags.labels == sample.tags.labels && read.is_new_turn == sample.is_new_turn);
  }
  EXPECT_EQ(reader.labels().size(), 3);
}

TEST(EachSampleKeepsItsSpanHoweverManyThereAre) {
  constexpr uint32_t kSpans = 5000;
  LabelTable table;
  const std::array<uint32_t, 2> sets = {0, table.Define("set")};
  const std::array<uint32_t, 2> names = {table.Define("a"), table.Define("b")};
  StreamBuilder stream;
  Random random(3);
  std::vector<std::string> expected;
  for (uint32_t i = 0; i < 4 * kSpans; i++) {
    const auto span = static_cast<uint32_t>(i / 4 + random() % 2000);
    const size_t set = random() % 2;
    const size_t name = random() % 2;
    SampleRecord sample{0, 0, SampleKind::kJavaScript, ThreadState::kUser, 0, 1, 0};
    sample.tags = stream.Define({sets.at(set), {names.at(name), {0x61626364, 0, 0, 0, 0, span}}}, table);
    stream.AddSample(sample);
    expected.push_back(std::string(set == 0 ? "" : "set") + (name == 0 ? " in a abcd" : " in b abcd") +
                       std::string(18, '\0') + static_cast<char>(span >> 8) + static_cast<char>(span));
  }
  StreamReader reader;
  reader.ReadPayloads(stream.TakePayloads());
  EXPECT_EQ(reader.samples().size(), expected.size());
  for (size_t i = 0; i < expected.size(); i++)
    EXPECT_EQ(reader.labels().at(reader.samples().at(i).tags.labels - 1), expected[i]);
}

TEST(AHeldSampleWritesItsSpanOnlyWhenItIsReleased) {
  LabelTable table;
  StreamBuilder stream;
  stream.HoldSamples();
  SampleRecord sample{0, 0, SampleKind::kJavaScript, ThreadState::kUser, 0, 1, 0};
  sample.tags = stream.Define({0, {table.Define("a")}}, table);
  const uint64_t size = stream.size();
  for (uint32_t span = 1; span <= 10; span++) {
    sample.tags.span.ids.back() = span;
    stream.AddSample(sample);
  }
  EXPECT_EQ(stream.size(), size);
  EXPECT(stream.Release(0));
  StreamReader reader;
  reader.ReadPayloads(stream.TakePayloads());
  EXPECT_EQ(reader.labels().size(), 10);
}

TEST(TheLabelTableIsBounded) {
  LabelTable many;
  for (size_t id = 1; id <= LabelTable::kMaxSets; id++) EXPECT_EQ(many.Define("a"), id);
  EXPECT_EQ(many.Define("a"), 0);
  LabelTable large;
  EXPECT_EQ(large.Define(std::string(LabelTable::kMaxBytes, 'a')), 1);
  EXPECT_EQ(large.Define("a"), 0);
  EXPECT(large.Find(0) == nullptr && large.Find(2) == nullptr);
}

}  // namespace
}  // namespace profiler::test
