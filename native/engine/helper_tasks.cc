#include "engine/helper_tasks.h"

// On Node 20 this header defines a macro that napi.h has already defined.
#pragma push_macro("NAPI_VERSION")
#undef NAPI_VERSION
#include <node.h>
#pragma pop_macro("NAPI_VERSION")
#include <v8-platform.h>

#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

#include "platform/symbols.h"
#include "record/helper_time.h"

namespace profiler {
namespace {

using TaskPointer = std::unique_ptr<v8::Task>;

// Places in the table of methods of a `v8::Task` or a `v8::JobTask`. The first is the plain destructor.
constexpr size_t kDeletingDestructor = 1;
constexpr size_t kRunMethod = 2;
// Most tasks are workers of a job. A worker holds its table of methods, a `weak_ptr`, and then its JobTask.
constexpr size_t kJobOfWorker = 3 * kWordSize;

// The table of methods of a job's worker. It is 0 until `ProbeJob` has found it.
std::atomic<Address> job_worker_methods{0};

// A job that never runs. Its worker shows how to get from any worker to its job.
class ProbeJob : public v8::JobTask {
 public:
  // Returns whether the worker came through our method, and was as expected.
  static bool Post(v8::Platform* platform) {
    auto job = std::make_unique<ProbeJob>();
    Probe probe{AddressOf(job.get()), false};
    current = &probe;
    platform->PostJob(v8::TaskPriority::kUserBlocking, std::move(job))->CancelAndDetach();
    current = nullptr;
    return probe.is_found;
  }

  // Returns whether the task is this thread's probe, which need not run.
  static bool Examine(const v8::Task* task) {
    if (current == nullptr) return false;
    current->is_found = Load(AddressOf(task) + kJobOfWorker) == current->job;
    if (current->is_found) job_worker_methods = Load(AddressOf(task));
    return true;
  }

  void Run(v8::JobDelegate*) override { has_run_ = true; }
  size_t GetMaxConcurrency(size_t) const override { return has_run_ ? 0 : 1; }

 private:
  struct Probe {
    Address job;
    bool is_found;
  };
  static inline thread_local Probe* current = nullptr;
  std::atomic<bool> has_run_{false};
};

// A function whose name tells what the task does. For a task that is no job that is its destructor, since
// many such classes inherit one `Run`.
Address TellingMethodOf(const v8::Task* task) {
  const Address methods = Load(AddressOf(task));
  if (methods != job_worker_methods) return Load(methods + kDeletingDestructor * kWordSize);
  // A job posts its own workers, so it is alive now. It may not be when the worker runs.
  return Load(Load(Load(AddressOf(task) + kJobOfWorker)) + kRunMethod * kWordSize);
}

class TimedTask : public v8::Task {
 public:
  TimedTask(TaskPointer task, uint32_t session)
      : task_(std::move(task)),
        account_(helper_time::AccountFor(TellingMethodOf(task_.get()))),
        session_(session) {}

  // The time counts from the end of the thread's last task. Waking up costs more than many tasks do.
  void Run() override {
    struct LastTask {
      int thread_id;
      uint32_t session;
      Nanos ended;
    };
    static thread_local LastTask last{};
    if (last.session != session_) {
      const int thread_id = os::CurrentThreadId();
      last = {thread_id, session_, os::ThreadCpuTime(thread_id)};
    }
    task_->Run();
    const Nanos now = os::ThreadCpuTime(last.thread_id);
    helper_time::Add(account_, now - std::exchange(last.ended, now));
  }

