#ifndef PROFILER_CAPTURE_SAMPLE_RING_H_
#define PROFILER_CAPTURE_SAMPLE_RING_H_

#include <algorithm>
#include <atomic>
#include <cstring>

#include "platform/os.h"

namespace profiler {

// A lock-free queue of bytes, for one writer (which may be a signal handler) and one reader at a time.
class SampleRing {
 public:
  // `capacity` is a power of two.
  explicit SampleRing(size_t capacity) : memory_(capacity), capacity_(capacity) {}

  bool is_allocated() const { return memory_.data() != nullptr; }

  // Writer: starts a record of exactly `size` bytes, if there is room for it.
  bool Begin(size_t size) {
    cursor_ = head_.load(std::memory_order_relaxed);
    const uint64_t used = cursor_ - tail_.load(std::memory_order_acquire);
    // An empty ring starts over at its first byte, so that the rest stays untouched until a burst needs it.
    if (used == 0) origin_.store(cursor_, std::memory_order_relaxed);
    return size <= capacity_ - used;
  }

  template <typename T>
  void Put(const T& value) {
    const Span span = Locate(cursor_, sizeof value);
    const auto* bytes = reinterpret_cast<const char*>(&value);
    if (span.before_wrap == sizeof value) {
      std::memcpy(span.start, bytes, sizeof value);
    } else {
      std::memcpy(span.start, bytes, span.before_wrap);
      std::memcpy(memory_.data(), bytes + span.before_wrap, sizeof value - span.before_wrap);
    }
    cursor_ += sizeof value;
  }

  void Commit() { head_.store(cursor_, std::memory_order_release); }

  template <typename T>
  bool TryPush(const T& value) {
    if (!Begin(sizeof value)) return false;
    Put(value);
    Commit();
    return true;
  }

  // The writer or the reader may call this.
  size_t used() const {
    const uint64_t tail = tail_.load(std::memory_order_acquire);
    return head_.load(std::memory_order_acquire) - tail;
  }

  // Reader: takes `size` bytes, which must be no more than `used` has reported.
  void Take(void* to, size_t size) {
    if (size == 0) return;
    const uint64_t tail = tail_.load(std::memory_order_relaxed);
    const Span span = Locate(tail, size);
    std::memcpy(to, span.start, span.before_wrap);
    std::memcpy(static_cast<char*>(to) + span.before_wrap, memory_.data(), size - span.before_wrap);
    tail_.store(tail + size, std::memory_order_release);
  }

 private:
  struct Span {
    char* start;
    size_t before_wrap;
  };

  Span Locate(uint64_t position, size_t size) const {
    const size_t offset = (position - origin_.load(std::memory_order_relaxed)) & (capacity_ - 1);
    return {static_cast<char*>(memory_.data()) + offset, std::min(size, capacity_ - offset)};
  }

  os::LazyMemory memory_;
  const size_t capacity_;
  uint64_t cursor_ = 0;
  std::atomic<uint64_t> origin_{0};
  std::atomic<uint64_t> head_{0};
  std::atomic<uint64_t> tail_{0};
};

}  // namespace profiler

#endif  // PROFILER_CAPTURE_SAMPLE_RING_H_
