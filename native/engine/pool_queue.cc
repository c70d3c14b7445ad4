// The queue is found with probes: requests of our own that are taken back before any thread can run them.
// That needs no symbols, so it works in a stripped Node and with a shared libuv.
#include "engine/pool_queue.h"

#include <atomic>
#include <csetjmp>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/address.h"

namespace profiler::pool_queue {
namespace {

// libuv's circular list. The name of its type differs between versions.
struct Link {
  Link* next;
  Link* previous;
};
static_assert(sizeof(Link) == sizeof(uv__work::wq));

Link* LinkOf(uv__work* job) { return reinterpret_cast<Link*>(&job->wq); }

// A probe that is under way on this thread.
struct Probe {
  uv__work* job = nullptr;
  // If this is set, the first call of `pthread_once` jumps here.
  std::jmp_buf* escape = nullptr;
  void* once_guard = nullptr;
  void* mutex = nullptr;
  // The head of the queue that the job was put in.
  Link* queue = nullptr;
};
thread_local Probe* current_probe = nullptr;
// Spares every other call the look at a thread-local variable.
std::atomic<bool> is_probing{false};
std::mutex probe_lock;
bool has_tried_to_prepare = false;

std::atomic<void*> pool_once_guard{nullptr};
std::atomic<void*> pool_mutex{nullptr};
std::atomic<bool> has_tried_to_locate{false};
std::array<Link*, 2> queues{};
std::array<JobFunctions, kRequestTypeCount> functions{};

// These are static, and harmless if they do run.
uv_work_t work_probe;
uv_fs_t file_probe;
uv_getaddrinfo_t address_probe;
uv_getnameinfo_t name_probe;
uv_random_t random_probe;

class Probing {
 public:
  explicit Probing(Probe& probe) {
    current_probe = &probe;
    is_probing = true;
  }
  ~Probing() {
    is_probing = false;
    current_probe = nullptr;
  }
  Probing(const Probing&) = delete;
  Probing& operator=(const Probing&) = delete;
};

// Whether libuv's calls reach us. They do not if another copy of the profiler was loaded first.
bool AreCallsWatched() {
  uv_once_t guard = UV_ONCE_INIT;
  uv_mutex_t mutex;
  if (uv_mutex_init(&mutex) != 0) return false;
  Probe probe;
  const Probing probing(probe);
  uv_once(&guard, [] {});
  uv_mutex_lock(&mutex);
  uv_mutex_unlock(&mutex);
  const bool are_watched = probe.once_guard == &guard && probe.mutex == &mutex;
  uv_mutex_destroy(&mutex);
  return are_watched;
}

void Submit(uv_loop_t* loop, RequestType type) {
  static sockaddr_in loopback;
  static char random_byte;
  addrinfo numeric{};
  numeric.ai_flags = AI_NUMERICHOST;
  uv_ip4_addr("127.0.0.1", 0, &loopback);
  const auto ignore = [](auto...) {};
  if (type == kWork) uv_queue_work(loop, &work_probe, ignore, nullptr);
  // Unlike most operations on files, this one never goes through io_uring.
  if (type == kFileSystem) uv_fs_access(loop, &file_probe, "/", 0, ignore);
  if (type == kAddressInfo) uv_getaddrinfo(loop, &address_probe, ignore, "127.0.0.1", nullptr, &numeric);
  if (type == kNameInfo)
    uv_getnameinfo(loop, &name_probe, ignore, reinterpret_cast<sockaddr*>(&loopback), NI_NUMERICHOST);
  if (type == kRandom) uv_random(loop, &random_probe, &random_byte, 1, 0, ignore);
}

// With the pool's mutex held. A thread that is woken for the job finds nothing, as after `uv_cancel`.
void TakeBack(Probe& probe, void* mutex) {
  Link* link = LinkOf(probe.job);
  if (probe.queue != nullptr || link->next == nullptr || link->next->previous != link) return;
  probe.mutex = mutex;
  probe.queue = link->next;
  link->previous->next = link->next;
  link->next->previous = link->previous;
  probe.job->loop->active_reqs.count--;
}

// Returns the pool's mutex, or null.
void* ProbeEachType(uv_loop_t* loop) {
  const std::array<uv__work*, kRequestTypeCount> jobs = {&work_probe.work_req, &file_probe.work_req,
                                                         &address_probe.work_req, &name_probe.work_req,
                                                         &random_probe.work_req};
  void* mutex = nullptr;
  for (size_t index = 0; index < kRequestTypeCount; index++) {
    const auto type = static_cast<RequestType>(index);
    Probe probe{jobs[type]};
    const Probing probing(probe);
    Submit(loop, type);
    Link*& queue = queues[type == kAddressInfo || type == kNameInfo ? 1 : 0];
    if (type == kWork) mutex = probe.mutex;
    if (queue == nullptr) queue = probe.queue;
    if (probe.queue == nullptr || probe.queue != queue || probe.mutex != mutex) return nullptr;
    functions[type] = {probe.job->work, probe.job->done};
  }
  return mutex;
}

}  // namespace

bool IsSubmission(void* once_guard) {
  Probe* probe = is_probing.load(std::memory_order_relaxed) ? current_probe : nullptr;
  if (probe == nullptr) return once_guard == pool_once_guard.load(std::memory_order_relaxed);
  probe->once_guard = once_guard;
  // NOLINTNEXTLINE(cert-err52-cpp): the frames that this leaves hold no lock and own nothing.
  if (probe->escape != nullptr) std::longjmp(*probe->escape, 1);
  return false;
}

bool IsPoolMutex(void* mutex) {
  Probe* probe = is_probing.load(std::memory_order_relaxed) ? current_probe : nullptr;
  if (probe == nullptr) return mutex == pool_mutex.load(std::memory_order_acquire);
  if (probe->job == nullptr) {
    probe->mutex = mutex;
  } else {
    TakeBack(*probe, mutex);
  }
  return false;
}

bool Prepare(uv_loop_t* loop) {
  const std::lock_guard guard(probe_lock);
  // A probe that was not stopped may still be in the queue, so there is no second try.
  if (std::exchange(has_tried_to_prepare, true)) return pool_once_guard != nullptr;
  if (!AreCallsWatched()) return false;
  // These are static, as a jump leaves the values of local variables undefined.
  static std::jmp_buf escape;
  static Probe probe;
  probe = {nullptr, &escape};
  const Probing probing(probe);
  // NOLINTNEXTLINE(cert-err52-cpp): letting `pthread_once` run would start the pool's threads.
  if (setjmp(escape) == 0) {
    Submit(loop, kWork);
    return false;
  }
  loop->active_reqs.count--;
  pool_once_guard = probe.once_guard;
  return true;
}

bool Locate(uv_loop_t* loop) {
  if (!has_tried_to_locate) {
    const std::lock_guard guard(probe_lock);
    if (!has_tried_to_locate) pool_mutex = ProbeEachType(loop);
    has_tried_to_locate = true;
  }
  return pool_mutex.load(std::memory_order_relaxed) != nullptr;
}

const JobFunctions& FunctionsOf(RequestType type) { return functions[type]; }

std::array<NewJob, 2> LastJobs(const uv_loop_t* loop) {
  std::array<NewJob, 2> found{};
  for (size_t index = 0; index < queues.size(); index++) {
    if (queues[index]->previous == queues[index]) continue;
    // The last entry may be one of libuv's static messages. The words before one never look like a job's.
    auto* job = reinterpret_cast<uv__work*>(AddressOf(queues[index]->previous) - offsetof(uv__work, wq));
    for (size_t type = 0; type < kRequestTypeCount; type++) {
      if (job->work == functions[type].work && job->done == functions[type].done && job->loop == loop)
        found[index] = {job, static_cast<RequestType>(type)};
    }
  }
  return found;
}

bool HasWaitingJobs() { return __atomic_load_n(&queues[0]->next, __ATOMIC_RELAXED) != queues[0]; }

}  // namespace profiler::pool_queue