 private:
  const TaskPointer task_;
  const size_t account_;
  const uint32_t session_;
};

// Returns null for a task that is not to be posted.
TaskPointer Timed(TaskPointer task) {
  if (ProbeJob::Examine(task.get())) return nullptr;
  const uint32_t session = helper_time::Session();
  if (session == 0 || job_worker_methods == 0) return task;
  return std::make_unique<TimedTask>(std::move(task), session);
}

// A copy of the platform's table, with the two words that the C++ ABI keeps before the methods. It has room
// for twice as many methods as Node's platform has.
struct PlatformTable {
  std::array<Address, 2> about_class;
  std::array<Address, 96> methods;
};
PlatformTable hooked_platform_table;
Address original_post = 0;

// Derived only to name a protected method.
struct Posting : v8::Platform {
#if V8_MAJOR_VERSION < 12
  static constexpr auto kMethod = &Posting::CallOnWorkerThread;
  static void Post(v8::Platform* platform, TaskPointer task) {
    if (TaskPointer timed = Timed(std::move(task)))
      reinterpret_cast<decltype(&Post)>(original_post)(platform, std::move(timed));
  }
#else
  static constexpr auto kMethod = &Posting::PostTaskOnWorkerThreadImpl;
  static void Post(v8::Platform* platform, v8::TaskPriority priority, TaskPointer task,
                   const v8::SourceLocation& location) {
    if (TaskPointer timed = Timed(std::move(task)))
      reinterpret_cast<decltype(&Post)>(original_post)(platform, priority, std::move(timed), location);
  }
#endif

  // A pointer to a virtual method begins with its offset in the table. On x64, 1 is added to that.
  static size_t Place() {
    Address offset = 0;
    std::memcpy(&offset, &kMethod, sizeof offset);
    return offset / kWordSize;
  }
};

// Nothing here has a destructor, as a worker may stop sampling while the process exits.
struct HookedPlatform {
  std::mutex lock;
  int users = 0;
  v8::Platform* platform = nullptr;
  Address original_methods = 0;

  bool CopyTable(v8::Platform* found) {
    const Address methods = Load(AddressOf(found));
    const Address table = methods - sizeof hooked_platform_table.about_class;
    if (!os::IsReadable(table + sizeof hooked_platform_table - kWordSize)) return false;
    // Another copy of the profiler may have hooked it. Our wrappers would hide the tasks' classes from that
    // one.
    const auto in_node = reinterpret_cast<Address>(&node::GetCurrentEnvironment);
    if (!Symbols::AreInSameFile(Load(methods + Posting::Place() * kWordSize), in_node)) return false;
    hooked_platform_table = Load<PlatformTable>(table);
    original_post = std::exchange(hooked_platform_table.methods[Posting::Place()],
                                  reinterpret_cast<Address>(&Posting::Post));
    platform = found;
    original_methods = methods;
    return true;
  }

  // Other threads call the platform meanwhile, and either table serves them. If other code has put in a table
  // of its own, that stays.
  void Switch(Address from, Address to) const {
    reinterpret_cast<std::atomic<Address>*>(platform)->compare_exchange_strong(from, to);
  }
};
HookedPlatform hooked_platform;

v8::Platform* PlatformOf(v8::Isolate* isolate) {
  const v8::HandleScope handles(isolate);
  node::Environment* environment = node::GetCurrentEnvironment(isolate->GetCurrentContext());
  return environment == nullptr ? nullptr : node::GetMultiIsolatePlatform(environment);
}

}  // namespace

HelperTaskHook::HelperTaskHook(v8::Isolate* isolate) {
  HookedPlatform& hooked = hooked_platform;
  const std::lock_guard guard(hooked.lock);
  if (hooked.users++ > 0) return;
  if (hooked.platform == nullptr) {
    v8::Platform* platform = PlatformOf(isolate);
    if (platform == nullptr || !hooked.CopyTable(platform)) return;
  }
  hooked.Switch(hooked.original_methods, AddressOf(hooked_platform_table.methods.data()));
  helper_time::SetTimed(ProbeJob::Post(hooked.platform));
}

HelperTaskHook::~HelperTaskHook() {
  HookedPlatform& hooked = hooked_platform;
  const std::lock_guard guard(hooked.lock);
  if (--hooked.users > 0 || hooked.platform == nullptr) return;
  helper_time::SetTimed(false);
  hooked.Switch(AddressOf(hooked_platform_table.methods.data()), hooked.original_methods);
}

}  // namespace profiler
