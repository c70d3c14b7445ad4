#ifndef PROFILER_ENGINE_BUFFER_OBSERVER_H_
#define PROFILER_ENGINE_BUFFER_OBSERVER_H_

#include <v8.h>

#include <functional>
#include <memory>
#include <vector>

#include "capture/schedule.h"
#include "holders/survivor.h"
#include "record/memory_log.h"

namespace profiler {

// Samples the memory behind this thread's ArrayBuffers, and so its Buffers and typed arrays, at random bytes.
// It does so by replacing the virtual methods of the isolate's allocator.
class BufferObserver {
 public:
  // Records a sampled allocation of this size, and returns its number. Returns 0 to leave it out.
  using Listener = std::function<uint64_t(size_t size)>;

  // Returns false if other code has replaced the allocator's methods in a way that cannot be followed. The
  // methods are never put back, as other threads may be inside them. With no observer they only pass calls
  // on.
  static bool HookAllocatorOf(v8::Isolate* isolate);

  // Observes the calling thread until it is destroyed. `log` gets the deaths, from whichever thread frees the
  // memory.
  BufferObserver(uint64_t gap, std::shared_ptr<MemoryLog> log, Listener listener);
  ~BufferObserver();
  BufferObserver(const BufferObserver&) = delete;
  BufferObserver& operator=(const BufferObserver&) = delete;

  void SetGap(uint64_t gap);
  bool has_living_samples() const;
  void NoteAllocated(void* data, size_t size);
  void ListSurvivors(std::vector<Survivor>& survivors) const;

 private:
  const std::shared_ptr<MemoryLog> log_;
  const Listener listener_;
  Random random_{os::RandomSeed()};
  double gap_ = 0;
  double bytes_until_sample_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_ENGINE_BUFFER_OBSERVER_H_
