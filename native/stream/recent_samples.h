#ifndef PROFILER_STREAM_RECENT_SAMPLES_H_
#define PROFILER_STREAM_RECENT_SAMPLES_H_

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "base/tags.h"
#include "platform/os.h"
#include "stream/stack_table.h"

namespace profiler {

struct SampleRecord {
  // The time since the stream began.
  Nanos time;
  Nanos span;
  SampleKind kind;
  ThreadState state;
  Id stack;
  uint64_t weight;
  uint32_t context;
  // With the stream's ids, as `StreamBuilder::Define` gives them.
  Tags tags = {};
  // Whether the event loop has polled since the sample before.
  bool is_new_turn = false;
  Tier tier = Tier::kUnknown;
  Sign sign = Sign::kNone;
};

// The `await` at which a tracked call resumed, with its awaiting callers as the stack.
struct AwaitRecord {
  Nanos time;
  uint64_t number;
  Id stack;
};

// Holds the latest samples of a conditional capture in bounded memory, until a call meets the condition.
// Their stacks have their own ids, apart from the stream's.
class RecentSamples {
 public:
  static constexpr size_t kMaxSamples = size_t{1} << 17;
  static constexpr size_t kMaxStacks = size_t{1} << 19;

  // How many busy samples from before a captured call are written with it. They show a report the program's
  // usual paths.
  static constexpr size_t kLeadIn = 300;

  using Intern = std::function<Id(Id parent, Id frame)>;

  Id Stack(Id parent, Id frame) { return stacks_.Intern(parent, frame); }
  size_t stack_count() const { return stacks_.end() - 1; }

  void Add(const SampleRecord& sample) {
    samples_.push_back(sample);
    Trim(samples_, kMaxSamples);
  }
  void Add(const AwaitRecord& await) {
    awaits_.push_back(await);
    Trim(awaits_, kMaxSamples);
  }

  // Forgets unused stacks, once the table has grown large. Returns whether it did. If so, every stack id that
  // the caller holds is invalid, except `*in_use`, which is updated.
  bool Compact(Id* in_use) {
    if (stacks_.end() < compact_at_) return false;
    for (Renumber(in_use); stacks_.end() > kMaxStacks / 2 && !(samples_.empty() && awaits_.empty());
         Renumber(in_use)) {
      Trim(samples_, samples_.size() / 2);
      Trim(awaits_, awaits_.size() / 2);
    }
    compact_at_ = std::max(kFirstCompaction, 2 * stacks_.end());
    return true;
  }

  // Passes to `receive` every record since `from`, and the lead-in before it. `intern` gives their stacks new
  // ids. Returns false if some records since `from` had already been dropped.
  template <typename Receiver>
  bool Release(Nanos from, const Intern& intern, Receiver receive) {
    std::vector<Id> new_ids(stacks_.end());
    const auto release = [&](auto& records, size_t lead_in) {
      auto first = records.end();
      while (first != records.begin() && EndOf(*std::prev(first)) >= from) --first;
      for (; first != records.begin() && lead_in > 0; --first)
        lead_in -= std::prev(first)->stack != 0 ? 1 : 0;
      for (auto record = first; record != records.end(); ++record) {
        record->stack = Copy(record->stack, intern, &new_ids);
        receive(*record);
      }
      records.erase(first, records.end());
    };
    release(samples_, kLeadIn);
    release(awaits_, 0);
    return !has_lost_ || lost_until_ < from;
  }

 private:
  static constexpr size_t kFirstCompaction = size_t{1} << 16;

  static Nanos EndOf(const SampleRecord& sample) { return sample.time + sample.span; }
  static Nanos EndOf(const AwaitRecord& await) { return await.time; }

  template <typename Record>
  void Trim(std::deque<Record>& records, size_t size) {
    for (; records.size() > size; records.pop_front()) {
      has_lost_ = true;
      lost_until_ = std::max(lost_until_, records.front().time);
    }
  }

  Id Copy(Id stack, const Intern& intern, std::vector<Id>* new_ids) {
    for (; stack != 0 && (*new_ids)[stack] == 0; stack = stacks_[stack].parent) path_.push_back(stack);
    Id copy = (*new_ids)[stack];
    for (; !path_.empty(); path_.pop_back()) {
      copy = (*new_ids)[path_.back()] = intern(copy, stacks_[path_.back()].frame);
    }
    return copy;
  }

  void Renumber(Id* in_use) {
    StackTable kept;
    std::vector<Id> new_ids(stacks_.end());
    const Intern intern = [&](Id parent, Id frame) { return kept.Intern(parent, frame); };
    *in_use = Copy(*in_use, intern, &new_ids);
    for (SampleRecord& sample : samples_) sample.stack = Copy(sample.stack, intern, &new_ids);
    for (AwaitRecord& await : awaits_) await.stack = Copy(await.stack, intern, &new_ids);
    stacks_ = std::move(kept);
  }

  StackTable stacks_;
  size_t compact_at_ = kFirstCompaction;
  std::deque<SampleRecord> samples_;
  std::deque<AwaitRecord> awaits_;
  bool has_lost_ = false;
  Nanos lost_until_ = 0;
  std::vector<Id> path_;
};

}  // namespace profiler

#endif  // PROFILER_STREAM_RECENT_SAMPLES_H_
