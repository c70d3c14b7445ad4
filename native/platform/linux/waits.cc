// Wraps the calls that a signal would cut short. After a signal handler has run, the kernel does not restart
// a sleep, a poll or a wait with a timeout, and it ends a long transfer early (see signal(7)). Programs such
// as SQLite assume that such a call lasted its full time.
//
// The wrappers may run inside any signal handler, so they allocate nothing and take no lock.
#include "platform/waits.h"

#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include "platform/linux/interposer.h"
#include "platform/linux/non_blocking.h"
#include "platform/linux/timer_slot.h"

namespace profiler {
namespace {

// When a signal could change the outcome of a call.
enum class Risk : uint8_t {
  kAlways,
  // The first argument is a descriptor, and the call is safe if that is non-blocking.
  kIfBlocking,
  // The third argument is a size. Files are safe, and devices look for signals only between pages.
  kIfOverOnePage,
  // The first argument is an epoll descriptor. Only a timeout of 0, as the fourth, is safe.
  kIfEpollWaits,
  kIfFutexHasTimeout,
  // The function is `syscall`. Its first argument says which of the other calls it makes.
  kBySystemCall,
  // The function is a longjmp and not a wait. With it, a host's signal handler can leave a wait without
  // returning to our wrapper.
  kJumpsOut,
};

constexpr int kNone = -1;

struct WaitingFunction {
  const char* name;
  Risk risk;
  // The system call's number, to recognize the same call when it is made through `syscall`.
  long number = kNone;
  // The argument that replaces the thread's signal mask during the call.
  int mask_argument = kNone;
  // The argument that lists signals for the call to consume.
  int wanted_argument = kNone;
};

#ifdef SYS_poll
constexpr long kPoll = SYS_poll, kSelect = SYS_select, kEpollWait = SYS_epoll_wait, kPause = SYS_pause;
#else
constexpr long kPoll = kNone, kSelect = kNone, kEpollWait = kNone, kPause = kNone;
#endif
// Newer than some systems' headers, and the same on every processor.
constexpr long kEpollPwait2 = 441;

// The names with `_chk` are what _FORTIFY_SOURCE compiles a call to.
constexpr WaitingFunction kFunctions[] = {
    {"syscall", Risk::kBySystemCall},
    {nullptr, Risk::kIfFutexHasTimeout, SYS_futex},
    {nullptr, Risk::kAlways, SYS_io_getevents},

    {"nanosleep", Risk::kAlways, SYS_nanosleep},
    {"clock_nanosleep", Risk::kAlways, SYS_clock_nanosleep},
    {"usleep", Risk::kAlways},
    {"sleep", Risk::kAlways},
    {"thrd_sleep", Risk::kAlways},

    {"poll", Risk::kAlways, kPoll},
    {"__poll_chk", Risk::kAlways},
    {"ppoll", Risk::kAlways, SYS_ppoll, 3},
    {"__ppoll_chk", Risk::kAlways, kNone, 3},
    {"select", Risk::kAlways, kSelect},
    {"pselect", Risk::kAlways, kNone, 5},
    {nullptr, Risk::kAlways, SYS_pselect6},
    {"epoll_wait", Risk::kIfEpollWaits, kEpollWait},
    {"epoll_pwait", Risk::kIfEpollWaits, SYS_epoll_pwait, 4},
    {"epoll_pwait2", Risk::kAlways, kEpollPwait2, 4},

    {"pause", Risk::kAlways, kPause},
    {"sigsuspend", Risk::kAlways, SYS_rt_sigsuspend, 0},
    {"sigwait", Risk::kAlways, kNone, kNone, 0},
    {"sigwaitinfo", Risk::kAlways, kNone, kNone, 0},
    {"sigtimedwait", Risk::kAlways, SYS_rt_sigtimedwait, kNone, 0},

    {"sem_timedwait", Risk::kAlways},
    {"sem_clockwait", Risk::kAlways},
    {"semop", Risk::kAlways, SYS_semop},
    {"semtimedop", Risk::kAlways, SYS_semtimedop},
    {"msgrcv", Risk::kAlways, SYS_msgrcv},
    {"msgsnd", Risk::kAlways, SYS_msgsnd},
    {"aio_suspend", Risk::kAlways},
    {"aio_suspend64", Risk::kAlways},
    {"tcdrain", Risk::kAlways},

    {"read", Risk::kIfBlocking, SYS_read},
    {"__read_chk", Risk::kIfBlocking},
    {"readv", Risk::kIfBlocking, SYS_readv},
    {"write", Risk::kIfBlocking, SYS_write},
    {"writev", Risk::kIfBlocking, SYS_writev},
    {"recv", Risk::kIfBlocking},
    {"__recv_chk", Risk::kIfBlocking},
    {"recvfrom", Risk::kIfBlocking, SYS_recvfrom},
    {"__recvfrom_chk", Risk::kIfBlocking},
    {"recvmsg", Risk::kIfBlocking, SYS_recvmsg},
    {"recvmmsg", Risk::kIfBlocking, SYS_recvmmsg},
    {"send", Risk::kIfBlocking},
    {"sendto", Risk::kIfBlocking, SYS_sendto},
    {"sendmsg", Risk::kIfBlocking, SYS_sendmsg},
    {"sendmmsg", Risk::kIfBlocking, SYS_sendmmsg},
    {"accept", Risk::kIfBlocking, SYS_accept},
    {"accept4", Risk::kIfBlocking, SYS_accept4},
    {"connect", Risk::kIfBlocking, SYS_connect},

    {"pread", Risk::kIfOverOnePage, SYS_pread64},
    {"pread64", Risk::kIfOverOnePage},
    {"getrandom", Risk::kAlways, SYS_getrandom},
    {"sendfile", Risk::kAlways, SYS_sendfile},
    {"sendfile64", Risk::kAlways},
    {"splice", Risk::kAlways, SYS_splice},
    {"copy_file_range", Risk::kAlways, SYS_copy_file_range},

    {"longjmp", Risk::kJumpsOut},
    {"_longjmp", Risk::kJumpsOut},
    {"siglongjmp", Risk::kJumpsOut},
    {"__longjmp_chk", Risk::kJumpsOut},
};
constexpr size_t kFunctionCount = std::size(kFunctions);

std::array<std::atomic<Address>, kFunctionCount> originals{};

// Each function above takes up to seven integers or pointers and returns one. On x64 and arm64 it does no
// harm to pass on more arguments than a function has, so one type serves for all.
using AnyFunction = long (*)(long, long, long, long, long, long, long);

class Call {
 public:
  Call(size_t index, const std::array<long, 7>& words) : function_(&kFunctions[index]), words_(words) {
    original_ = originals[index].load(std::memory_order_relaxed);
    if (function_->risk != Risk::kBySystemCall) return;
    first_argument_ = 1;
    for (const WaitingFunction& candidate : kFunctions) {
      if (candidate.number != words[0] || candidate.number == kNone) continue;
      function_ = &candidate;
      break;
    }
  }

