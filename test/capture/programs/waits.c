// An addon whose functions each wait for 60 ms in one way, and say how the call ended and whether it lasted.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <node_api.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { kMillis = 60, kNanos = kMillis * 1000000, kLarge = 16 << 20 };
static const struct timespec kTimeout = {0, kNanos};
static char large[kLarge];

static long Nanosleep(void) { return nanosleep(&kTimeout, NULL); }
static long ClockNanosleep(void) { return clock_nanosleep(CLOCK_MONOTONIC, 0, &kTimeout, NULL); }
static long Usleep(void) { return usleep(kMillis * 1000); }
static long Poll(void) { return poll(NULL, 0, kMillis); }
static long Select(void) { return select(0, NULL, NULL, NULL, &(struct timeval){0, kMillis * 1000}); }
static long RawNanosleep(void) { return syscall(SYS_nanosleep, &kTimeout, NULL); }
static long RawFutex(void) { return syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, &kTimeout); }
static long LookedUp(void) { return ((int (*)(useconds_t))dlsym(RTLD_DEFAULT, "usleep"))(kMillis * 1000); }

// An empty mask lets every signal in.
static long Ppoll(void) { return ppoll(NULL, 0, &kTimeout, &(sigset_t){0}); }
static long Pselect(void) { return pselect(0, NULL, NULL, NULL, &kTimeout, &(sigset_t){0}); }
static long EpollPwait(void) {
  return epoll_pwait(epoll_create1(EPOLL_CLOEXEC), &(struct epoll_event){0}, 1, kMillis, &(sigset_t){0});
}

static long Sigtimedwait(void) {
  sigset_t wanted;
  sigfillset(&wanted);
  sigdelset(&wanted, SIGCHLD);
  return sigtimedwait(&wanted, NULL, &kTimeout);
}

static long SemTimedwait(void) {
  sem_t never;
  struct timespec until;
  sem_init(&never, 0, 0);
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += (until.tv_nsec + kNanos) / 1000000000;
  until.tv_nsec = (until.tv_nsec + kNanos) % 1000000000;
  return sem_timedwait(&never, &until);
}

static int SilentSocket(void) {
  int ends[2];
  const struct timeval timeout = {0, (kMillis + 20) * 1000};  // The kernel counts it in coarse ticks.
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
  return ends[0];
}
static long TimedRead(void) { return read(SilentSocket(), large, 1); }
static long TimedRecv(void) { return recv(SilentSocket(), large, 1, 0); }

// Each of these reads from a socket that is non-blocking, and then makes that descriptor's number block.
static int UsedSocket(void) {
  const int fd = SilentSocket();
  fcntl(fd, F_SETFL, O_NONBLOCK);
  return read(fd, large, 1) == -1 ? fd : -1;
}
static long AfterFcntl(void) {
  const int fd = UsedSocket();
  fcntl(fd, F_SETFL, 0);
  return read(fd, large, 1);
}
static long AfterIoctlOnCopy(void) {
  const int fd = UsedSocket();
  ioctl(dup(fd), FIONBIO, &(int){0});
  return read(fd, large, 1);
}
static long AfterChangeByChild(void) {
  const int fd = UsedSocket();
  const pid_t child = fork();
  if (child == 0) _exit(fcntl(fd, F_SETFL, 0));
  waitpid(child, NULL, 0);
  return read(fd, large, 1);
}
static long AfterDup2(void) { return read(dup2(SilentSocket(), UsedSocket()), large, 1); }
static long AfterClose(void) { return close(UsedSocket()) == 0 ? TimedRead() : 0; }
static long AfterRawClose(void) { return syscall(SYS_close, UsedSocket()) == 0 ? TimedRead() : 0; }
static long AfterFclose(void) { return fclose(fdopen(UsedSocket(), "r")) == 0 ? TimedRead() : 0; }

static void* DrainLater(void* fd) {
  static char piece[1 << 16];
  usleep(kMillis * 1000);
  while (read((int)(long)fd, piece, sizeof piece) > 0) continue;
  return NULL;
}
static long LargeWrite(void) {
  int ends[2];
  pthread_t reader;
  if (pipe(ends) != 0) return -1;
  pthread_create(&reader, NULL, DrainLater, (void*)(long)ends[0]);
  const long written = write(ends[1], large, 1 << 20);
  close(ends[1]);
  return written;
}
static long LargeRead(void) { return Usleep() + read(open("/dev/zero", O_RDONLY), large, kLarge); }

