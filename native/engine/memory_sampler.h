#ifndef PROFILER_ENGINE_MEMORY_SAMPLER_H_
#define PROFILER_ENGINE_MEMORY_SAMPLER_H_

#include <v8.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "capture/raw_sample.h"
#include "engine/buffer_observer.h"
#include "engine/heap_observer.h"
#include "engine/watched_objects.h"

namespace profiler {

// Samples one thread's allocations at random bytes, on the heap and outside it, and watches each sample until
// it dies. Call it on that thread.
class MemorySampler {
 public:
  // Puts the current stack in the ring, as that of this allocation. Returns false to leave it out.
  using RecordBirth = std::function<bool(const RawAllocation&)>;

  MemorySampler(v8::Isolate* isolate, const Layout& layout, std::shared_ptr<MemoryLog> log,
                RecordBirth record_birth);

  // Returns why this thread's allocations cannot be sampled, or nothing. It changes V8's flags.
  std::string Prepare();
  // Sets the mean bytes between samples. 0 stops sampling, and must be set before the isolate ends. Any other
  // gap is ignored unless `Prepare` has succeeded.
  void SetGap(uint64_t gap);
  bool is_sampling() const { return gap_ > 0; }

  // Logs the types of the newest samples, which otherwise wait for the next collection.
  void LookAtObjects() { objects_.Look(false); }
  void BeforeCollection(bool is_full) { objects_.Look(is_full); }
  void AfterCollection(bool is_full);
  // The samples that are not known to have died. The addresses are good until the next collection.
  std::vector<Survivor> Survivors();
  // Makes a full collection. When it returns, the deaths that it found are logged.
  void CollectGarbage();

 private:
  std::string FindFailure();
  void OnHeapAllocation(Address object, size_t size);
  bool IsInlineAllocation(size_t size) const;
  // Returns the sample's number, or 0 if it was left out.
  uint64_t Record(RawAllocation allocation);

  v8::Isolate* const isolate_;
  const Layout& layout_;
  const std::shared_ptr<MemoryLog> log_;
  const RecordBirth record_birth_;
  WatchedObjects objects_;
  HeapObserver heap_;
  std::optional<BufferObserver> buffers_;
  // What `Prepare` found. It is unset until then.
  std::optional<std::string> failure_;
  bool may_be_folded_ = false;
  uint64_t gap_ = 0;
  uint64_t last_number_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_ENGINE_MEMORY_SAMPLER_H_
