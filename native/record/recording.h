#ifndef PROFILER_RECORD_RECORDING_H_
#define PROFILER_RECORD_RECORDING_H_

#include <memory>
#include <optional>

#include "capture/schedule.h"
#include "capture/signal_delays.h"
#include "record/absences.h"
#include "record/helper_time.h"
#include "record/memory_recording.h"
#include "record/pool_recording.h"
#include "resolve/stack_resolver.h"
#include "stream/chunk_sink.h"
#include "stream/rotation.h"

namespace profiler {

struct RecordingOptions {
  double rate = 0;
  bool keep_sources = false;
  // The stream's description, as a JSON object. The engine adds `startedAt`, `turns` and the fields of a
  // series.
  std::string description;
  int fd = -1;
  std::string path;
  // Set for a conditional capture, whose samples are written only when they are released.
  bool holds_samples = false;
  // If this is set, the recording writes a series of files, and does not use `fd`.
  std::optional<RotationOptions> rotation = {};
  // The mean bytes between sampled allocations, or 0 to sample none. It cannot go with `holds_samples`.
  uint64_t memory_gap = 0;
  // While allocations are sampled, V8 is asked for a full collection when none has come for this long. Until
  // one comes, old garbage cannot be told from a leak.
  Nanos collect_within = 60 * kSecond;
  // The collector sets this.
  bool can_follow_pool = false;
};

// Adds members, such as `"a":1,"b":2`, to a JSON object.
std::string WithFields(std::string_view description, std::string_view fields);

struct Survivors {
  uint64_t scavenges = 0;
  // The sum, over those scavenges, of what each left in the young generation.
  uint64_t kept_young_bytes = 0;
  // How much the old generation grew between collections.
  uint64_t promoted_bytes = 0;
};

// Totals since the thread or process began.
struct Usage {
  os::CpuUsage cpu;
  Nanos collector_cpu = 0;
  Nanos handler_time = 0;
  Nanos other_time = 0;
  uint64_t signals = 0;
  Survivors survivors = {};
  std::optional<helper_time::Totals> helpers = {};
  Nanos pool_cpu = 0;
  Nanos cpu_clock_step = 0;
  SignalDelays::Counts signal_delays = {};
};

// The records that a recording has ready. They are written with no lock held.
struct PendingWrite {
  // Null while samples are held. `Write` then only prepares the scripts' records.
  std::shared_ptr<ChunkSink> sink;
  std::vector<Payload> payloads;
  std::vector<PendingScript> scripts;
  // The records of scripts that are ready and not yet written. Only the collector thread touches them.
  std::shared_ptr<std::vector<Payload>> script_payloads;
  std::optional<Nanos> end_time;
  // Says that a proof has failed. Only the process's first warning goes to stderr.
  std::string warning = {};

  void Write();
};

// The output of one sampler for one thread. It is one stream, or a series of streams if it rotates. The
// collector's lock guards it.
class Recording {
 public:
  Recording(const RecordingOptions& options, const Layout& layout, HeapReader& heap,
            std::mutex& scavenge_lock, const LabelTable& labels, const Usage& usage);

  double rate() const { return rate_; }
  const std::shared_ptr<ChunkSink>& sink() const { return sink_; }
  // When the current stream began.
  Nanos start_time() const { return start_time_; }
  uint64_t part() const { return rotation_ ? rotation_->part() : 0; }
  // Whether this recording still needs the timer.
  bool wants_ticks() const { return !has_released_timer_ && !has_ended(); }
  // Both are 0 unless this recording still needs allocations.
  uint64_t wanted_gap() const { return memory_ && wants_ticks() ? memory_->gap() : 0; }
  Nanos collect_within() const { return wanted_gap() > 0 ? collect_within_ : 0; }
  // A conditional capture keeps only what happens in tracked calls.
  bool wants_pool() const { return pool_ && wants_ticks(); }
  void ReleaseTimer();
  bool has_ended() const { return end_time_.has_value(); }

  void Add(const RawSample& sample, const RawStack& stack, const Absence& absence);
  void Add(const ObjectEvent& event);
  void Add(const FullCollection& collection);
  void Add(const PoolLog::Entries& entries);
  // `stack` is the stack at which the collection began, or null if that was lost. The samples during the
  // collection will share it.
  void BeforeFullCollection(const RawStack* stack);
  // Adds whole records that JavaScript has encoded.
  void AddRecords(std::string_view records);
  // Writes the held samples from the time `from` on, which counts from the start of the stream.
  void Release(Nanos from);
  void RecordImports(ImportRecorder::When when) { resolver_.RecordImports(when); }
  void AddNotice(std::string_view text);
  void GiveUpAllocations(const std::string& reason);
  void AddUsage(const Usage& usage);
  void NotePause(Nanos pause) { longest_pause_ = std::max(longest_pause_, pause); }
  void End() { end_time_ = os::Now() - start_time_; }

  PendingWrite TakePendingWrite();

  // When the current stream should end and the next begin. It is INT64_MAX if no rotation is to come.
  Nanos RotationDue() const { return rotation_ && wants_ticks() ? rotation_->due() : INT64_MAX; }
  // Begins the next stream, and returns the last write of the old one. The recording must have had every
  // instant up to `complete_until`, and no full collection may be under way.
  PendingWrite Rotate(Nanos complete_until, const Usage& usage);

 private:
  bool should_write() { return stream_.held() == nullptr || is_write_due_ || has_ended(); }
  void BeginStream();
  void AddTiming(const Usage& usage);
  void AddCollectionUsage(const Usage& usage);
  double ChanceToKeep(const RawSample& sample) const;
  uint64_t KeepByChance(uint64_t instants, double chance);

  const double rate_;
  const Nanos collect_within_;
  const std::string description_;
  const LabelTable& labels_;
  std::optional<Rotation> rotation_;
  Nanos wall_clock_offset_;
  Nanos start_time_;
  Usage usage_at_start_;
  const helper_time::Reader helper_time_reader_;
  Nanos longest_pause_ = 0;
  Nanos end_of_last_sample_ = 0;
  uint64_t last_loop_turn_ = 0;
  // How many of the stream's stacks were copied from the one before.
  size_t carried_stacks_ = 0;
  // How many of the failures of the proof this stream has a notice of.
  size_t noticed_failures_ = 0;
  bool has_released_timer_ = false;
  std::shared_ptr<ChunkSink> sink_;
  StreamBuilder stream_;
  StackResolver resolver_;
  // Empty unless allocations are sampled.
  std::optional<MemoryRecording> memory_;
  std::optional<PoolRecording> pool_;
  std::optional<FullCollection> last_collection_;
  const std::shared_ptr<std::vector<Payload>> script_payloads_ = std::make_shared<std::vector<Payload>>();
  Random random_;
  ResolvedStack full_collection_{0, SampleKind::kDropped};
  std::optional<Nanos> end_time_;
  // While samples are held, other records are written only when this is set, so that the file does not grow.
  bool is_write_due_ = true;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_RECORDING_H_
