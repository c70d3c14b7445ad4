// What the sampler needs from the operating system, apart from its timer (signal_timer.h) and symbols.h.
#ifndef PROFILER_PLATFORM_OS_H_
#define PROFILER_PLATFORM_OS_H_

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <string>

#include "base/address.h"
#include "platform/descriptor.h"

namespace profiler {

using Nanos = int64_t;
constexpr Nanos kMicrosecond = 1000;
constexpr Nanos kMillisecond = 1000 * kMicrosecond;
constexpr Nanos kSecond = 1000 * kMillisecond;

namespace os {

// The functions from here to `IsReadable` are safe in a signal handler.
Nanos Now();
Nanos ThreadCpuTime(int thread_id);
// How often the calling thread has left its CPU (its context switches).
struct Switches {
  // Switches that the thread made to wait for something. The forced ones are preemptions.
  long voluntary = 0;
  long forced = 0;
};
Switches CountSwitches();
bool IsReadable(Address address);

// What to add to `Now` for Unix time.
Nanos WallClockOffset();

struct CpuUsage {
  Nanos process = 0;
  Nanos thread = 0;
  // The kernel divides a thread's time into user and system time by looking at the thread on each scheduler
  // tick. Only the ratio of these two is used.
  Nanos thread_user_ticks = 0;
  Nanos thread_all_ticks = 0;
};
int CurrentThreadId();
CpuUsage ReadCpuUsage(int thread_id);

AddressRange CurrentStack();
uint64_t RandomSeed();
std::string ErrorText(int error);

// False if the host has closed or replaced its stderr since the addon first loaded, on any thread.
bool HasFirstStderr();

// Writes one line to that stderr if the host still has it, and never blocks on a full pipe.
void Warn(const std::string& message);

// Starts a thread that no signal is delivered to. Returns 0 or an error number.
int StartThread(void* (*run)(void*), void* argument, pthread_t* thread);
// Gives the calling thread a name that other processes can read.
void NameThisThread(const std::string& name);

// Zeroed memory that costs nothing until it is touched, and goes back to the system when destroyed.
class LazyMemory {
 public:
  explicit LazyMemory(size_t size);
  ~LazyMemory();
  LazyMemory(const LazyMemory&) = delete;
  LazyMemory& operator=(const LazyMemory&) = delete;

  // Null if the system refused.
  void* data() const { return data_; }

 private:
  void* data_;
  size_t size_;
};

// Copies this process's memory through the kernel, so that a bad address is an error and never a fault.
class MemoryCopier {
 public:
  MemoryCopier();

  bool Copy(Address from, void* to, size_t size);

 private:
  void OpenPipe();
  bool CopyThroughPipe(Address from, void* to, size_t size);

  int process_id_;
  bool needs_pipe_ = false;
  Descriptor read_end_;
  Descriptor write_end_;
};

// Wakes one waiting thread. If no thread is waiting, the next `Wait` returns at once.
class Wakeup {
 public:
  // Safe in a signal handler.
  void Notify();
  void Wait(Nanos at_most);

 private:
  std::atomic<uint32_t> is_notified_{0};
};

}  // namespace os
}  // namespace profiler

#endif  // PROFILER_PLATFORM_OS_H_
