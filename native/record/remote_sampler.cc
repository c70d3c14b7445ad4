#include "record/remote_sampler.h"

#include <map>

#include "record/collector.h"

namespace profiler {
namespace {

class CollectorSampler : public RemoteSampler {
 public:
  explicit CollectorSampler(std::shared_ptr<Collector> collector) : collector_(std::move(collector)) {}

  int Start(const RecordingOptions& options) override {
    const int id = collector_->Add(options);
    collector_->WithRecording(id, false, [&](Recording& recording) { sinks_[id] = recording.sink(); });
    collector_->AskForTick();
    return sinks_.count(id) == 0 ? 0 : id;
  }

  std::string TakeChunks(int id) override {
    const auto entry = sinks_.find(id);
    return entry == sinks_.end() ? "" : entry->second->TakeKept();
  }

  void ReportIdleTime() override { collector_->AskForTick(); }

  std::string Finish(int id) override {
    // Wait for one more tick. It reports the instants at the old rate before it changes to the lower one.
    collector_->ReleaseTimer(id);
    collector_->WaitForTick(collector_->AskForTick());
    collector_->Finish(id);
    std::string rest = TakeChunks(id);
    sinks_.erase(id);
    return rest;
  }

 private:
  const std::shared_ptr<Collector> collector_;
  std::map<int, std::shared_ptr<ChunkSink>> sinks_;
};

}  // namespace

std::shared_ptr<RemoteSampler> MakeRemoteSampler(std::shared_ptr<Collector> collector) {
  return std::make_shared<CollectorSampler>(std::move(collector));
}

}  // namespace profiler
