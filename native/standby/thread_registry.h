#ifndef PROFILER_STANDBY_THREAD_REGISTRY_H_
#define PROFILER_STANDBY_THREAD_REGISTRY_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "standby/request.h"

namespace profiler {

class RemoteSampler;

namespace standby {

// One client's request, and the chunks that the threads have recorded for it.
class Capture {
 public:
  explicit Capture(Request request) : request_(std::move(request)) {}

  const Request& request() const { return request_; }
  bool is_over() const { return is_over_; }
  void End() { is_over_ = true; }

  void Add(std::string bytes);
  std::vector<std::string> Take();

 private:
  const Request request_;
  std::atomic<bool> is_over_{false};
  std::mutex lock_;
  std::vector<std::string> chunks_;
};

// Lists the threads in standby and the captures under way. Each capture records every thread. A thread's
// sampler is called with only that thread's lock held, so a slow one cannot delay the start or exit of
// another thread.
class ThreadRegistry {
 public:
  // From the sampled threads.
  void Join(std::shared_ptr<RemoteSampler> sampler, std::string description, bool may_keep_sources);
  void Leave(const RemoteSampler* sampler);

  // From the listener's thread.
  bool is_empty();
  void Begin(const std::shared_ptr<Capture>& capture);
  void Collect(const std::shared_ptr<Capture>& capture);
  void End(const std::shared_ptr<Capture>& capture);
  // Asks the threads that are being recorded to report their idle time.
  void ReportIdleTime();

 private:
  class Member;
  std::vector<std::shared_ptr<Member>> Members();

  std::mutex lock_;
  std::vector<std::shared_ptr<Member>> members_;
  std::vector<std::shared_ptr<Capture>> captures_;
};

}  // namespace standby
}  // namespace profiler

#endif  // PROFILER_STANDBY_THREAD_REGISTRY_H_
