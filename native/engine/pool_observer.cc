#include "engine/pool_observer.h"

#include <optional>
#include <utility>

#include "engine/pool_queue.h"
#include "platform/thread_calls.h"
#include "record/addon_threads.h"
#include "record/pool_flood.h"
#include "record/pool_threads.h"

namespace profiler {

struct PoolObserver::Shared {
  uv_loop_t* loop;
  std::shared_ptr<PoolLog> log;
  // Null once the observer has gone.
  PoolOrigins* origins;
  int64_t jobs_in_flight = 0;
  // The thread's next observer. It has several if it loads the addon again.
  Shared* next = nullptr;
  PoolFlood flood{os::RandomSeed()};
};

namespace {

using pool_queue::RequestType;

// Kept in the six words that every libuv request reserves and none uses, so a job needs no memory and no
// lock.
struct JobNotes {
  PoolOrigin* origin;
  PoolObserver::Shared* observer;
  Address addon_call;
  // When it was queued. Once it has started, for how long it was.
  Nanos queued;
  Nanos running;
  // How many jobs it stands for.
  uint32_t weight;
  bool was_ahead_of_others;
};
static_assert(sizeof(JobNotes) <= sizeof(uv_req_t::reserved));

JobNotes& NotesOf(uv__work* job, RequestType type) {
  auto* request = reinterpret_cast<uv_req_t*>(AddressOf(job) - pool_queue::kJobOffsets[type]);
  return *reinterpret_cast<JobNotes*>(request->reserved);
}

// The job whose callback is running.
struct Finishing {
  // Null if there is none, or if it was skipped.
  PoolOrigin* origin = nullptr;
  RequestType type = pool_queue::kWork;
  uint32_t weight = 0;
  bool was_skipped = false;
};

struct ThreadState {
  // These are for a thread that queues jobs.
  PoolObserver::Shared* observers = nullptr;
  // Set from the start of a submission until the pool's mutex is released.
  PoolObserver::Shared* submitting = nullptr;
  // Empty while it is likely that the job will be skipped.
  std::optional<PoolOrigins::Caller> caller;
  Nanos submitted_at = 0;
  uint32_t drawn_weight = 0;
  // The instruction from which an addon is making the next submission, or the present one.
  Address next_addon_call = 0;
  Address addon_call = 0;
  Finishing finishing;

  // These are for a thread of the pool.
  PoolThread* pool_thread = nullptr;
  // Since the last one that was followed.
  int64_t jobs_taken = 0;

