#ifndef PROFILER_STREAM_STREAM_BUILDER_H_
#define PROFILER_STREAM_STREAM_BUILDER_H_

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/word_map.h"
#include "platform/os.h"
#include "stream/allocation_records.h"
#include "stream/label_table.h"
#include "stream/recent_samples.h"
#include "stream/records.h"

namespace profiler {

struct FunctionRecord {
  FunctionKind kind;
  Id script = 0;
  TextView name = {};
  int32_t start = -1;
  int32_t end = -1;
  std::string_view library = {};
};

struct FrameRecord {
  Id function;
  int32_t offset;
  Precision precision;
  bool is_awaiting;
};

// Builds the records of one stream. It gives ids to scripts, functions, frames, stacks and label sets, and
// writes each definition once.
class StreamBuilder {
 public:
  // This many stacks take up to 200 MB. A sample that needs a further one is dropped.
  static constexpr size_t kMaxStacks = size_t{1} << 24;

  Id AddScript(const RecordBody& body);
  Id Function(const FunctionRecord& function);
  bool HasFunction(const FunctionRecord& function) const;
  Id Frame(Id function, int32_t offset = -1, Precision precision = Precision::kNone,
           bool is_awaiting = false);
  // If the table is full, this returns `parent` and counts an overflow.
  Id Stack(Id parent, Id frame);
  uint64_t overflows() const { return overflows_; }
  // The bytes of the records so far, without the text of scripts.
  uint64_t size() const { return size_; }
  size_t stack_count() const { return stacks_.end() - 1; }
  // Turns the table's ids in `tags` into this stream's.
  Tags Define(Tags tags, const LabelTable& table);
  // The id of the label set that stands for tags from `Define`. A span is written as a label set of its own.
  Id LabelSet(const Tags& tags);
  // Turns a name into this stream's id for that type.
  Id Type(const std::string& name);

  // The definitions behind ids, for copying them into the next stream.
  const StackTable::Row& stack(Id id) const { return stacks_[id]; }
  const FrameRecord& frame(Id id) const { return frame_records_[id - 1]; }
  // Its text is valid for as long as this builder.
  FunctionRecord function(Id id) const;

  AllocationRecords& allocations() { return allocations_; }
  void AddSample(const SampleRecord& sample);
  void AddAwait(const AwaitRecord& await);
  void AddPoolWork(int threads, const RecordBody& rows);
  void Add(RecordType type, const RecordBody& body, SharedBytes ending = nullptr);
  void AddRecords(std::string_view records);

  // From now on, samples and their stacks reach the stream only when they are released.
  void HoldSamples() { held_ = std::make_unique<RecentSamples>(); }
  // Null unless samples are held.
  RecentSamples* held() { return held_.get(); }
  // Writes the held samples from the time `from` on. Returns false if some of them were lost.
  bool Release(Nanos from);

  bool has_samples() const { return !samples_.bytes().empty(); }
  std::vector<Payload> TakePayloads();

 private:
  struct WrittenSpan {
    Tags tags;
    Id label_set = 0;
  };

  Id DefineOnce(RecordType type, uint32_t id, const LabelTable& table, Id* count);
  Id WriteStack(Id parent, Id frame);
  void Write(const SampleRecord& sample);
  void Write(const AwaitRecord& await);
  Payload& OpenPayload();
  void EndRun(size_t end);

  Id script_count_ = 0;
  std::unordered_map<std::string, Id> functions_;
  // Each points to a key of `functions_`.
  std::vector<const std::string*> function_bodies_;
  WordMap<Id> frames_;
  std::vector<FrameRecord> frame_records_;
  std::unordered_map<std::string, Id> types_;
  // By id in the LabelTable.
  std::unordered_map<uint32_t, Id> defined_;
  Id label_set_count_ = 0;
  Id span_name_count_ = 0;
  // Spans never stop coming, so only recent ones are remembered. One that was forgotten is written again.
  std::vector<WrittenSpan> recent_spans_;
  StackTable stacks_;
  std::unique_ptr<RecentSamples> held_;
  uint64_t overflows_ = 0;
  uint64_t size_ = 0;

  std::vector<Payload> payloads_;
  RecordBody stack_runs_;
  size_t run_start_ = 1;
  // For each frame, the frame that it called in the last stack written.
  std::vector<Id> last_callees_;
  RecordBody samples_;
  // One byte for each sample in `samples_`.
  RecordBody signs_;
  RecordBody awaits_;
  RecordBody pool_rows_;
  int pool_threads_ = 0;
  AllocationRecords allocations_;
  int64_t last_sample_micros_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_STREAM_STREAM_BUILDER_H_
