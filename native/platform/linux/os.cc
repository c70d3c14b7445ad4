#include "platform/os.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <utility>

namespace profiler::os {
namespace {

Nanos ReadClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

// The kernel's encoding of any thread's clocks (include/linux/posix-timers_types.h).
enum class ThreadClock : uint8_t { kAllTicks = 0, kUserTicks = 1, kExact = 2 };
Nanos ReadThreadClock(int thread_id, ThreadClock which) {
  constexpr unsigned kPerThread = 4;
  const unsigned id = (~static_cast<unsigned>(thread_id) << 3) | kPerThread | static_cast<unsigned>(which);
  return ReadClock(static_cast<clockid_t>(id));
}

bool CopyDirectly(int process_id, Address from, void* to, size_t size) {
  const iovec local{to, size};
  const iovec remote{reinterpret_cast<void*>(from), size};
  return process_vm_readv(process_id, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

// The kernel maps nothing else within twice this distance of the first stack's end (MIN_GAP in mm/util.c).
constexpr size_t kSureToBeStack = size_t{64} << 20;

// The stack of the process's first thread, up to `kSureToBeStack` of it. It is empty on any other thread.
AddressRange FirstThreadStack() {
  rlimit limit{};
  if (getrlimit(RLIMIT_STACK, &limit) != 0) return {};
  const size_t size = std::min<size_t>(limit.rlim_cur, kSureToBeStack);
  // The kernel puts these random bytes on the first stack, above every frame.
  const Address end = (getauxval(AT_RANDOM) & ~(kPageSize - 1)) + kPageSize;
  const AddressRange stack{end - size, size};
  return stack.Contains(AddressOf(__builtin_frame_address(0))) ? stack : AddressRange{};
}

AddressRange StackByCLibrary() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {AddressOf(lowest), size};
}

// The file that was stderr when the addon loaded. A program that later closes its stderr may open any other
// file under that number.
const FileIdentity stderr_at_start = IdentityOf(STDERR_FILENO);  // NOLINT(cert-err58-cpp): it cannot throw.

// From linux/futex.h, which musl systems often lack.
constexpr int kFutexWaitPrivate = 128;
constexpr int kFutexWakePrivate = 129;

}  // namespace

Nanos Now() { return ReadClock(CLOCK_MONOTONIC); }

Nanos ThreadCpuTime(int thread_id) { return ReadThreadClock(thread_id, ThreadClock::kExact); }

// Reads both clocks a few times and keeps the quickest try, which is the least likely to have been preempted.
Nanos WallClockOffset() {
  std::pair<Nanos, Nanos> took_and_offset{INT64_MAX, 0};
  for (int tries = 0; tries < 3; tries++) {
    const Nanos before = Now();
    const Nanos offset = ReadClock(CLOCK_REALTIME) - before;
    took_and_offset = std::min(took_and_offset, {Now() - before, offset});
  }
  return took_and_offset.second;
}

Switches CountSwitches() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return {usage.ru_nvcsw, usage.ru_nivcsw};
}

bool IsReadable(Address address) {
  // Passes the address as the new mask of rt_sigprocmask, with an invalid operation. The kernel copies the
  // mask before it checks the operation. So the call changes nothing, and it fails with EINVAL only if the
  // copy worked. No sandbox forbids this call. The first page is ruled out beforehand, as a null mask means
  // "no mask".
  constexpr int kNoSuchOperation = -1;
  constexpr size_t kMaskSize = 8;
  return address >= kPageSize &&
         syscall(SYS_rt_sigprocmask, kNoSuchOperation, address & ~(kMaskSize - 1), nullptr, kMaskSize) != 0 &&
         errno == EINVAL;
}

int CurrentThreadId() { return static_cast<int>(syscall(SYS_gettid)); }

CpuUsage ReadCpuUsage(int thread_id) {
  CpuUsage usage;
  usage.thread = ThreadCpuTime(thread_id);
  usage.thread_user_ticks = ReadThreadClock(thread_id, ThreadClock::kUserTicks);
  usage.thread_all_ticks = ReadThreadClock(thread_id, ThreadClock::kAllTicks);
  usage.process = ReadClock(CLOCK_PROCESS_CPUTIME_ID);
  return usage;
}

// The C library is a poor source for the first thread. glibc reads /proc/self/maps, which is slow, as that
// file has a line for each page of V8's heap. musl gives only the part of the stack that has been used so
// far.
AddressRange CurrentStack() {
  const AddressRange first = FirstThreadStack();
  if (first.size > 0 && first.size < kSureToBeStack) return first;
  const AddressRange reported = StackByCLibrary();
  return reported.size > first.size ? reported : first;
}

uint64_t RandomSeed() {
  constexpr unsigned kNeverBlock = 1;
  uint64_t seed = 0;
  if (syscall(SYS_getrandom, &seed, sizeof seed, kNeverBlock) == sizeof seed) return seed;
  return static_cast<uint64_t>(Now()) ^ (static_cast<uint64_t>(CurrentThreadId()) << 40);
}

// Safe on any thread: for the kernel's error numbers, both C libraries return a constant.
std::string ErrorText(int error) { return std::strerror(error); }

bool HasFirstStderr() { return IdentityOf(STDERR_FILENO) == stderr_at_start; }

void Warn(const std::string& message) {
  const std::string line = "profiler: " + message + "\n";
  pollfd ready{STDERR_FILENO, POLLOUT, 0};
  if (poll(&ready, 1, 0) != 1 || ready.revents != POLLOUT || !HasFirstStderr()) return;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

int StartThread(void* (*run)(void*), void* argument, pthread_t* thread) {
  constexpr size_t kStackSize = size_t{512} << 10;  // musl's default is too small for the demangler.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(thread, &attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return error;
}

void NameThisThread(const std::string& name) { prctl(PR_SET_NAME, name.c_str()); }

LazyMemory::LazyMemory(size_t size)
    : data_(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
      size_(size) {
  if (data_ == MAP_FAILED) {
    data_ = nullptr;
    return;
  }
  madvise(data_, size_, MADV_NOHUGEPAGE);  // With huge pages, one touched byte would cost 2 MB.
}

LazyMemory::~LazyMemory() {
  if (data_ != nullptr) munmap(data_, size_);
}

MemoryCopier::MemoryCopier() : process_id_(getpid()) {
  int copy = 0;
  needs_pipe_ = !CopyDirectly(process_id_, AddressOf(&process_id_), &copy, sizeof copy);
  if (needs_pipe_) OpenPipe();
}

void MemoryCopier::OpenPipe() {
  read_end_ = {};
  write_end_ = {};
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
  read_end_ = Descriptor(ends[0]);
  write_end_ = Descriptor(ends[1]);
}

bool MemoryCopier::Copy(Address from, void* to, size_t size) {
  return needs_pipe_ ? CopyThroughPipe(from, to, size) : CopyDirectly(process_id_, from, to, size);
}

// Writes the memory to a pipe and reads it back. This is for containers that forbid process_vm_readv.
bool MemoryCopier::CopyThroughPipe(Address from, void* to, size_t size) {
  if (read_end_.Get() < 0 || write_end_.Get() < 0) OpenPipe();
  for (size_t done = 0; done < size;) {
    const long written = syscall(SYS_write, write_end_.Get(), from + done, std::min(size - done, kPageSize));
    if (written <= 0) return false;
    if (read(read_end_.Get(), static_cast<char*>(to) + done, static_cast<size_t>(written)) != written)
      return false;
    done += static_cast<size_t>(written);
  }
  return true;
}

void Wakeup::Notify() {
  if (is_notified_.exchange(1) == 0)
    syscall(SYS_futex, &is_notified_, kFutexWakePrivate, 1, nullptr, nullptr, 0);
}

void Wakeup::Wait(Nanos at_most) {
  const timespec timeout{at_most / kSecond, at_most % kSecond};
  syscall(SYS_futex, &is_notified_, kFutexWaitPrivate, 0, &timeout, nullptr, 0);
  is_notified_.exchange(0);
}

}  // namespace profiler::os
