#include "record/recording.h"

#include <algorithm>
#include <random>
#include <utility>

namespace profiler {

std::string WithFields(std::string_view description, std::string_view fields) {
  const std::string_view open = description.substr(0, description.rfind('}'));
  return std::string(open) + (open.size() > 1 ? "," : "") + std::string(fields) + "}";
}

void PendingWrite::Write() {
  static std::atomic<bool> has_warned{false};
  if (!warning.empty() && !has_warned.exchange(true)) os::Warn(warning);
  if (!sink && scripts.empty()) return;
  const auto write = [this](std::vector<Payload>& some) {
    if (!sink) return;
    for (Payload& payload : std::exchange(some, {})) sink->Write(std::move(payload));
  };
  write(payloads);
  write(*script_payloads);
  for (PendingScript& pending : scripts) {
    for (const ScriptRecord& record : pending.TakeRecords()) {
      script_payloads->emplace_back().Add(record.type, record.BodyFor(pending.script), record.text);
    }
    write(*script_payloads);
  }
  if (!end_time) return;
  Payload end;
  end.Add(RecordType::kEnd, RecordBody().Uint(*end_time / kMicrosecond));
  sink->Write(std::move(end));
}

Recording::Recording(const RecordingOptions& options, const Layout& layout, HeapReader& heap,
                     std::mutex& scavenge_lock, const LabelTable& labels, const Usage& usage)
    : rate_(options.rate),
      collect_within_(options.collect_within),
      description_(
          WithFields(options.description, options.holds_samples ? R"("turns":false)" : R"("turns":true)")),
      labels_(labels),
      rotation_(options.rotation),
      wall_clock_offset_(os::WallClockOffset()),
      start_time_(os::Now()),
      usage_at_start_(usage),
      sink_(std::make_shared<ChunkSink>(options.fd, options.path)),
      resolver_(layout, heap, scavenge_lock, stream_, options.keep_sources),
      random_(os::RandomSeed()) {
  if (options.can_follow_pool && !options.holds_samples) pool_.emplace(rate_, stream_, resolver_, labels);
  BeginStream();
  if (rotation_) resolver_.scripts().RememberDefinitions();
  if (options.holds_samples) stream_.HoldSamples();
  if (options.memory_gap == 0 || options.holds_samples) return;
  memory_.emplace(options.memory_gap, stream_, resolver_, labels,
                  TypeNamer(layout.v8, heap, scavenge_lock, resolver_.functions()));
}

void Recording::BeginStream() {
  const Nanos unix_time = start_time_ + wall_clock_offset_;
  std::string fields = R"("startedAt":)" + std::to_string(unix_time / kMicrosecond) + "e-3";
  if (pool_) fields += R"(,"followsPool":true)";
  if (rotation_) {
    sink_ = rotation_->BeginPart(start_time_, unix_time);
    resolver_.BeginPart(rotation_->disk_cap());
    fields += "," + rotation_->Fields();
  }
  stream_.Add(RecordType::kStream, RecordBody().Utf8(WithFields(description_, fields)));
  // A stream that is read or cut off before its first usage record must tell of a coarse clock too.
  if (usage_at_start_.cpu_clock_step > 0) AddTiming(usage_at_start_);
}

void Recording::ReleaseTimer() {
  has_released_timer_ = true;
  if (rotation_) rotation_->SkipSlowPruning();
}

PendingWrite Recording::Rotate(Nanos complete_until, const Usage& usage) {
  const Nanos length = (std::max(complete_until, end_of_last_sample_) - start_time_ + kMicrosecond - 1) /
                       kMicrosecond * kMicrosecond;
  RecordImports(ImportRecorder::When::kNow);
  AddUsage(usage);
  PendingWrite rest = TakePendingWrite();
  rest.end_time = length;

  start_time_ += length;
  // Keep the old offset unless the wall clock was set, so that each part starts exactly where the last ended.
  const Nanos offset = os::WallClockOffset();
  if (std::abs(offset - wall_clock_offset_) > kMillisecond) wall_clock_offset_ = offset;
  usage_at_start_ = usage;
  longest_pause_ = 0;
  noticed_failures_ = 0;
  const StreamBuilder ended = std::exchange(stream_, {});
  full_collection_ = {0, SampleKind::kDropped};
  BeginStream();
  StackCopier copier(ended, stream_, resolver_.scripts());
  if (memory_) memory_->CarryOver(copier, start_time_);
  if (pool_) pool_->CarryOver(copier);
  resolver_.scripts().ForgetStreamBefore();
  // It tells which of the carried allocations are known to have survived.
  if (memory_ && last_collection_) Add(*last_collection_);
  carried_stacks_ = stream_.stack_count();
  return rest;
}

// The chance that this recording keeps each instant of a sample. Keeping the instants of a Poisson process by
// chance gives a slower Poisson process, so recordings with different rates can share a timer.
//
// Another thread may start a recording during a long wait. The chance then also leaves out the part of the
// wait before the start.
double Recording::ChanceToKeep(const RawSample& sample) const {
  const double by_rate = rate_ < sample.rate ? rate_ / sample.rate : 1;
  const Nanos early = start_time_ - sample.time;
  if (early <= 0) return by_rate;
  return early >= sample.span ? 0
                              : by_rate * (1 - static_cast<double>(early) / static_cast<double>(sample.span));
}

uint64_t Recording::KeepByChance(uint64_t instants, double chance) {
  if (instants == 0 || chance >= 1) return instants;
  return std::binomial_distribution<uint64_t>(instants, chance)(random_);
}

void Recording::Add(const RawSample& sample, const RawStack& stack, const Absence& absence) {
  if (sample.has_stack) resolver_.KeepFrames(sample.shared_frames);
  if (RecentSamples* held = stream_.held(); held != nullptr && held->Compact(&full_collection_.stack)) {
    resolver_.KeepFrames(0);
  }
  if (sample.await_number != 0) {
    return stream_.AddAwait(
        {sample.time - start_time_, sample.await_number, resolver_.ResolveCallersOnly(stack)});
  }
  if (sample.allocation.number != 0) {
    if (memory_) memory_->AddBirth(sample, stack, start_time_);
    return;
  }
  if (sample.pool_origin != 0) {
    if (pool_) pool_->AddOrigin(sample, stack);
    return;
  }
  const double chance = ChanceToKeep(sample);
  const Nanos time = std::max(sample.time, start_time_);
  const Nanos end = sample.time + sample.span;
  end_of_last_sample_ = std::max(end_of_last_sample_, end);
  const auto add = [&](uint64_t weight, ResolvedStack where, ThreadState state) {
    if (weight == 0) return;
    const bool has_stack = where.stack != 0;
    stream_.AddSample(
        {time - start_time_, end - time, where.kind, state, where.stack, weight,
         has_stack ? sample.context : 0, has_stack ? stream_.Define(sample.tags, labels_) : Tags(),
         std::exchange(last_loop_turn_, sample.loop_turn) != sample.loop_turn, where.tier, where.sign});
  };

  std::optional<ResolvedStack> resolved;
  const auto add_busy = [&](uint64_t instants, ThreadState state) {
    const uint64_t weight = KeepByChance(instants, chance);
    if (weight == 0) return;
    if (!resolved) {
      resolved = sample.activity == Activity::kMajorGc
                     ? full_collection_
                     : resolver_.Resolve(stack, sample.activity, sample.time);
    }
    add(weight, *resolved, state);
  };
  const Instants& instants = sample.instants;
  add_busy(instants.user, ThreadState::kUser);
  add_busy(instants.kernel, ThreadState::kKernel);
  add_busy(instants.blocked, ThreadState::kBlocked);
  add_busy(instants.waiting_for_cpu, ThreadState::kWaitingForCpu);
  add_busy(instants.in_call, ThreadState::kUnknown);
  add(KeepByChance(instants.idle, chance), {0, SampleKind::kIdle}, ThreadState::kBlocked);
  add(KeepByChance(instants.own, chance), {0, SampleKind::kOwn}, ThreadState::kUser);
  add(KeepByChance(instants.missed, chance), {0, SampleKind::kMissed}, ThreadState::kUser);
  add(KeepByChance(instants.dropped, chance), {0, SampleKind::kDropped}, ThreadState::kUnknown);
  if (const uint64_t weight = KeepByChance(absence.instants, chance); weight > 0) {
    stream_.AddSample({std::max(absence.time, time) - start_time_, absence.span, SampleKind::kAbsent,
                       ThreadState::kUnknown, 0, weight, 0});
  }
}

void Recording::Add(const ObjectEvent& event) {
  if (memory_) memory_->Add(event, start_time_);
}

void Recording::Add(const PoolLog::Entries& entries) {
  if (pool_) pool_->Add(entries, start_time_);
}

void Recording::Add(const FullCollection& collection) {
  // A conditional capture may wait for days, and its file must not grow meanwhile.
  if (stream_.held() != nullptr) return;
  last_collection_ = collection;
  RecordBody body;
  body.Int((collection.began - start_time_) / kMicrosecond)
      .Int((collection.ended - start_time_) / kMicrosecond);
  body.Uint(collection.heap_bytes).Uint(collection.external_bytes).Uint(collection.resident_bytes);
  stream_.Add(RecordType::kCollection, body);
}

void Recording::BeforeFullCollection(const RawStack* stack) {
  full_collection_ = stack == nullptr ? ResolvedStack{0, SampleKind::kDropped}
                                      : resolver_.Resolve(*stack, Activity::kMajorGc);
  resolver_.ForgetAddresses();
  if (memory_) memory_->ForgetAddresses();
}

void Recording::AddRecords(std::string_view records) {
  stream_.AddRecords(records);
  is_write_due_ = true;
}

void Recording::Release(Nanos from) {
  is_write_due_ = true;
  if (stream_.Release(from)) return;
  AddNotice(
      "A captured call outlasted the buffer, so its earliest samples are lost. A lower rate would keep "
      "more.");
}

void Recording::AddNotice(std::string_view text) {
  stream_.Add(RecordType::kNotice, RecordBody().Uint((os::Now() - start_time_) / kMicrosecond).Utf8(text));
}

void Recording::GiveUpAllocations(const std::string& reason) {
  AddNotice("Allocations are not sampled: " + reason + ".");
  memory_.reset();
}

void Recording::AddUsage(const Usage& usage) {
  if (!should_write()) return;
  const Usage& start = usage_at_start_;
  const Nanos thread = usage.cpu.thread - start.cpu.thread;
  const auto ticks = static_cast<double>(usage.cpu.thread_all_ticks - start.cpu.thread_all_ticks);
  const auto user_ticks = static_cast<double>(usage.cpu.thread_user_ticks - start.cpu.thread_user_ticks);
  const double system_share = ticks > 0 ? std::clamp(1 - user_ticks / ticks, 0.0, 1.0) : 0;

  RecordBody body;
  for (const Nanos total : {os::Now() - start_time_, usage.cpu.process - start.cpu.process, thread,
                            static_cast<Nanos>(system_share * static_cast<double>(thread)),
                            usage.collector_cpu - start.collector_cpu,
                            usage.handler_time - start.handler_time, usage.other_time - start.other_time}) {
    body.Uint(std::max<Nanos>(total, 0) / kMicrosecond);
  }
  stream_.Add(RecordType::kUsage,
              body.Uint(usage.signals - start.signals).Uint(longest_pause_ / kMicrosecond));
  if (pool_) {
    stream_.Add(RecordType::kPoolTime,
                RecordBody().Uint(std::max<Nanos>(usage.pool_cpu - start.pool_cpu, 0) / kMicrosecond));
  }
  AddCollectionUsage(usage);
  AddTiming(usage);
}

void Recording::AddTiming(const Usage& usage) {
  RecordBody body;
  body.Uint(usage.cpu_clock_step / kMicrosecond);
  for (size_t bin = 0; bin < usage.signal_delays.size(); bin++)
    body.Uint(usage.signal_delays[bin] - usage_at_start_.signal_delays[bin]);
  stream_.Add(RecordType::kTiming, body);
}

void Recording::AddCollectionUsage(const Usage& usage) {
  const Usage& start = usage_at_start_;
  RecordBody survivors;
  survivors.Uint(usage.survivors.scavenges - start.survivors.scavenges)
      .Uint(usage.survivors.kept_young_bytes - start.survivors.kept_young_bytes)
      .Uint(usage.survivors.promoted_bytes - start.survivors.promoted_bytes);
  stream_.Add(RecordType::kSurvivors, survivors);

  if (!usage.helpers || !start.helpers) return;
  const helper_time::Split split = helper_time::Between(*start.helpers, *usage.helpers);
  RecordBody helpers;
  helpers.Uint(split.all / kMicrosecond).Uint(split.own / kMicrosecond);
  if (split.is_named) {
    for (const Nanos part : {split.young_collections, split.full_collections, split.compiling})
      helpers.Uint(part / kMicrosecond);
  }
  stream_.Add(RecordType::kHelpers, helpers);
}

PendingWrite Recording::TakePendingWrite() {
  if (!should_write()) return {nullptr, {}, resolver_.scripts().TakePending(), script_payloads_, {}};
  is_write_due_ = false;
  const std::vector<std::string>& failures = resolver_.proof().failures();
  while (noticed_failures_ < failures.size()) AddNotice(failures[noticed_failures_++]);
  PendingWrite pending{sink_, stream_.TakePayloads(), resolver_.scripts().TakePending(), script_payloads_,
                       end_time_};
  if (!failures.empty()) pending.warning = failures.front();
  // Carried stacks do not count. The next part would have them too, and so would end at once.
  if (rotation_) rotation_->NoteGrowth(os::Now(), stream_.size(), stream_.stack_count() - carried_stacks_);
  return pending;
}

}  // namespace profiler
