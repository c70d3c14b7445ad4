#include "platform/parent_signal.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace profiler::parent_signal {
namespace {

struct sigaction debugger_action;
// The process whose next signal is ignored, or 0.
std::atomic<pid_t> ignored_sender{0};

void OnDebuggerSignal(int signal, siginfo_t* info, void* context) {
  pid_t sender = info->si_pid;
  if (sender != 0 && ignored_sender.compare_exchange_strong(sender, 0)) return;
  if ((debugger_action.sa_flags & SA_SIGINFO) != 0) {
    debugger_action.sa_sigaction(signal, info, context);
  } else {
    // Node's handler is set this way. It declares three parameters, and uses none.
    debugger_action.sa_handler(signal);
  }
}

}  // namespace

bool IgnoreNext() {
  struct sigaction action {};
  sigaction(SIGUSR1, nullptr, &action);
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
  ignored_sender = getppid();
  if (action.sa_sigaction == OnDebuggerSignal) return true;
  // The program has replaced our handler with one that may call it. Calling that one in turn could never end.
  if (debugger_action.sa_handler != nullptr) return false;
  debugger_action = action;
  action.sa_sigaction = OnDebuggerSignal;
  // Without SA_RESTART, even an ignored signal would make a blocking read fail.
  action.sa_flags |= SA_SIGINFO | SA_RESTART;
  return sigaction(SIGUSR1, &action, nullptr) == 0;
}

}  // namespace profiler::parent_signal