  // For a thread that an addon's job has started.
  Address works_for = 0;
};
thread_local ThreadState this_thread;

void RunJob(uv__work* job, RequestType type) {
  ThreadState& thread = this_thread;
  if (thread.pool_thread == nullptr) thread.pool_thread = PoolThread::Register(pool_queue::HasWaitingJobs);
  JobNotes& notes = NotesOf(job, type);
  const Nanos start = os::Now();
  thread.pool_thread->Begin(*notes.origin, notes.addon_call, start,
                            {std::exchange(thread.jobs_taken, 0) - 1, notes.weight > 1});
  pool_queue::FunctionsOf(type).work(job);
  const PoolTotals totals = thread.pool_thread->End(os::Now());
  notes.queued = start - notes.queued;
  notes.running = totals.running;
  notes.was_ahead_of_others = totals.ahead_of_others > 0;
}

void FinishJob(uv__work* job, int status, RequestType type) {
  // The callback frees the request.
  JobNotes notes = NotesOf(job, type);
  if (status == UV_ECANCELED) notes.queued = os::Now() - notes.queued;
  ThreadState& thread = this_thread;
  const Finishing outer = std::exchange(thread.finishing, {notes.origin, type, notes.weight});
  const int64_t weight = notes.weight;
  // The job is counted before its callback, which may stop the recording. An empty job keeps the origin
  // alive.
  notes.origin->BeginJob();
  notes.origin->EndJob({weight, weight * notes.queued, weight * notes.running,
                        notes.was_ahead_of_others ? weight * notes.running : 0, weight - 1});
  pool_queue::FunctionsOf(type).done(job, status);
  notes.origin->EndJob({});
  thread.finishing = outer;
  if (--notes.observer->jobs_in_flight == 0 && notes.observer->origins == nullptr) delete notes.observer;
}

void FinishSkippedJob(uv__work* job, int status) {
  Finishing& finishing = this_thread.finishing;
  const Finishing outer = std::exchange(finishing, {nullptr, pool_queue::kFileSystem, 0, true});
  pool_queue::FunctionsOf(pool_queue::kFileSystem).done(job, status);
  finishing = outer;
}

template <size_t... kTypes>
constexpr auto MakeJobFunctions(std::index_sequence<kTypes...> /*types*/) {
  return std::array{pool_queue::JobFunctions{
      [](uv__work* job) { RunJob(job, static_cast<RequestType>(kTypes)); },
      [](uv__work* job, int status) { FinishJob(job, status, static_cast<RequestType>(kTypes)); }}...};
}
constexpr auto kTimedFunctions = MakeJobFunctions(std::make_index_sequence<pool_queue::kRequestTypeCount>());

void Follow(const pool_queue::NewJob& found, PoolObserver::Shared& observer, PoolOrigin& origin,
            Address addon_call, uint32_t weight = 1) {
  NotesOf(found.job, found.type) = {&origin, &observer, addon_call, this_thread.submitted_at,
                                    0,       weight,    false};
  found.job->work = kTimedFunctions[found.type].work;
  found.job->done = kTimedFunctions[found.type].done;
  observer.jobs_in_flight++;
}

// These all take a few microseconds of CPU, so one can stand for another.
bool IsSmall(const pool_queue::NewJob& found) {
  constexpr size_t kLargestSmallTransfer = size_t{64} << 10;
  if (found.type != pool_queue::kFileSystem) return false;
  const auto& request =
      *reinterpret_cast<const uv_fs_t*>(AddressOf(found.job) - pool_queue::kJobOffsets[found.type]);
  switch (request.fs_type) {
    case UV_FS_READ:
    case UV_FS_WRITE:
      return request.nbufs == 1 && request.bufs[0].len <= kLargestSmallTransfer;
    case UV_FS_OPEN:
      return (request.flags & UV_FS_O_CREAT) == 0;
    case UV_FS_CLOSE:
    case UV_FS_STAT:
    case UV_FS_LSTAT:
    case UV_FS_FSTAT:
    case UV_FS_ACCESS:
    case UV_FS_READLINK:
      return true;
    default:
      return false;
  }
}

// Follows or skips a job. An operation of several jobs is followed or skipped as a whole.
void TakeJob(ThreadState& thread, PoolObserver::Shared& observer, const pool_queue::NewJob& found) {
  const Finishing& earlier = thread.finishing;
  const bool is_small = IsSmall(found);
  if (is_small) observer.flood.CountSmallJob(thread.submitted_at);
  // A large job may be part of an operation that was skipped, and then has lost its caller.
  if (!is_small && earlier.was_skipped && found.type == pool_queue::kFileSystem) observer.flood.End();
  uint32_t weight = is_small ? thread.drawn_weight : 1;
  if (weight > 0 && !thread.caller) thread.caller = observer.origins->FindCaller();

  using Sequence = PoolOrigins::Sequence;
  Sequence sequence = thread.addon_call != 0 ? Sequence::kAddonAfterWork : Sequence::kSameType;
  if (found.type == pool_queue::kFileSystem)
    sequence = earlier.type == pool_queue::kWork ? Sequence::kFileAfterWork : Sequence::kFileAfterFile;
  const bool may_continue = earlier.origin != nullptr && &earlier.origin->log == observer.log.get() &&
                            (earlier.type == found.type || sequence == Sequence::kFileAfterWork);
  using Role = PoolOrigin::Role;
  const Role role =
      thread.caller && thread.caller->origin != nullptr ? thread.caller->origin->role.load() : Role::kBegins;
  const bool is_later_step = role == Role::kContinues;
  // It may be a later step of the skipped operation. The collector soon tells, for the next job from there.
  if (role == Role::kUnknown && earlier.was_skipped && is_small) {
    weight = 0;
    observer.origins->AskForRoles();
  }
  const bool has_lost_caller = is_later_step && earlier.was_skipped && found.type == earlier.type;
  if (is_small && ((is_later_step && may_continue) || has_lost_caller)) weight = earlier.weight;

  if (weight == 0 || !thread.caller) {
    found.job->done = FinishSkippedJob;
    return;
  }
  PoolOrigin& origin =
      has_lost_caller
          ? observer.origins->BeginJobWithoutStack(thread.caller->identity.tags.labels)
          : observer.origins->BeginJob(*thread.caller, may_continue ? earlier.origin : nullptr, sequence);
  Follow(found, observer, origin, thread.addon_call, weight);
}

void FollowNewJob(ThreadState& thread, PoolObserver::Shared& observer) {
  const auto [usual, dns] = pool_queue::LastJobs(observer.loop);
  if (usual.job != nullptr && dns.job != nullptr) {
    // One of the two was queued before sampling began, and there is no telling which.
    Follow(usual, observer, observer.origins->BeginJobWithoutStack(), 0);
    Follow(dns, observer, observer.origins->BeginJobWithoutStack(), 0);
    return;
  }
  const pool_queue::NewJob& found = usual.job != nullptr ? usual : dns;
  if (found.job != nullptr) TakeJob(thread, observer, found);
}

void BeforeOnce(void* guard) {
  if (!pool_queue::IsSubmission(guard)) return;
  ThreadState& thread = this_thread;
  thread.addon_call = std::exchange(thread.next_addon_call, 0);
  PoolObserver::Shared* observer = thread.observers;
  while (observer != nullptr && observer->log->rate() == 0) observer = observer->next;
  if (observer == nullptr || !pool_queue::Locate(observer->loop)) return;
  thread.submitted_at = os::Now();
  thread.drawn_weight = observer->flood.Draw(thread.submitted_at);
  thread.caller.reset();
  // A thread that is woken for the job would sleep again on the mutex, if the stack were read under that.
  if (thread.drawn_weight > 0 || thread.finishing.origin != nullptr)
    thread.caller = observer->origins->FindCaller();
  thread.submitting = observer;
}

// A thread of the pool releases the mutex once for each job that it takes.
void BeforeUnlock(void* mutex) {
  if (!pool_queue::IsPoolMutex(mutex)) return;
  ThreadState& thread = this_thread;
  if (thread.submitting != nullptr) return FollowNewJob(thread, *std::exchange(thread.submitting, nullptr));
  thread.jobs_taken++;
}

// Where libuv is a shared library, Node's own calls come here too. Those that it makes for an addon come
// second.
void BeforeAddonWork(Address caller) {
  if (this_thread.next_addon_call == 0) this_thread.next_addon_call = caller;
}

Address AddonCallOfThisThread() {
  const ThreadState& thread = this_thread;
  return thread.pool_thread != nullptr ? thread.pool_thread->addon_call() : thread.works_for;
}

void BeginAddonThread(Address addon_call) {
  this_thread.works_for = addon_call;
  addon_threads::Join(addon_call);
}

}  // namespace

void PoolObserver::WatchThePool() {
  WatchThreadCalls(reinterpret_cast<Address>(&uv_once),
                   {BeforeOnce, BeforeUnlock, AddonCallOfThisThread, BeginAddonThread, addon_threads::Leave,
                    BeforeAddonWork});
}

PoolObserver::PoolObserver(uv_loop_t* loop, std::shared_ptr<PoolLog> log, PoolOrigins& origins)
    : shared_(new Shared{loop, std::move(log), &origins}) {
  shared_->log->set_is_watched(pool_queue::Prepare(loop));
  Shared** last = &this_thread.observers;
  while (*last != nullptr) last = &(*last)->next;
  *last = shared_;
}

PoolObserver::~PoolObserver() {
  Shared** place = &this_thread.observers;
  while (*place != shared_) place = &(*place)->next;
  *place = shared_->next;
  shared_->origins = nullptr;
  if (shared_->jobs_in_flight == 0) delete shared_;
}

}  // namespace profiler
