#ifndef PROFILER_CAPTURE_LIVE_HEAP_H_
#define PROFILER_CAPTURE_LIVE_HEAP_H_

#include <array>

#include "layout/v8_layout.h"
#include "platform/os.h"

namespace profiler {

// Reads V8's heap on the sampled thread, outside collections. Signal context.
//
// No page is touched before the kernel has said that it is readable. The answer is remembered only for pages
// reached through a live object, because V8 may unmap the pages of dead objects at any time.
class LiveHeap {
 public:
  // Whether the objects about to be read are known to be alive.
  void set_objects_are_live(bool are_live) {
    objects_are_live_ = are_live;
    last_checked_page_ = kNoPage;
  }

  // Called for every scavenge, so it must be cheap. Starting a new generation makes all entries stale, and
  // the table is cleared only when the number wraps around.
  void ForgetPages() {
    last_checked_page_ = kNoPage;
    if ((generation_ += kGenerationStep) == 0) pages_.fill(kNoPage);
  }

  bool IsReadable(Address address) {
    const Address page = address / kPageSize + 1;
    Address& remembered = SlotOf(page);
    if (remembered == (page | generation_) || last_checked_page_ == page) return true;
    if (!os::IsReadable(address)) return false;
    last_checked_page_ = page;
    if (objects_are_live_) remembered = page | generation_;
    return true;
  }

  // The program has run since the last sample, so nearly every read misses the CPU's caches. Prefetching lets
  // those misses overlap. A prefetch never faults.
  void Prefetch(Address address) {
    __builtin_prefetch(&SlotOf(address / kPageSize + 1));
    __builtin_prefetch(reinterpret_cast<const void*>(address));
  }

  // Starts a log of the addresses that are read, until `EndReadLog`. It first prefetches the addresses in the
  // last log, as the same reads are likely again.
  void BeginReadLog() {
    for (size_t i = 0; i < read_log_length_; i++) Prefetch(read_log_[i]);
    read_log_length_ = 0;
    read_log_limit_ = read_log_.size();
  }
  void EndReadLog() { read_log_limit_ = 0; }

  // 0 if it cannot be read. `offset` is a multiple of the word size.
  Address Field(Address object, int offset) {
    const Address address = FieldAddress(object, static_cast<size_t>(offset));
    if (!IsHeapObject(object) || !IsReadable(address)) return 0;
    if (read_log_length_ < read_log_limit_) read_log_[read_log_length_++] = address;
    return Load(address);
  }

  // The instance type, or -1 if the word is not an object.
  int TypeOf(Address object) {
    const Address word = Field(Field(object, field::kMap), field::kMapInstanceType - 4);
    return word == 0 ? -1 : static_cast<uint16_t>(word >> 32);
  }

 private:
  static constexpr Address kNoPage = 0;
  static constexpr Address kGenerationStep = Address{1} << 53;  // Above every page number.

  Address& SlotOf(Address page) { return pages_[(page ^ (page >> 12)) % pages_.size()]; }

  std::array<Address, 4096> pages_{};
  std::array<Address, 64> read_log_{};
  size_t read_log_length_ = 0;
  size_t read_log_limit_ = 0;
  Address generation_ = 0;
  Address last_checked_page_ = kNoPage;
  bool objects_are_live_ = false;
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_LIVE_HEAP_H_
