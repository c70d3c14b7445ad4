// Lets `profiler attach` ask this process for a profile. docs/internals/attach.md has the protocol.
#ifndef PROFILER_STANDBY_STANDBY_H_
#define PROFILER_STANDBY_STANDBY_H_

#include <memory>
#include <string>

namespace profiler {

class RemoteSampler;

namespace standby {

// Offers a thread to clients, including those already attached. The first call starts the process's listener.
// `description` is a stream's description without `rate`, `clock`, `sources`, `run` and `startedAt`. Returns
// why it failed, or nothing.
std::string Join(std::shared_ptr<RemoteSampler> sampler, std::string description, bool may_keep_sources);

// Ends the thread's recordings, and never waits for a client. Call it while the sampler still works: once
// this returns, the sampler is never called again. An unknown sampler is ignored.
void Leave(const RemoteSampler* sampler);

}  // namespace standby
}  // namespace profiler

#endif  // PROFILER_STANDBY_STANDBY_H_
