#ifndef PROFILER_RECORD_REMOTE_SAMPLER_H_
#define PROFILER_RECORD_REMOTE_SAMPLER_H_

#include <memory>
#include <string>

#include "record/recording.h"

namespace profiler {

class Collector;

// Lets one other thread control the sampling of a thread. It needs no help from the sampled thread's
// JavaScript or event loop. It may outlive the sampled thread, whose recordings end when it exits.
class RemoteSampler {
 public:
  RemoteSampler() = default;
  virtual ~RemoteSampler() = default;
  RemoteSampler(const RemoteSampler&) = delete;
  RemoteSampler& operator=(const RemoteSampler&) = delete;

  // Starts a recording in memory, and returns its id. Returns 0 if the thread has ended.
  virtual int Start(const RecordingOptions& options) = 0;
  // Returns the chunks that have been written since the last call.
  virtual std::string TakeChunks(int id) = 0;
  // Asks an idle thread to report its idle time soon. It does not wait for that.
  virtual void ReportIdleTime() = 0;
  // Ends a recording and returns its remaining chunks. Every recording must be finished, or it is never
  // freed. This waits up to half a second for a thread that does not answer.
  virtual std::string Finish(int id) = 0;
};

std::shared_ptr<RemoteSampler> MakeRemoteSampler(std::shared_ptr<Collector> collector);

}  // namespace profiler

#endif  // PROFILER_RECORD_REMOTE_SAMPLER_H_
