#ifndef PROFILER_BASE_WORD_MAP_H_
#define PROFILER_BASE_WORD_MAP_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace profiler {

// A hash table whose keys are words other than 0, and whose values are small.
//
// The collector finds the CPU's caches cold each time that it wakes. A lookup here misses them once, where
// one in a std::unordered_map misses them three times.
template <typename Value>
class WordMap {
 public:
  size_t size() const { return size_; }

  // Null if there is none. The pointer is valid until the next `Set`.
  const Value* Find(uint64_t key) const {
    const Entry& entry = entries_[SlotOf(key)];
    return entry.key == 0 ? nullptr : &entry.value;
  }

  // Starts to load what `Find` will read, so that the misses of several lookups overlap.
  void Prefetch(uint64_t key) const { __builtin_prefetch(&entries_[FirstSlotOf(key)]); }

  // Returns the value. A key of 0 is not kept.
  Value Set(uint64_t key, Value value) {
    if (key == 0) return value;
    if (4 * size_ >= 3 * entries_.size()) Grow();
    Entry& entry = entries_[SlotOf(key)];
    if (entry.key == 0) size_++;
    entry = {key, value};
    return value;
  }

  // Keeps the memory if it was well used, since as many keys are likely to come again.
  void Clear() {
    if (8 * size_ < entries_.size()) entries_ = std::vector<Entry>(kFewestSlots);
    std::fill(entries_.begin(), entries_.end(), Entry{});
    size_ = 0;
  }

 private:
  static constexpr size_t kFewestSlots = 16;

  struct Entry {
    uint64_t key = 0;
    Value value{};
  };

  size_t FirstSlotOf(uint64_t key) const {
    // The high bits of the product depend on every bit of the key.
    return key * 0x9e3779b97f4a7c15 >> (__builtin_clzll(entries_.size()) + 1);
  }

  // The slot that holds the key, or the empty one where it belongs.
  size_t SlotOf(uint64_t key) const {
    size_t slot = FirstSlotOf(key);
    while (entries_[slot].key != key && entries_[slot].key != 0) slot = (slot + 1) & (entries_.size() - 1);
    return slot;
  }

  void Grow() {
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
      if (entry.key != 0) entries_[SlotOf(entry.key)] = entry;
    }
  }

  // Its size is a power of two.
  std::vector<Entry> entries_ = std::vector<Entry>(kFewestSlots);
  size_t size_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_BASE_WORD_MAP_H_
