#include "engine/memory_sampler.h"

#include <utility>

#include "engine/allocation_folding.h"

namespace profiler {
namespace {

// A full collection moves all young objects to the old generation, and V8 ends the process if they do not fit
// its limit. The program alone might never have come to that, so the limit gives way while this exists.
class YieldingHeapLimit {
 public:
  explicit YieldingHeapLimit(v8::Isolate* isolate) : isolate_(isolate) {
    isolate_->AddNearHeapLimitCallback(Raise, this);
  }
  // V8 puts the old limit back, or the lowest that leaves the heap some room.
  ~YieldingHeapLimit() { isolate_->RemoveNearHeapLimitCallback(Raise, old_limit_); }
  YieldingHeapLimit(const YieldingHeapLimit&) = delete;
  YieldingHeapLimit& operator=(const YieldingHeapLimit&) = delete;

 private:
  static size_t Raise(void* data, size_t limit, size_t) {
    YieldingHeapLimit& self = *static_cast<YieldingHeapLimit*>(data);
    if (self.old_limit_ == 0) self.old_limit_ = limit;
    return limit + self.whole_heap_limit_;
  }

  static size_t LimitOfBothGenerations(v8::Isolate* isolate) {
    v8::HeapStatistics heap;
    isolate->GetHeapStatistics(&heap);
    return heap.heap_size_limit();
  }

  v8::Isolate* const isolate_;
  const size_t whole_heap_limit_ = LimitOfBothGenerations(isolate_);
  // 0 until it has been raised.
  size_t old_limit_ = 0;
};

}  // namespace

MemorySampler::MemorySampler(v8::Isolate* isolate, const Layout& layout, std::shared_ptr<MemoryLog> log,
                             RecordBirth record_birth)
    : isolate_(isolate),
      layout_(layout),
      log_(std::move(log)),
      record_birth_(std::move(record_birth)),
      objects_(isolate, *log_),
      heap_(isolate, layout.v8, [this](Address object, size_t size) { OnHeapAllocation(object, size); }) {}

std::string MemorySampler::Prepare() {
  if (!failure_) failure_ = FindFailure();
  return *failure_;
}

std::string MemorySampler::FindFailure() {
  constexpr uint64_t kTrialGap = uint64_t{1} << 26;
  if (!objects_.FindMaps(layout_)) return "V8's maps for free memory were not found";
  if (!heap_.Start(kTrialGap)) return "V8's heap sampler is not where this release expects it";
  heap_.Stop();
  if (!BufferObserver::HookAllocatorOf(isolate_))
    return "other code has replaced the allocator of ArrayBuffers";
  may_be_folded_ = !StopFoldingAllocations(isolate_, layout_);
  return {};
}

void MemorySampler::SetGap(uint64_t gap) {
  if (gap == gap_ || !failure_ || !failure_->empty()) return;
  gap_ = gap;
  if (gap == 0) {
    heap_.Stop();
    buffers_.reset();
    return objects_.Clear();
  }
  heap_.Start(gap);
  if (buffers_) return buffers_->SetGap(gap);
  buffers_.emplace(gap, log_, [this](size_t size) {
    RawAllocation allocation;
    allocation.size = size;
    allocation.is_off_heap = true;
    return Record(allocation);
  });
}

void MemorySampler::AfterCollection(bool is_full) {
  if (is_sampling()) objects_.LogDeaths(is_full);
}

std::vector<Survivor> MemorySampler::Survivors() {
  std::vector<Survivor> survivors;
  objects_.ListSurvivors(survivors);
  if (buffers_) buffers_->ListSurvivors(survivors);
  return survivors;
}

void MemorySampler::CollectGarbage() {
  const YieldingHeapLimit limit(isolate_);
  // An ordinary collection leaves dead buffers to a helper thread, which may free them after the recording
  // has ended. One under memory pressure frees them at once, but it costs more and V8 often adds a second.
  if (buffers_ && buffers_->has_living_samples()) {
    isolate_->MemoryPressureNotification(v8::MemoryPressureLevel::kCritical);
  } else {
    heap_.CollectGarbage();
  }
}

uint64_t MemorySampler::Record(RawAllocation allocation) {
  allocation.number = last_number_ + 1;
  allocation.gap = gap_;
  return record_birth_(allocation) ? ++last_number_ : 0;
}

// Generated code gets bare memory from a runtime function whose two arguments are the size and some flags.
bool MemorySampler::IsInlineAllocation(size_t size) const {
  const Address exit_fp = Load(layout_.isolate.exit_fp_slot);
  const Address size_slot = exit_fp + field::kFrameArguments + kWordSize;
  return layout_.isolate.stack.Contains(exit_fp) && layout_.isolate.stack.Contains(size_slot) &&
         Load(size_slot) == Address{size} << kSmiShift;
}

void MemorySampler::OnHeapAllocation(Address object, size_t size) {
  RawAllocation allocation;
  allocation.size = size;
  allocation.is_inline = IsInlineAllocation(size);
  allocation.may_be_folded = may_be_folded_;
  if (const uint64_t number = Record(allocation); number != 0)
    objects_.Add(number, object, size, may_be_folded_);
}

}  // namespace profiler
