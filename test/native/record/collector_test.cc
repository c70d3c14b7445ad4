// Runs the collector's thread against a thread that acts as the sampled one.
#include "record/collector.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <thread>

#include "capture/stack_walker.h"
#include "record/remote_sampler.h"
#include "support/check.h"
#include "support/fake_isolate.h"
#include "support/stream_reader.h"
#include "support/temp_folder.h"

namespace profiler::test {
namespace {

constexpr double kRate = 1000;

RecordingOptions InMemory() { return {kRate, true, "{}", -1, ""}; }

RecordingOptions WithGap(uint64_t gap) {
  RecordingOptions options = InMemory();
  options.memory_gap = gap;
  return options;
}

// The weight of its samples by the last frame of their stacks.
std::string Tally(const std::vector<StreamReader>& readers) {
  std::map<std::string, uint64_t> by_leaf;
  for (const StreamReader& reader : readers) {
    std::map<Id, uint64_t> by_stack;
    for (const SampleRecord& sample : reader.samples()) by_stack[sample.stack] += sample.weight;
    for (const auto& [id, weight] : by_stack) {
      const std::string stack = reader.Describe(id);
      by_leaf[stack.substr(stack.rfind(' ') + 1)] += weight;
    }
  }
  std::string text;
  for (const auto& [leaf, weight] : by_leaf) text += std::to_string(weight) + " " + leaf + ", ";
  const auto has_ended = [](const StreamReader& reader) { return reader.has_ended(); };
  return text + (std::all_of(readers.begin(), readers.end(), has_ended) ? "ended" : "open");
}

std::string Tally(ChunkSink& sink) {
  std::vector<StreamReader> readers(1);
  readers[0].ReadKept(sink);
  return Tally(readers);
}

class SampledThread {
 public:
  SampledThread() { EXPECT_EQ(collector_->StartThread(), ""); }
  ~SampledThread() { collector_->StopThread(); }
  SampledThread(const SampledThread&) = delete;
  SampledThread& operator=(const SampledThread&) = delete;

  Collector& collector() { return *collector_; }
  std::shared_ptr<RemoteSampler> MakeRemote() { return MakeRemoteSampler(collector_); }

  void Run(int samples) {
    for (int i = 0; i < samples; i++) Capture(Sample(Activity::kRunning));
  }

  // Takes a sample of this size at this gap, and returns its number.
  uint64_t Allocate(uint64_t size, uint64_t gap) {
    RawSample sample = Sample(Activity::kRunning);
    sample.instants = {};
    sample.allocation = {++last_number_, size, gap};
    Capture(sample);
    return last_number_;
  }

  void Free(uint64_t number) { collector_->memory_log()->AddDeath(number, os::Now()); }

