#ifndef PROFILER_RECORD_RECORDING_H_
#define PROFILER_RECORD_RECORDING_H_

#include <memory>
#include <optional>

#include "capture/schedule.h"
#include "resolve/stack_resolver.h"
#include "stream/chunk_sink.h"
#include "stream/rotation.h"

namespace profiler {

struct RecordingOptions {
  double rate = 0;
  bool keep_sources = false;
  // A JSON object, less what the engine adds: `startedAt`, `turns` and the fields of a series.
  std::string description;
  int fd = -1;
  std::string path;
  // Whether samples are written only when released.
  bool holds_samples = false;
  // With this, it writes a series of files, and not to `fd`.
  std::optional<RotationOptions> rotation = {};
};

// Adds members, such as `"a":1,"b":2`, to a JSON object.
std::string WithFields(std::string_view description, std::string_view fields);

// Totals since the thread or process began.
struct Usage {
  os::CpuUsage cpu;
  Nanos collector_cpu = 0;
  Nanos handler_time = 0;
  Nanos other_time = 0;
  uint64_t signals = 0;
};

// What a recording has ready, to be written with no lock held.
struct PendingWrite {
  // Null while samples are held. Scripts are then only made ready.
  std::shared_ptr<ChunkSink> sink;
  std::vector<Payload> payloads;
  std::vector<PendingScript> scripts;
  // The records of scripts that are ready and not yet written. Only the collector thread touches them.
  std::shared_ptr<std::vector<Payload>> script_payloads;
  std::optional<Nanos> end_time;

  void Write();
};

// What one sampler sees of its thread: one stream, or a series of them end to end. The collector's lock
// guards it.
class Recording {
 public:
  Recording(const RecordingOptions& options, const Layout& layout, HeapReader& heap,
            std::mutex& scavenge_lock, const LabelTable& labels, const Usage& usage);

  double rate() const { return rate_; }
  const std::shared_ptr<ChunkSink>& sink() const { return sink_; }
  // Of the current stream.
  Nanos start_time() const { return start_time_; }
  uint64_t part() const { return rotation_ ? rotation_->part() : 0; }
  // Whether the timer must go on for its sake.
  bool wants_ticks() const { return !has_released_timer_ && !has_ended(); }
  void ReleaseTimer();
  bool has_ended() const { return end_time_.has_value(); }

  void Add(const RawSample& sample, const RawStack& stack);
  // The stack is that of the collection, which the samples inside it will share, or null if it was lost.
  void BeforeFullCollection(const RawStack* stack);
  // Whole records, made by JavaScript.
  void AddRecords(std::string_view records);
  // Writes the held samples from this time in the stream on.
  void Release(Nanos from);
  void AddNotice(std::string_view text);
  void AddUsage(const Usage& usage);
  void NotePause(Nanos pause) { longest_pause_ = std::max(longest_pause_, pause); }
  void End() { end_time_ = os::Now() - start_time_; }

  PendingWrite TakePendingWrite();

  // When the stream should end and the next begin. The end of time if it does not rotate.
  Nanos RotationDue() const { return rotation_ && wants_ticks() ? rotation_->due() : INT64_MAX; }
  // Does that, and gives the rest of the old stream. It must have had every instant up to `complete_until`,
  // and no full collection may be under way.
  PendingWrite Rotate(Nanos complete_until, const Usage& usage);

 private:
  bool should_write() { return stream_.held() == nullptr || is_write_due_ || has_ended(); }
  void BeginStream();
  double ChanceToKeep(const RawSample& sample) const;
  uint64_t KeepByChance(uint64_t instants, double chance);

  const double rate_;
  const std::string description_;
  const LabelTable& labels_;
  std::optional<Rotation> rotation_;
  Nanos wall_clock_offset_;
  Nanos start_time_;
  Usage usage_at_start_;
  Nanos longest_pause_ = 0;
  Nanos end_of_last_sample_ = 0;
  uint64_t last_loop_turn_ = 0;
  bool has_released_timer_ = false;
  std::shared_ptr<ChunkSink> sink_;
  StreamBuilder stream_;
  StackResolver resolver_;
  const std::shared_ptr<std::vector<Payload>> script_payloads_ = std::make_shared<std::vector<Payload>>();
  Random random_;
  ResolvedStack full_collection_{0, SampleKind::kDropped};
  std::optional<Nanos> end_time_;
  // While samples are held, nothing else is written unasked either, so that the file does not grow.
  bool is_write_due_ = true;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_RECORDING_H_
