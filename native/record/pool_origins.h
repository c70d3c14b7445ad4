#ifndef PROFILER_RECORD_POOL_ORIGINS_H_
#define PROFILER_RECORD_POOL_ORIGINS_H_

#include <unordered_map>

#include "record/pool_log.h"

namespace profiler {

// Reads the stack of the sampled thread as it queues a job.
class OriginStacks {
 public:
  struct Identity {
    // The same for two stacks only if they stand at the same positions. 0 if the stack cannot be read now.
    uint64_t hash = 0;
    Tags tags = {};
    bool has_javascript = true;
  };

  virtual Identity Identify() = 0;
  // Puts the stack that was just identified in the ring. Returns false if there is no room.
  virtual bool Capture(PoolOrigin& origin) = 0;
  // Always follows `Identify`.
  virtual void Finish() = 0;
  // Has the collector resolve the captured stacks now, and not at its next regular turn.
  virtual void ResolveSoon() = 0;

 protected:
  ~OriginStacks() = default;
};

// Gives each job its origin, on the sampled thread. Most jobs come from a stack that was seen before, and
// that stack is neither copied nor resolved again.
class PoolOrigins {
 public:
  PoolOrigins(PoolLog& log, OriginStacks& stacks) : log_(log), stacks_(stacks) {}

  // The types of a job and of the one that it may continue.
  enum class Sequence : uint8_t {
    kSameType,
    // With no JavaScript running this always continues, as in a recursive `mkdir`. Other work might then be
    // the next in an addon's own queue.
    kFileAfterFile,
    // This continues only work that `fs` queued. Node 26 begins `readFile` with such work.
    kFileAfterWork,
    kAddonAfterWork,
  };

  // The stack of a job that is about to be queued. Its origin is null if the stack could not be captured.
  struct Caller {
    OriginStacks::Identity identity;
    PoolOrigin* origin = nullptr;
  };

  // This is the slow part, so call it before the pool's mutex is taken.
  Caller FindCaller();
  // Both count one more job in flight at the origin. `earlier` is the origin of a job that this one may
  // continue.
  PoolOrigin& BeginJob(const Caller& caller, PoolOrigin* earlier, Sequence sequence = Sequence::kSameType);
  PoolOrigin& BeginJobWithoutStack(uint32_t labels = 0);

  void AskForRoles() { stacks_.ResolveSoon(); }
  // Call when code may have moved.
  void Forget();

 private:
  PoolOrigin* OriginOf(const OriginStacks::Identity& identity);
  bool MayCapture();
  PoolOrigin& BeginOnlyJob(std::unique_ptr<PoolOrigin> origin);

  PoolLog& log_;
  OriginStacks& stacks_;
  uint64_t generation_ = 0;
  std::unordered_map<uint64_t, PoolOrigin*> known_;
  // The time by which all captures so far are paid for.
  Nanos captures_paid_at_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RECORD_POOL_ORIGINS_H_
