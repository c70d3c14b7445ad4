// Finds where a search of the heap begins. Call these on the heap's own thread.
#ifndef PROFILER_HOLDERS_ROOTS_H_
#define PROFILER_HOLDERS_ROOTS_H_

#include <vector>

#include "resolve/heap_reader.h"

namespace profiler {

// The objects that Node and addons hold strongly. Everything that waits for an event is behind one of them.
// `any_handle` is the place of one global handle. Empty if the handles are not laid out as expected.
std::vector<Address> StronglyHeldObjects(HeapReader& heap, Address any_handle);

struct RunningCall {
  Address function;
  Address context;
  // Its local variables are among these words. In optimized code, so are raw numbers and stale pointers.
  AddressRange slots;
};

// The calls of JavaScript functions on this thread's stack, outermost first.
std::vector<RunningCall> RunningCalls(const Layout& layout, HeapReader& heap);

}  // namespace profiler

#endif  // PROFILER_HOLDERS_ROOTS_H_
