#include "base/word_map.h"

#include <map>

#include "capture/schedule.h"
#include "support/check.h"

namespace profiler::test {
namespace {

TEST(AWordMapAgreesWithAStandardMap) {
  Random random(1);
  WordMap<uint64_t> map;
  // Large rounds make it grow, and small ones after them make it shrink.
  for (const uint64_t keys : {5000, 3, 70, 20000, 1, 900}) {
    std::map<uint64_t, uint64_t> expected;
    for (uint64_t step = 0; step < 2 * keys; step++) {
      // Like addresses, the keys differ only in their middle bits.
      const uint64_t key = (1 + random() % keys) << 12;
      const uint64_t* found = map.Find(key);
      EXPECT_EQ(found != nullptr, expected.count(key) == 1);
      if (found != nullptr) EXPECT_EQ(*found, expected[key]);
      expected[key] = map.Set(key, random());
    }
    EXPECT_EQ(map.size(), expected.size());
    map.Clear();
  }
}

TEST(AWordMapKeepsNothingUnderZero) {
  WordMap<int> map;
  EXPECT_EQ(map.Set(0, 7), 7);
  EXPECT(map.Find(0) == nullptr);
  EXPECT_EQ(map.size(), 0);
}

}  // namespace
}  // namespace profiler::test
