#ifndef PROFILER_RECORD_REMOTE_SAMPLER_H_
#define PROFILER_RECORD_REMOTE_SAMPLER_H_

#include <memory>
#include <string>

#include "record/recording.h"

namespace profiler {

class Collector;

// Samples a thread from one other thread, with no help from its JavaScript or its event loop. It may outlive
// the sampled thread, whose end ends its recordings.
class RemoteSampler {
 public:
  RemoteSampler() = default;
  virtual ~RemoteSampler() = default;
  RemoteSampler(const RemoteSampler&) = delete;
  RemoteSampler& operator=(const RemoteSampler&) = delete;

  // Records into memory. 0 if the thread has ended.
  virtual int Start(const RecordingOptions& options) = 0;
  // What has been written since the last call.
  virtual std::string TakeChunks(int id) = 0;
  // Has an idle thread account for its idle time soon. It does not wait.
  virtual void ReportIdleTime() = 0;
  // Gives the rest, with the end. Every recording needs this, to be freed. It waits up to half a second for
  // a thread that does not answer.
  virtual std::string Finish(int id) = 0;
};

std::shared_ptr<RemoteSampler> MakeRemoteSampler(std::shared_ptr<Collector> collector);

}  // namespace profiler

#endif  // PROFILER_RECORD_REMOTE_SAMPLER_H_
