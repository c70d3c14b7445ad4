#ifndef PROFILER_ENGINE_ISOLATE_PROBE_H_
#define PROFILER_ENGINE_ISOLATE_PROBE_H_

#include <v8.h>

#include <string>

#include "layout/v8_layout.h"

namespace profiler {

// Fills in the layout and verifies it. It runs a small script, and compares the stack that the sampler reads
// with the one that V8 reports. Returns why this isolate cannot be sampled, or nothing.
std::string ProbeIsolate(v8::Isolate* isolate, Layout* layout);

}  // namespace profiler

#endif  // PROFILER_ENGINE_ISOLATE_PROBE_H_