  Address original() const { return original_; }
  bool JumpsOut() const { return function_->risk == Risk::kJumpsOut; }

  long Make() const {
    const auto& [a, b, c, d, e, f, g] = words_;
    return reinterpret_cast<AnyFunction>(original_)(a, b, c, d, e, f, g);
  }

  // Whether the arguments alone show that a signal can do no harm.
  bool IsSafeByArguments() const {
    switch (function_->risk) {
      case Risk::kIfOverOnePage:
        return static_cast<size_t>(Argument(2)) <= kPageSize;
      case Risk::kIfEpollWaits:
        return static_cast<int>(Argument(3)) == 0;
      case Risk::kIfFutexHasTimeout: {
        constexpr long kOperationBits = 0x7f;
        constexpr long kWait = 0;
        constexpr long kWaitBitset = 9;
        const long operation = Argument(1) & kOperationBits;
        return (operation != kWait && operation != kWaitBitset) || Argument(3) == 0;
      }
      default:
        return function_->risk == Risk::kBySystemCall;
    }
  }

  bool IsOnNonBlockingDescriptor() const {
    return function_->risk == Risk::kIfBlocking && IsNonBlocking(static_cast<int>(Argument(0)));
  }

  int EpollDescriptor() const {
    return function_->risk == Risk::kIfEpollWaits ? static_cast<int>(Argument(0)) : kNone;
  }

