#ifndef PROFILER_HOLDERS_SURVIVOR_H_
#define PROFILER_HOLDERS_SURVIVOR_H_

#include "base/address.h"

namespace profiler {

// A sampled allocation that is alive.
struct Survivor {
  uint64_t number;
  // The tagged address of an object, or that of a buffer's bytes.
  Address address;
  bool is_off_heap;
};

}  // namespace profiler

#endif  // PROFILER_HOLDERS_SURVIVOR_H_
