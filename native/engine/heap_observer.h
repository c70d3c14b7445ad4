#ifndef PROFILER_ENGINE_HEAP_OBSERVER_H_
#define PROFILER_ENGINE_HEAP_OBSERVER_H_

#include <v8.h>

#include <string>

#include "layout/v8_layout.h"

// Has V8 report allocations on this thread's heap, at random bytes.
//
// V8 has no public way to add an observer of allocations. So this starts V8's own heap sampler, and replaces
// the methods of that sampler's observer. It then takes the sampler out of the one place that an isolate has
// for it, which leaves that place to `--heap-prof`, the inspector and other profilers.
namespace profiler::heap_observer {

// `object` is the address of the memory, which holds no object yet.
using Listener = void (*)(void* data, Address object, size_t size);

// Starts reporting, or changes the mean gap in bytes. Returns why it cannot, or nothing.
std::string Start(v8::Isolate* isolate, const V8Layout& v8, uint64_t gap, Listener listener, void* data);
void Stop(v8::Isolate* isolate, const V8Layout& v8);

}  // namespace profiler::heap_observer

#endif  // PROFILER_ENGINE_HEAP_OBSERVER_H_
