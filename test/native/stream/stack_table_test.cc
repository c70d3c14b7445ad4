#include "stream/stack_table.h"

#include <map>

#include "capture/schedule.h"
#include "support/check.h"

namespace profiler::test {
namespace {

TEST(EachDistinctStackHasOneId) {
  Random random(1);
  StackTable table;
  std::map<std::pair<Id, Id>, Id> expected;
  for (int sample = 0; sample < 5000; sample++) {
    Id stack = 0;
    for (uint64_t depth = random() % 12; depth > 0; depth--) {
      const auto frame = static_cast<Id>(1 + random() % 4);
      const Id id = expected.try_emplace({stack, frame}, expected.size() + 1).first->second;
      EXPECT_EQ(table.Intern(stack, frame), id);
      EXPECT(table[id].parent == stack && table[id].frame == frame);
      stack = id;
    }
  }
}

TEST(AFullStackTableFindsOldStacksAndRefusesNewOnes) {
  StackTable table;
  const Id first = table.Intern(0, 1);
  const Id second = table.Intern(0, 2);
  const size_t limit = table.end();
  EXPECT_EQ(table.Intern(0, 1, limit), first);
  EXPECT_EQ(table.Intern(0, 2, limit), second);
  EXPECT_EQ(table.Intern(first, 1, limit), 0);
  EXPECT_EQ(table.Intern(second, 1, limit), 0);
  EXPECT_EQ(table.end(), limit);
}

}  // namespace
}  // namespace profiler::test