// The host's own signal, sent to this thread again and again until the call has ended.
static pthread_t waiter, sender;
static _Atomic int is_waiting;
static sigjmp_buf way_out;
static void* SendSignals(void* unused) {
  for (usleep(kMillis * 1000); is_waiting; usleep(kMillis * 1000)) pthread_kill(waiter, SIGALRM);
  return unused;
}
static void BeginSignals(void (*handler)(int)) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_NODEFER}, NULL);
  waiter = pthread_self();
  is_waiting = 1;
  pthread_create(&sender, NULL, SendSignals, NULL);
}
static long EndSignals(long result) {
  const int error = errno;
  is_waiting = 0;
  pthread_join(sender, NULL);
  errno = error;
  return result;
}
static void PollInHandler(int signal) { poll(NULL, 0, signal - SIGALRM); }
static void JumpOut(int signal) {
  if (!is_waiting) return;
  is_waiting = 0;
  siglongjmp(way_out, signal);
}

static long Interrupted(void) {
  BeginSignals(PollInHandler);
  return EndSignals(nanosleep(&(struct timespec){100, 0}, NULL));
}
static long Sigsuspend(void) {
  BeginSignals(PollInHandler);
  return EndSignals(sigsuspend(&(sigset_t){0}));
}
static long Jumped(int restores_mask) {
  if (sigsetjmp(way_out, restores_mask) != 0) return EndSignals(7);
  BeginSignals(JumpOut);
  return sleep(100);
}
static long JumpedWithMask(void) { return Jumped(1); }
static long JumpedWithoutMask(void) { return Jumped(0); }

static long InForkedChild(void) {
  sigset_t all;
  sigfillset(&all);
  const pid_t child = fork();
  if (child == 0) _exit(sigprocmask(SIG_SETMASK, &all, NULL) + (int)Usleep());
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

static long WithSignalsBlocked(void) {
  sigset_t all, before, after;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  Usleep();
  pthread_sigmask(SIG_SETMASK, &before, &after);
  return sigismember(&after, SIGPROF) + sigismember(&after, SIGURG);
}

#define WAY(name) \
  { #name, name }
static const struct {
  const char* name;
  long (*wait)(void);
} kWays[] = {
    WAY(Nanosleep),
    WAY(ClockNanosleep),
    WAY(Usleep),
    WAY(Poll),
    WAY(Select),
    WAY(RawNanosleep),
    WAY(RawFutex),
    WAY(LookedUp),
    WAY(Ppoll),
    WAY(Pselect),
    WAY(EpollPwait),
    WAY(Sigtimedwait),
    WAY(SemTimedwait),
    WAY(TimedRead),
    WAY(TimedRecv),
    WAY(AfterFcntl),
    WAY(AfterIoctlOnCopy),
    WAY(AfterChangeByChild),
    WAY(AfterDup2),
    WAY(AfterClose),
    WAY(AfterRawClose),
    WAY(AfterFclose),
    WAY(LargeWrite),
    WAY(LargeRead),
    WAY(Interrupted),
    WAY(Sigsuspend),
    WAY(JumpedWithoutMask),
    WAY(JumpedWithMask),
    WAY(InForkedChild),
    WAY(WithSignalsBlocked),
};

static long Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static napi_value Run(napi_env env, napi_callback_info info) {
  void* index;
  napi_get_cb_info(env, info, NULL, NULL, NULL, &index);
  const long start = Now();
  const long result = kWays[(long)index].wait();
  const char* error = result == -1 ? strerror(errno) : "";
  char text[100];
  snprintf(text, sizeof text, "%ld %s, %s", result, error, Now() - start >= kNanos ? "lasted" : "cut short");
  napi_value value;
  napi_create_string_utf8(env, text, NAPI_AUTO_LENGTH, &value);
  return value;
}

static napi_value SleepForever(napi_env env, napi_callback_info info) {
  sleep(1000);
  return NULL;
}

NAPI_MODULE_INIT() {
  napi_value ways, function;
  napi_create_object(env, &ways);
  for (size_t i = 0; i < sizeof kWays / sizeof *kWays; i++) {
    napi_create_function(env, NULL, 0, Run, (void*)i, &function);
    napi_set_named_property(env, ways, kWays[i].name, function);
  }
  napi_create_function(env, NULL, 0, SleepForever, NULL, &function);
  napi_set_named_property(env, exports, "ways", ways);
  napi_set_named_property(env, exports, "sleepForever", function);
  return exports;
}