  void Collect(Activity activity) {
    Capture({});
    std::unique_lock scavenge(collector_->scavenge_lock(), std::defer_lock);
    if (activity == Activity::kMinorGc) {
      scavenge.lock();
    } else {
      collector_->BeforeFullCollection(true);
      walker_.ForgetAddresses();
    }
    // A rotation between these two samples would separate the second from its stack.
    for (int i = 0; i < 2; i++) {
      EXPECT(collector_->ring().TryPush(Sample(activity)));
      collector_->NoteTick(os::Now());
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    collector_->AfterFullCollection({os::Now(), os::Now(), 0, 0, 0});
  }

 private:
  RawSample Sample(Activity activity) const {
    // A part ends on the first whole microsecond after a tick. These samples have no span, so one that came
    // sooner than that after the last tick could fall before the next part.
    for (const Nanos until = os::Now() + kMicrosecond; os::Now() < until;) {
    }
    RawSample sample;
    sample.time = os::Now();
    sample.rate = kRate;
    sample.instants.user = 1;
    sample.activity = activity;
    sample.tags.labels = label_;
    return sample;
  }

  void Capture(const RawSample& sample) {
    EXPECT(walker_.Capture(isolate_.registers(), sample, collector_->ring()));
    collector_->NoteTick(os::Now());
    collector_->WakeIfFilling();
  }

  FakeIsolate isolate_{2, Leaf::kOptimized};
  std::shared_ptr<LabelTable> labels_ = std::make_shared<LabelTable>();
  const uint32_t label_ = labels_->Define("set");
  std::shared_ptr<Collector> collector_ = std::make_shared<Collector>(isolate_.layout(), labels_);
  StackWalker walker_{isolate_.layout()};
  uint64_t last_number_ = 0;
};

TEST(EachRecordingGetsEverySampleOfItsTime) {
  SampledThread thread;
  Collector& collector = thread.collector();
  const int whole = collector.Add(InMemory());
  for (int round = 0; round < 8; round++) {
    const int part = collector.Add(InMemory());
    thread.Run(1000);  // Enough to wake the collector.
    thread.Collect(Activity::kMinorGc);
    thread.Collect(Activity::kMajorGc);
    thread.Run(200);
    EXPECT_EQ(Tally(*collector.Finish(part)), "2 [gc:mark-compact], 2 [gc:scavenge], 1200 hot@201, ended");
    EXPECT(collector.Finish(part) == nullptr);
    thread.Run(50);
  }
  EXPECT_EQ(Tally(*collector.Flush(whole)), "16 [gc:mark-compact], 16 [gc:scavenge], 10000 hot@201, open");
  collector.Finish(whole);
  EXPECT_EQ(collector.AnyRecording(), 0);
}

TEST(RotationLosesNoSampleAndEachPartStandsAlone) {
  const TempFolder folder;
  SampledThread thread;
  RecordingOptions options = InMemory();
  options.rotation = {folder.path(), 3 * kMillisecond, uint64_t{1} << 30};
  const int id = thread.collector().Add(options);
  uint64_t rounds = 0;
  for (; folder.Names().size() < 20; rounds++) {
    thread.Run(10);
    thread.Collect(Activity::kMinorGc);
    thread.Collect(Activity::kMajorGc);
  }
  thread.collector().Finish(id);

  std::vector<StreamReader> parts;
  for (const std::string& name : folder.Names()) {
    StreamReader& part = parts.emplace_back();
    part.ReadChunks(std::string_view(folder.Read(name)).substr(12));
    if (part.samples().empty()) continue;
    EXPECT(part.labels() == std::vector<std::string>{"set"} && part.source_count() > 0);
  }
  const std::string collections = std::to_string(2 * rounds);
  EXPECT_EQ(Tally(parts), collections + " [gc:mark-compact], " + collections + " [gc:scavenge], " +
                              std::to_string(10 * rounds) + " hot@201, ended");
}

// A count of 2000 trials is within 160 of its mean, which is seven deviations, in all but one of 10^11 runs.
TEST(ARecordingWithALargerGapKeepsItsShareOfAllocations) {
  SampledThread thread;
  Collector& collector = thread.collector();
  const std::array ids = {collector.Add(WithGap(8000)), collector.Add(WithGap(4000)),
                          collector.Add(InMemory())};
  EXPECT_EQ(collector.wanted_gap(), 4000);
  for (int i = 0; i < 2000; i++) thread.Free(thread.Allocate(16, 4000));
  // These are sampled at every gap.
  for (int i = 0; i < 100; i++) thread.Allocate(1000000, 4000);

  std::array<StreamReader, 3> readers;
  for (const size_t i : {1, 2}) readers[i].ReadKept(*collector.Finish(ids[i]));
  EXPECT_EQ(collector.wanted_gap(), 8000);
  readers[0].ReadKept(*collector.Finish(ids[0]));
  EXPECT_EQ(collector.wanted_gap(), 0);
  const auto& [coarse, fine, plain] = readers;
  EXPECT(coarse.births().size() > 1100 - 160 && coarse.births().size() < 1100 + 160);
  EXPECT_EQ(coarse.births().size() - coarse.deaths().size(), 100);
  EXPECT(fine.births().size() == 2100 && fine.deaths().size() == 2000);
  EXPECT(plain.births().empty() && plain.deaths().empty());
}

TEST(EachPartListsTheAllocationsThatAreStillAlive) {
  const TempFolder folder;
  SampledThread thread;
  RecordingOptions options = WithGap(4000);
  options.rotation = {folder.path(), 3 * kMillisecond, uint64_t{1} << 30};
  const int id = thread.collector().Add(options);
  const uint64_t kept = thread.Allocate(64, 4000);
  const uint64_t freed = thread.Allocate(32, 4000);
  const auto rotate_a_few_times = [&] {
    for (const size_t enough = folder.Names().size() + 4; folder.Names().size() < enough;)
      thread.Collect(Activity::kMajorGc);
  };
  rotate_a_few_times();
  thread.Free(freed);
  rotate_a_few_times();
  thread.collector().Finish(id);

  std::set<uint64_t> living;
  std::set<std::string> stacks;
  for (const std::string& name : folder.Names()) {
    StreamReader part;
    part.ReadChunks(std::string_view(folder.Read(name)).substr(12));
    std::set<uint64_t> carried;
    for (const AllocationRecord& birth : part.births()) {
      if (birth.is_carried) carried.insert(birth.number);
      EXPECT(birth.size == (birth.number == kept ? 64 : 32) && part.labels().at(birth.labels - 1) == "set");
      stacks.insert(part.Describe(birth.stack));
    }
    EXPECT(carried == living);
    for (const AllocationRecord& birth : part.births()) living.insert(birth.number);
    for (const uint64_t number : part.deaths()) living.erase(number);
  }
  EXPECT(living == std::set{kept});
  EXPECT(stacks.size() == 1 && stacks.begin()->find("await:") != std::string::npos);
}

TEST(AFullCollectionIsAskedForOnlyWhileAllocationsAreSampled) {
  SampledThread thread;
  Collector& collector = thread.collector();
  RecordingOptions options = WithGap(4000);
  options.collect_within = kMillisecond;
  const int id = collector.Add(options);
  while (!collector.TakeCollectionRequest()) std::this_thread::sleep_for(std::chrono::milliseconds(1));

  collector.GiveUpAllocations("it is a test");
  EXPECT_EQ(collector.wanted_gap(), 0);
  collector.TakeCollectionRequest();
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  collector.Finish(id);
  EXPECT(!collector.TakeCollectionRequest());
}

TEST(AnotherThreadStartsAndFinishesRecordings) {
  std::optional<SampledThread> thread(std::in_place);
  Collector& collector = thread->collector();
  const std::shared_ptr<RemoteSampler> remote = thread->MakeRemote();
  const int whole = collector.Add(InMemory());
  std::atomic<bool> is_done{false};
  std::thread other([&] {
    for (int round = 0; round < 10; round++) {
      RecordingOptions options = InMemory();
      options.rate = 2 * kRate;
      const int id = remote->Start(options);
      EXPECT(collector.wanted_rate() == 2 * kRate);
      StreamReader reader;
      std::string bytes = remote->TakeChunks(id);
      reader.ReadChunks(bytes += remote->Finish(id));
      EXPECT(reader.has_ended() && collector.wanted_rate() == kRate);
    }
    is_done = true;
  });
  int rounds = 0;
  for (; !is_done || rounds == 0; rounds++) thread->Collect(Activity::kMajorGc);
  other.join();
  EXPECT_EQ(Tally(*collector.Finish(whole)), std::to_string(2 * rounds) + " [gc:mark-compact], ended");

  collector.Close();
  thread.reset();
  EXPECT_EQ(remote->Start(InMemory()), 0);
}

TEST(StartingAndStoppingLeavesNoDescriptor) {
  const auto count_after = [](int rounds) {
    for (int i = 0; i < rounds; i++) {
      SampledThread thread;
      const int id = thread.collector().Add(InMemory());
      thread.Run(1);
      EXPECT_EQ(Tally(*thread.collector().Finish(id)), "1 hot@201, ended");
    }
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = count_after(1);
  EXPECT_EQ(count_after(20), before);
}

}  // namespace
}  // namespace profiler::test
