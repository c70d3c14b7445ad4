#include "resolve/backtracking.h"

#include "support/check.h"

namespace profiler {
namespace {

RawLeaf MatchAt(int32_t position, std::initializer_list<int32_t> choices, uint64_t input = 1) {
  RawLeaf leaf;
  leaf.match = {input, 1000, false, position};
  for (const int32_t choice : choices) leaf.match.choices[leaf.match.choice_count++] = choice;
  return leaf;
}

// Reads the leaves that `make` gives for 0 to 19, a millisecond apart, and returns the last sign.
template <typename Make>
int LastSignOf(Make make) {
  BacktrackingDetector detector;
  Sign sign = Sign::kNone;
  for (int32_t i = 0; i < 20; i++) sign = detector.Read(make(i), i * kMillisecond);
  return static_cast<int>(sign);
}

TEST(AttemptsFromManyStartsOverOneStretchAreBacktracking) {
  EXPECT_EQ(LastSignOf([](int32_t i) { return MatchAt(-100, {i - 900}); }),
            static_cast<int>(Sign::kBacktracking));
}

TEST(AttemptsOnOtherInputsAreNotCompared) {
  EXPECT_EQ(LastSignOf([](int32_t i) { return MatchAt(-100, {i - 900}, i + 1); }),
            static_cast<int>(Sign::kNone));
}

TEST(AttemptsThatDoNotOverlapGoForward) {
  EXPECT_EQ(LastSignOf([](int32_t i) { return MatchAt(40 * i - 870, {40 * i - 900}); }),
            static_cast<int>(Sign::kMatchingForward));
}

TEST(ReadingTheTextTwiceIsNotBacktracking) {
  EXPECT_EQ(LastSignOf([](int32_t i) { return MatchAt(-100 - i, {i % 2 - 900}); }),
            static_cast<int>(Sign::kNone));
}

TEST(AFirstMatchBacktracksOnlyIfItIsSlowForItsInput) {
  const auto first_match_of = [](uint32_t length) {
    return [length](int32_t) {
      RawLeaf leaf;
      leaf.match = {1, length, true};
      return leaf;
    };
  };
  EXPECT_EQ(LastSignOf(first_match_of(30)), static_cast<int>(Sign::kBacktracking));
  EXPECT_EQ(LastSignOf(first_match_of(1000000)), static_cast<int>(Sign::kNone));
}

}  // namespace
}  // namespace profiler
