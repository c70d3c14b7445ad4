#include "record/pool_origins.h"

#include <algorithm>
#include <utility>

namespace profiler {
namespace {

constexpr size_t kMostKnownOrigins = 8192;
// A new stack costs about as much as a sample. Past 2,000 a second, after a burst of 20,000, jobs get no
// stack.
constexpr Nanos kTimePerCapture = kMillisecond / 2;
constexpr Nanos kLongestCaptureDebt = 10 * kSecond;

}  // namespace

void PoolOrigins::Forget() {
  for (const auto& [hash, origin] : known_) origin->Retire();
  known_.clear();
}

bool PoolOrigins::MayCapture() {
  const Nanos now = os::Now();
  if (captures_paid_at_ - now > kLongestCaptureDebt) return false;
  captures_paid_at_ = std::max(captures_paid_at_, now) + kTimePerCapture;
  return true;
}

// Null if the stack is new and cannot be captured.
PoolOrigin* PoolOrigins::OriginOf(const OriginStacks::Identity& identity) {
  if (const uint64_t generation = log_.generation(); std::exchange(generation_, generation) != generation)
    Forget();
  const uint64_t key = identity.hash + identity.tags.labels;
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  if (!MayCapture()) return nullptr;
  if (known_.size() >= kMostKnownOrigins) Forget();
  auto origin = std::make_unique<PoolOrigin>(log_, Tags{identity.tags.labels});
  if (!stacks_.Capture(*origin)) return nullptr;
  return known_[key] = log_.Add(std::move(origin));
}

PoolOrigin& PoolOrigins::BeginOnlyJob(std::unique_ptr<PoolOrigin> origin) {
  origin->BeginJob();
  origin->Retire();
  return *log_.Add(std::move(origin));
}

PoolOrigin& PoolOrigins::BeginJobWithoutStack(uint32_t labels) {
  if (known_.size() >= kMostKnownOrigins) Forget();
  PoolOrigin*& origin = known_[labels];
  if (origin == nullptr) origin = log_.Add(std::make_unique<PoolOrigin>(log_, Tags{labels}));
  origin->BeginJob();
  return *origin;
}

PoolOrigins::Caller PoolOrigins::FindCaller() {
  const OriginStacks::Identity identity = stacks_.Identify();
  PoolOrigin* origin = identity.hash == 0 ? nullptr : OriginOf(identity);
  stacks_.Finish();
  return {identity, origin};
}

PoolOrigin& PoolOrigins::BeginJob(const Caller& caller, PoolOrigin* earlier, Sequence sequence) {
  auto [identity, origin] = caller;
  if (earlier != nullptr && sequence == Sequence::kFileAfterFile && !identity.has_javascript) {
    earlier->BeginJob();
    return *earlier;
  }
  if (origin == nullptr) return BeginJobWithoutStack(identity.tags.labels);

  PoolOrigin::Role role = earlier == nullptr ? PoolOrigin::Role::kBegins : origin->role.load();
  const bool needs_fs_module = earlier != nullptr && sequence == Sequence::kFileAfterWork;
  if (needs_fs_module && role == PoolOrigin::Role::kContinues) {
    if (earlier->role == PoolOrigin::Role::kUnknown) {
      role = PoolOrigin::Role::kUnknown;
    } else if (!earlier->is_in_fs_module) {
      role = PoolOrigin::Role::kBegins;
    }
  }
  const bool is_addon_job = sequence == Sequence::kAddonAfterWork;
  if (role == PoolOrigin::Role::kUnknown || (role == PoolOrigin::Role::kInPackage && is_addon_job)) {
    auto undecided = std::make_unique<PoolOrigin>(log_, identity.tags);
    undecided->stack = origin;
    undecided->earlier = earlier;
    undecided->is_addon_job = is_addon_job;
    undecided->needs_fs_module = needs_fs_module;
    return BeginOnlyJob(std::move(undecided));
  }
  if (role == PoolOrigin::Role::kContinues) {
    origin = earlier;
  } else if (identity.tags.span.is_active()) {
    // Every request has spans of its own, so a span must not make a known stack new.
    auto in_span = std::make_unique<PoolOrigin>(log_, identity.tags);
    in_span->stack = origin;
    return BeginOnlyJob(std::move(in_span));
  }
  origin->BeginJob();
  return *origin;
}

}  // namespace profiler
