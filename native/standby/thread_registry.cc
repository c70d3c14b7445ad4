#include "standby/thread_registry.h"

#include <algorithm>
#include <map>
#include <utility>

#include "record/remote_sampler.h"

namespace profiler::standby {
namespace {

template <typename Item>
void Remove(const Item& item, std::vector<Item>* items) {
  items->erase(std::remove(items->begin(), items->end(), item), items->end());
}

}  // namespace

void Capture::Add(std::string bytes) {
  if (bytes.empty()) return;
  const std::lock_guard guard(lock_);
  chunks_.push_back(std::move(bytes));
}

std::vector<std::string> Capture::Take() {
  const std::lock_guard guard(lock_);
  return std::exchange(chunks_, {});
}

// One thread in standby. Its chunks are added to a capture under its lock, which keeps the chunks of each
// stream in order.
class ThreadRegistry::Member {
 public:
  Member(std::shared_ptr<RemoteSampler> sampler, std::string description, bool may_keep_sources)
      : identity_(sampler.get()),
        description_(std::move(description)),
        may_keep_sources_(may_keep_sources),
        sampler_(std::move(sampler)) {}

  bool Is(const RemoteSampler* sampler) const { return sampler == identity_; }

  void Start(const std::shared_ptr<Capture>& capture) {
    const std::lock_guard guard(lock_);
    if (!sampler_ || capture->is_over()) return;
    const Request& request = capture->request();
    RecordingOptions options;
    options.rate = static_cast<double>(request.millihertz) / 1000;
    options.keep_sources = may_keep_sources_ && request.wants_sources;
    options.description = WithFields(description_, request.Fields(options.keep_sources));
    options.memory_gap = static_cast<uint64_t>(request.memory_gap);
    // No collection can be forced at the end from this thread, so even a short capture asks for a few.
    options.collect_within = std::clamp(request.duration / 4, kSecond, options.collect_within);
    if (const int id = sampler_->Start(options); id != 0) {
      recordings_[capture] = id;
    } else {
      capture->Add(StatusLine("unsampled"));
    }
  }

  void Collect(const std::shared_ptr<Capture>& capture) {
    const std::lock_guard guard(lock_);
    const auto recording = recordings_.find(capture);
    if (recording != recordings_.end()) capture->Add(sampler_->TakeChunks(recording->second));
  }

  void Finish(const std::shared_ptr<Capture>& capture) {
    const std::lock_guard guard(lock_);
    if (const auto recording = recordings_.extract(capture))
      capture->Add(sampler_->Finish(recording.mapped()));
  }

  void ReportIdleTime() {
    const std::lock_guard guard(lock_);
    if (!recordings_.empty()) sampler_->ReportIdleTime();
  }

  void Leave() {
    const std::lock_guard guard(lock_);
    for (const auto& [capture, id] : recordings_) capture->Add(sampler_->Finish(id));
    recordings_.clear();
    sampler_.reset();
  }

 private:
  const RemoteSampler* const identity_;
  const std::string description_;
  const bool may_keep_sources_;

  std::mutex lock_;
  std::shared_ptr<RemoteSampler> sampler_;
  std::map<std::shared_ptr<Capture>, int> recordings_;
};

std::vector<std::shared_ptr<ThreadRegistry::Member>> ThreadRegistry::Members() {
  const std::lock_guard guard(lock_);
  return members_;
}

bool ThreadRegistry::is_empty() {
  const std::lock_guard guard(lock_);
  return members_.empty();
}

void ThreadRegistry::Join(std::shared_ptr<RemoteSampler> sampler, std::string description,
                          bool may_keep_sources) {
  const auto member = std::make_shared<Member>(std::move(sampler), std::move(description), may_keep_sources);
  std::unique_lock guard(lock_);
  members_.push_back(member);
  const auto captures = captures_;
  guard.unlock();
  for (const auto& capture : captures) member->Start(capture);
}

void ThreadRegistry::Leave(const RemoteSampler* sampler) {
  for (const auto& member : Members()) {
    if (!member->Is(sampler)) continue;
    // The member stays listed until it has added its last chunks, so that a capture that ends now waits for
    // them.
    member->Leave();
    const std::lock_guard guard(lock_);
    Remove(member, &members_);
  }
}

void ThreadRegistry::Begin(const std::shared_ptr<Capture>& capture) {
  std::unique_lock guard(lock_);
  captures_.push_back(capture);
  const auto members = members_;
  guard.unlock();
  for (const auto& member : members) member->Start(capture);
}

void ThreadRegistry::Collect(const std::shared_ptr<Capture>& capture) {
  for (const auto& member : Members()) member->Collect(capture);
}

void ThreadRegistry::End(const std::shared_ptr<Capture>& capture) {
  capture->End();
  for (const auto& member : Members()) member->Finish(capture);
  const std::lock_guard guard(lock_);
  Remove(capture, &captures_);
}

void ThreadRegistry::ReportIdleTime() {
  for (const auto& member : Members()) member->ReportIdleTime();
}

}  // namespace profiler::standby
