#include "platform/condition.h"

#include <ctime>

namespace profiler::os {

Condition::Condition() {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&condition_, &attributes);
  pthread_condattr_destroy(&attributes);
}

Condition::~Condition() { pthread_cond_destroy(&condition_); }

void Condition::NotifyAll() { pthread_cond_broadcast(&condition_); }

void Condition::WaitUntil(std::unique_lock<std::mutex>& guard, Nanos deadline) {
  const timespec time{deadline / kSecond, deadline % kSecond};
  pthread_cond_timedwait(&condition_, guard.mutex()->native_handle(), &time);
}

}  // namespace profiler::os
