#include "record/helper_time.h"

#include "support/check.h"

namespace profiler::helper_time {
namespace {

TEST(AHelperTaskIsKnownByItsClass) {
  for (const auto& [method, work] : std::initializer_list<std::pair<const char*, Work>>{
           {"v8::internal::ScavengerCollector::JobTask::Run", Work::kYoungCollection},
           {"v8::internal::ConcurrentMarking::JobTaskMinor::Run", Work::kYoungCollection},
           {"v8::internal::ConcurrentMarking::JobTaskMajor::Run", Work::kFullCollection},
           {"v8::internal::Sweeper::MajorSweeperJob::Run", Work::kFullCollection},
           {"v8::internal::OptimizingCompileDispatcher::CompileTask::~CompileTask", Work::kCompiling},
           {"v8::internal::maglev::MaglevConcurrentDispatcher::JobTask::Run", Work::kCompiling},
           {"", Work::kOther}}) {
    EXPECT(WorkNamed(method) == work);
  }
}

TEST(HelperTasksAreTimedOnlyWhileThereIsAReader) {
  uint32_t first = 0;
  {
    const Reader reader;
    first = Session();
    const Reader another;
    EXPECT(first != 0);
    EXPECT_EQ(Session(), first);
  }
  EXPECT_EQ(Session(), uint32_t{0});
  const Reader later;
  EXPECT(Session() != first);
}

TEST(HelperTimeIsKeptForMoreClassesThanThereAreAccounts) {
  SetTimed(true);
  const Totals start = Read().value_or(Totals{});
  for (Address method = 1; method <= 2 * kAccounts; method++) Add(AccountFor(method), 1);
  {
    const OwnWork own_work;
    Add(AccountFor(1), 5);
  }
  const Split split = Between(start, Read().value_or(Totals{}));
  SetTimed(false);
  EXPECT_EQ(split.all, static_cast<Nanos>(2 * kAccounts));
  EXPECT_EQ(split.own, Nanos{5});
  EXPECT(!Read());
}

}  // namespace
}  // namespace profiler::helper_time
