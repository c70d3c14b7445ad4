#ifndef PROFILER_TEST_STREAM_READER_H_
#define PROFILER_TEST_STREAM_READER_H_

#include <map>
#include <string>
#include <vector>

#include "base/byte_cursor.h"
#include "stream/chunk_sink.h"
#include "stream/stream_builder.h"

namespace profiler::test {

// Reads one stream as docs/internals/format.md describes it, and aborts at anything that it forbids.
class StreamReader {
 public:
  void ReadRecords(std::string_view bytes);
  void ReadPayloads(const std::vector<Payload>& payloads);
  void ReadKept(ChunkSink& sink);
  void ReadChunks(std::string_view bytes);

  // Describes a stack, outermost first, with each frame as "name@offset". An awaiting caller starts with
  // "await:", and an inferred offset ends with "~". A frame that is not JavaScript is in brackets, after its
  // kind.
  std::string Describe(Id stack) const;

  const std::vector<SampleRecord>& samples() const { return samples_; }
  const std::vector<AwaitRecord>& awaits() const { return awaits_; }
  const std::vector<AllocationRecord>& births() const { return births_; }
  // The numbers of the allocations that died.
  const std::vector<uint64_t>& deaths() const { return deaths_; }
  // The bodies of the label records. A span is among them as "LABELS in NAME IDS", with the ids as bytes.
  const std::vector<std::string>& labels() const { return labels_; }
  size_t source_count() const { return source_count_; }
  size_t stack_count() const { return stacks_.size(); }
  bool has_ended() const { return has_ended_; }

 private:
  struct Stack {
    Id parent;
    Id frame;
  };

  void ReadFunction(ByteCursor& body);
  void ReadFrame(ByteCursor& body);
  void ReadStackRun(ByteCursor& body);
  void ReadSample(ByteCursor& body);
  void ReadSpan(ByteCursor& body);
  void ReadBirths(ByteCursor& body);
  void ReadDeaths(ByteCursor& body);

  size_t script_count_ = 0;
  size_t source_count_ = 0;
  std::vector<std::string> labels_;
  std::vector<std::string> span_names_;
  std::vector<std::string> functions_;
  std::vector<std::string> frames_;
  std::vector<Stack> stacks_;
  std::map<Id, Id> last_callees_;
  std::vector<SampleRecord> samples_;
  std::vector<AwaitRecord> awaits_;
  std::vector<AllocationRecord> births_;
  std::vector<uint64_t> deaths_;
  bool has_ended_ = false;
};

}  // namespace profiler::test

#endif  // PROFILER_TEST_STREAM_READER_H_
