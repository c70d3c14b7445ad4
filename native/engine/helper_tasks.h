#ifndef PROFILER_ENGINE_HELPER_TASKS_H_
#define PROFILER_ENGINE_HELPER_TASKS_H_

#include <v8.h>

namespace profiler {

// While one of these exists on any thread, the tasks of V8's helper threads can be timed (see
// record/helper_time.h).
//
// V8 posts every such task through one virtual method of Node's platform. This points the platform at a copy
// of its table of methods, in which that one wraps each task. No helper gets a signal, and the last of these
// to go puts the platform's own table back.
class HelperTaskHook {
 public:
  explicit HelperTaskHook(v8::Isolate* isolate);
  ~HelperTaskHook();
  HelperTaskHook(const HelperTaskHook&) = delete;
  HelperTaskHook& operator=(const HelperTaskHook&) = delete;
};

}  // namespace profiler

#endif  // PROFILER_ENGINE_HELPER_TASKS_H_