  // Some calls take a set of signals to unblock or to consume. This passes them a copy of the set that keeps
  // them away from our signal.
  void KeepBlocked(int signal) {
    const bool is_mask = function_->mask_argument != kNone;
    const int argument = is_mask ? function_->mask_argument : function_->wanted_argument;
    if (signal == 0 || argument == kNone || Argument(argument) == 0) return;
    // Read only the first word of the set. The kernel reads no more, so a caller of `syscall` may have given
    // no more.
    const auto given = Load<uint64_t>(static_cast<Address>(Argument(argument)));
    signals_[0] = is_mask ? given | SignalBit(signal) : given & ~SignalBit(signal);
    words_[first_argument_ + argument] = static_cast<long>(AddressOf(signals_.data()));
  }

 private:
  long Argument(int index) const { return words_[first_argument_ + index]; }

  const WaitingFunction* function_;
  Address original_;
  std::array<long, 7> words_;
  int first_argument_ = 0;
  std::array<uint64_t, sizeof(sigset_t) / sizeof(uint64_t)> signals_{};
};

// Makes the call while the signals of `timer` and of the thread's other timers are blocked.
// NOLINTNEXTLINE(misc-no-recursion): once for each sampler on the thread, which nearly always has one.
long MakeWithSignalsBlocked(Call& call, TimerSlot* timer, Address frame) {
  if (timer == nullptr) return call.Make();
  if (!timer->BeginWrapping(frame)) return MakeWithSignalsBlocked(call, timer->next_on_thread(), frame);
  if (timer->MayFire() && call.IsOnNonBlockingDescriptor()) {
    timer->EndWrapping();
    return call.Make();
  }
  call.KeepBlocked(timer->BeginWait(call.original(), call.EpollDescriptor()));
  const long result = MakeWithSignalsBlocked(call, timer->next_on_thread(), frame);
  const int saved_errno = errno;
  timer->EndWait();
  errno = saved_errno;
  return result;
}

[[gnu::noinline]] long Wrap(size_t index, const std::array<long, 7>& words, Address frame) {
  Call call(index, words);
  TimerSlot* timer = TimerSlot::FirstOnThisThread();
  for (; timer != nullptr && call.JumpsOut(); timer = timer->next_on_thread()) timer->EndAbandonedWait();
  return timer == nullptr || call.IsSafeByArguments() ? call.Make()
                                                      : MakeWithSignalsBlocked(call, timer, frame);
}

template <size_t kIndex>
long Wrapper(long a, long b, long c, long d, long e, long f, long g) {
  constexpr bool kIsByNumber = kFunctions[kIndex].risk == Risk::kBySystemCall;
  if (kIsByNumber) BeforeSystemCall(a, b);
  const long result = Wrap(kIndex, {a, b, c, d, e, f, g}, AddressOf(__builtin_frame_address(0)));
  if (kIsByNumber) AfterSystemCall(a, c);
  return result;
}

template <size_t... kIndexes>
constexpr std::array<AnyFunction, kFunctionCount> MakeWrappers(std::index_sequence<kIndexes...>) {
  return {Wrapper<kIndexes>...};
}

}  // namespace

std::string WrapWaits() {
  if (std::string failure = TimerSlot::PrepareThreads(); !failure.empty()) return failure;
  constexpr auto kWrappers = MakeWrappers(std::make_index_sequence<kFunctionCount>());
  std::vector<Interposition> interpositions = WatchDescriptors();
  for (size_t i = 0; i < kFunctionCount; i++) {
    if (kFunctions[i].name == nullptr) continue;
    interpositions.push_back({kFunctions[i].name, reinterpret_cast<Address>(kWrappers[i]), &originals[i]});
  }
  return Interpose(interpositions);
}

}  // namespace profiler
