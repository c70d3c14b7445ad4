// Finds libuv's queue of jobs for the thread pool, and tells of each job that is put in it.
//
// Official builds link libuv statically, so its functions cannot be replaced. But to queue a job, libuv calls
// `pthread_once`, takes the pool's mutex, appends the job and calls `pthread_mutex_unlock` (threadpool.c).
// Those calls into the C library can be watched. During the last one, the job is last in its queue, and no
// thread can take it yet.
#ifndef PROFILER_ENGINE_POOL_QUEUE_H_
#define PROFILER_ENGINE_POOL_QUEUE_H_

#include <uv.h>

#include <array>
#include <cstddef>

namespace profiler::pool_queue {

enum RequestType : uint8_t { kWork, kFileSystem, kAddressInfo, kNameInfo, kRandom, kRequestTypeCount };

// Where each type of request holds its job.
constexpr std::array<size_t, kRequestTypeCount> kJobOffsets = {
    offsetof(uv_work_t, work_req), offsetof(uv_fs_t, work_req), offsetof(uv_getaddrinfo_t, work_req),
    offsetof(uv_getnameinfo_t, work_req), offsetof(uv_random_t, work_req)};

// libuv's own functions for a type of request.
struct JobFunctions {
  void (*work)(uv__work*);
  void (*done)(uv__work*, int);
};

struct NewJob {
  uv__work* job = nullptr;
  RequestType type = kWork;
};

// Pass every watched call to these two. Each returns whether the call is the pool's, and not one of the calls
// that this file causes itself.
bool IsSubmission(void* once_guard);
bool IsPoolMutex(void* mutex);

// Learns how to tell a submission. It starts no thread, so the program can still set the size of the pool.
// Returns false if submissions cannot be seen.
bool Prepare(uv_loop_t* loop);
// Call during a submission, when the pool is about to start anyway. Returns false if the queue is not as
// expected. The rest of this file must then not be used.
bool Locate(uv_loop_t* loop);

const JobFunctions& FunctionsOf(RequestType type);
// With the pool's mutex held: the last job of each of the two queues, if it is from this loop and still has
// libuv's own functions. The second queue is for DNS.
std::array<NewJob, 2> LastJobs(const uv_loop_t* loop);
// Needs no lock. The answer may be out of date at once.
bool HasWaitingJobs();

}  // namespace profiler::pool_queue

#endif  // PROFILER_ENGINE_POOL_QUEUE_H_
