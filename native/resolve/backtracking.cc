#include "resolve/backtracking.h"

#include <algorithm>
#include <set>
#include <utility>

#include "capture/match_reader.h"

namespace profiler {
namespace {

constexpr size_t kMostSearches = 256;
constexpr size_t kMomentsPerSearch = 8;
// Any pattern steps back by a few characters, and a lookahead or an alternative reads its text once more. So
// the stretch must have this many bytes, and must have been reached in this many other ways.
constexpr int32_t kShortestStretch = 6;
constexpr size_t kFewestOtherWays = 3;

// The earliest of `choices` up to `limit` that `others` lacks, or 0.
int32_t FirstChoiceNotIn(const std::vector<int32_t>& choices, const std::vector<int32_t>& others,
                         int32_t limit) {
  for (const int32_t choice : choices) {
    if (choice <= limit && !std::binary_search(others.begin(), others.end(), choice)) return choice;
  }
  return 0;
}

}  // namespace

// The interpreter's state cannot be read. But it runs each expression only once, so its samples are all of
// one match, and that can be timed.
Sign BacktrackingDetector::ReadFirstMatch(uint64_t search, uint32_t input_length, Nanos time) {
  // A thread that was kept from its CPU has few samples for its time.
  constexpr int kFewestSamples = 8;
  // This is some hundred times what the interpreter needs to pass over a character.
  constexpr Nanos kLongestPerCharacter = 10 * kMicrosecond;
  if (first_match_.search != search) first_match_ = {search, time};
  const bool is_slow = ++first_match_.samples >= kFewestSamples &&
                       time - first_match_.first_seen > kMillisecond + kLongestPerCharacter * input_length;
  return is_slow ? Sign::kBacktracking : Sign::kNone;
}

Sign BacktrackingDetector::Read(const RawLeaf& leaf, Nanos time) {
  const RawMatch& match = leaf.match;
  if (match.input == 0) return Sign::kNone;
  uint64_t search = match.input;
  for (const char16_t character : leaf.pattern) search = MixedIn(search, character);
  if (match.is_first_match) return ReadFirstMatch(search, match.input_length, time);

  Moment now{match.position,
             {match.choices.begin(),
              match.choices.begin() + std::min<size_t>(match.choice_count, match.choices.size())}};
  std::sort(now.choices.begin(), now.choices.end());
  if (moments_by_search_.size() >= kMostSearches) moments_by_search_.clear();
  std::deque<Moment>& earlier = moments_by_search_[search];
  std::set<std::pair<int32_t, int32_t>> other_ways;
  for (const Moment& then : earlier) {
    // A match that only goes forward adds choices, so one of two moments has none that the other lacks.
    const int32_t limit = std::min(now.position, then.position) - kShortestStretch;
    const int32_t only_now = FirstChoiceNotIn(now.choices, then.choices, limit);
    const int32_t only_then = FirstChoiceNotIn(then.choices, now.choices, limit);
    if (only_now != 0 && only_then != 0) other_ways.emplace(only_now, only_then);
  }
  const bool is_forward = other_ways.empty() && earlier.size() >= kFewestOtherWays;
  earlier.push_back(std::move(now));
  if (earlier.size() > kMomentsPerSearch) earlier.pop_front();
  if (other_ways.size() >= kFewestOtherWays) return Sign::kBacktracking;
  return is_forward ? Sign::kMatchingForward : Sign::kNone;
}

}  // namespace profiler
