// Runs the three sorts of thread that share origins: the sampled one, those of the pool, and a collector.
#include <map>
#include <thread>

#include "record/pool_flood.h"
#include "record/pool_origins.h"
#include "record/pool_threads.h"
#include "support/check.h"

namespace profiler::test {
namespace {

// Its stacks are just numbers, which it also gives as their labels.
class NumberedStacks final : public OriginStacks {
 public:
  uint32_t stack = 1;
  bool has_room = true;
  int captures = 0;

  Identity Identify() override { return {uint64_t{stack} << 32, stack}; }
  bool Capture(PoolOrigin& /*origin*/) override {
    captures += has_room ? 1 : 0;
    return has_room;
  }
  void Finish() override {}
  void ResolveSoon() override {}
};

TEST(OnlyAFloodIsThinnedAndItsWeightsAddUpToItsJobs) {
  PoolFlood flood(7);
  Nanos now = kSecond;
  const auto weight_of = [&](int jobs, Nanos gap) {
    int64_t weight = 0;
    for (int job = 0; job < jobs; job++, now += gap) {
      weight += flood.Draw(now);
      flood.CountSmallJob(now);
    }
    return weight;
  };
  EXPECT_EQ(weight_of(5001, kMillisecond), 5001);
  EXPECT_EQ(weight_of(999, 0), 999);
  // The seed is fixed. One standard deviation is 5,600.
  const int64_t estimate = weight_of(1000001, 50 * kMicrosecond);
  EXPECT(estimate != 1000001 && estimate > 970000 && estimate < 1030000);
  now += 60 * kMillisecond;
  EXPECT_EQ(weight_of(101, kMillisecond), 101);
}

TEST(AStackIsCapturedOnceForEachGeneration) {
  PoolLog log;
  NumberedStacks stacks;
  PoolOrigins origins(log, stacks);
  PoolOrigin& first = origins.BeginJob(origins.FindCaller(), nullptr);
  EXPECT(&origins.BeginJob(origins.FindCaller(), nullptr) == &first && stacks.captures == 1);
  log.BeginGeneration();
  EXPECT(&origins.BeginJob(origins.FindCaller(), nullptr) != &first && stacks.captures == 2);

  // The first origin is retired, and lasts until both of its jobs have ended.
  first.EndJob({1});
  EXPECT(log.Take(true).finished.empty());
  first.EndJob({1});
  EXPECT_EQ(log.Take(true).finished.size(), 1);
}

TEST(AJobContinuesAnEarlierOneOnlyOnceItsStackIsKnownTo) {
  PoolLog log;
  NumberedStacks stacks;
  PoolOrigins origins(log, stacks);
  PoolOrigin& earlier = origins.BeginJob(origins.FindCaller(), nullptr);
  stacks.stack = 2;
  PoolOrigin& own = origins.BeginJob(origins.FindCaller(), nullptr);
  const PoolOrigin& undecided = origins.BeginJob(origins.FindCaller(), &earlier);
  EXPECT(undecided.stack == &own && undecided.earlier == &earlier);
  own.role = PoolOrigin::Role::kContinues;
  EXPECT(&origins.BeginJob(origins.FindCaller(), &earlier) == &earlier &&
         &origins.BeginJob(origins.FindCaller(), nullptr) == &own);
  own.role = PoolOrigin::Role::kBegins;
  EXPECT(&origins.BeginJob(origins.FindCaller(), &earlier) == &own);
}

TEST(AStackThatFindsNoRoomIsCapturedTheNextTime) {
  PoolLog log;
  NumberedStacks stacks;
  PoolOrigins origins(log, stacks);
  stacks.has_room = false;
  const PoolOrigin& without_stack = origins.BeginJob(origins.FindCaller(), nullptr);
  stacks.has_room = true;
  EXPECT(&origins.BeginJob(origins.FindCaller(), nullptr) != &without_stack && stacks.captures == 1);
}

TEST(OriginsAreRetiredHoweverManyLabelsTheirJobsHave) {
  constexpr uint32_t kLabels = 20000;
  PoolLog log;
  NumberedStacks stacks;
  PoolOrigins origins(log, stacks);
  for (uint32_t labels = 0; labels < kLabels; labels++) origins.BeginJobWithoutStack(labels).EndJob({1});
  EXPECT(log.Take(true).finished.size() > kLabels / 2);
}

TEST(NoJobAndNoneOfItsTimeIsLostWhileACollectorVisits) {
  constexpr int kRounds = 40;
  constexpr uint32_t kJobsInARound = 3;
  PoolLog log;
  log.set_rate(10000);
  NumberedStacks stacks;
  PoolOrigins origins(log, stacks);

  std::map<uint32_t, PoolTotals> logged;
  const auto collect = [&] {
    PoolThread::VisitAll(log);
    const PoolLog::Entries entries = log.Take(true);
    for (const PoolEvent& event : entries.events) {
      logged[event.origin->tags.labels].jobs += event.totals.jobs;
      logged[event.origin->tags.labels].running += event.totals.running;
    }
  };
  std::atomic<bool> is_done{false};
  std::thread collector([&] {
    for (; !is_done; std::this_thread::sleep_for(std::chrono::microseconds(50))) {
      collect();
      log.BeginGeneration();
    }
  });

  std::array<Nanos, kJobsInARound> clocked{};
  for (int round = 0; round < kRounds; round++) {
    std::array<PoolOrigin*, kJobsInARound> queued{};
    std::array<PoolTotals, kJobsInARound> rest{};
    std::vector<std::thread> pool;
    for (uint32_t job = 0; job < kJobsInARound; job++) {
      stacks.stack = job + 1;
      queued[job] = &origins.BeginJob(origins.FindCaller(), nullptr);
      pool.emplace_back([&, job] {
        PoolThread* thread = PoolThread::Register([] { return true; });
        const Nanos start = os::Now();
        thread->Begin(*queued[job], job, start, {});
        std::this_thread::sleep_for(std::chrono::microseconds(300));
        const Nanos end = os::Now();
        rest[job] = thread->End(end);
        clocked[job] += end - start;
      });
    }
    for (uint32_t job = 0; job < kJobsInARound; job++) {
      pool[job].join();
      queued[job]->EndJob({1, 0, rest[job].running, 0});
    }
  }
  is_done = true;
  collector.join();
  collect();
  for (uint32_t job = 0; job < kJobsInARound; job++) {
    EXPECT_EQ(logged[job + 1].jobs, kRounds);
    // A visit that comes between reading the clock and ending the job adds the time in between.
    EXPECT(logged[job + 1].running >= clocked[job]);
  }
}

}  // namespace
}  // namespace profiler::test
