#include "resolve/discarded_code.h"

#include <algorithm>
#include <utility>

namespace profiler {
namespace {

constexpr int kShortestStreak = 6;
constexpr Nanos kLongestPauseInStreak = 10 * kSecond;
constexpr size_t kMostCodesPerFunction = 256;
// A function has a few live codes: one for each optimizer, and one for each loop that was entered halfway.
constexpr size_t kMostLiveCodes = 8;

}  // namespace

bool IsDiscarded(HeapReader& heap, const V8Layout& v8, Address code) {
  const auto flags = heap.Field<uint8_t>(code, v8.code_flags + v8.code_discarded_bit / 8);
  return (flags & (1U << v8.code_discarded_bit % 8)) != 0;
}

void DiscardedCode::ForgetAddresses() {
  for (auto entry = histories_.begin(); entry != histories_.end();) {
    History& history = entry->second;
    history.codes.clear();
    history.discarded_count = 0;
    const bool is_in_streak = history.streak > 0 && last_time_ - history.last_discard < kLongestPauseInStreak;
    entry = is_in_streak ? std::next(entry) : histories_.erase(entry);
  }
}

// Unlike the function's address, this outlasts a full collection.
uint64_t DiscardedCode::KeyOf(Address function) {
  const FunctionInfo* info = functions_.Read(function);
  return info == nullptr ? 0 : uint64_t{info->script_id} << 32 | static_cast<uint32_t>(info->start);
}

void DiscardedCode::CountDiscards(History& history, Nanos time) {
  last_time_ = time;
  if (time - history.last_discard > kLongestPauseInStreak) history.streak = 0;
  for (size_t i = history.discarded_count; i < history.codes.size(); i++) {
    if (!IsDiscarded(heap_, v8_, history.codes[i])) continue;
    std::swap(history.codes[i], history.codes[history.discarded_count++]);
    history.streak++;
    history.last_discard = time;
  }
}

void DiscardedCode::NoteOptimized(const RunningCode& code, Nanos time) {
  History& history = histories_[KeyOf(code.function)];
  std::vector<Address>& codes = history.codes;
  if (std::find(codes.rbegin(), codes.rend(), code.object) != codes.rend()) return;
  CountDiscards(history, time);
  if (codes.size() - history.discarded_count >= kMostLiveCodes) return;
  if (codes.size() >= kMostCodesPerFunction) {
    codes.erase(codes.begin());
    history.discarded_count--;
  }
  codes.push_back(code.object);
}

bool DiscardedCode::IsDiscardedOften(Address function, Nanos time) {
  const auto entry = histories_.find(KeyOf(function));
  if (entry == histories_.end()) return false;
  CountDiscards(entry->second, time);
  return entry->second.streak >= kShortestStreak;
}

}  // namespace profiler
