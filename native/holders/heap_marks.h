#ifndef PROFILER_HOLDERS_HEAP_MARKS_H_
#define PROFILER_HOLDERS_HEAP_MARKS_H_

#include <array>
#include <unordered_map>
#include <vector>

#include "platform/os.h"

namespace profiler {

// Keeps two marks for each object on the heap, in one byte for every 64 bytes. It also remembers which pages
// the kernel has called readable.
class HeapMarks {
 public:
  enum Mark : uint8_t { kVisited = 1, kWanted = 2 };

  bool IsReadable(Address address) { return RegionOf(address) != nullptr; }

  // An address that cannot be read counts as visited.
  uint8_t Get(Address object) {
    const Region* region = RegionOf(object);
    return region == nullptr ? uint8_t{kVisited} : (region->marks[ByteOf(object)] >> ShiftOf(object)) & 3;
  }

  void Set(Address object, Mark mark) {
    if (Region* region = RegionOf(object)) region->marks[ByteOf(object)] |= mark << ShiftOf(object);
  }

  size_t bytes() const { return regions_.size() * sizeof(Region); }

 private:
  static constexpr size_t kRegionSize = 64 * kPageSize;
  // No object that a program can hold is smaller, so no two share their marks.
  static constexpr size_t kSmallestObject = 2 * kWordSize;
  static constexpr size_t kObjectsPerByte = 4;
  static constexpr size_t kRecentRegions = 8192;

  struct Region {
    uint64_t readable_pages = 0;
    std::array<uint8_t, kRegionSize / kSmallestObject / kObjectsPerByte> marks{};
  };
  struct Recent {
    Address number = 0;
    // A copy, so that most reads need not touch the region.
    uint64_t readable_pages = 0;
    Region* region = nullptr;
  };

  static size_t ByteOf(Address object) { return object % kRegionSize / kSmallestObject / kObjectsPerByte; }
  static size_t ShiftOf(Address object) { return 2 * (object / kSmallestObject % kObjectsPerByte); }
  static uint64_t PageBitOf(Address address) { return uint64_t{1} << (address % kRegionSize / kPageSize); }

  // Null if the address cannot be read.
  Region* RegionOf(Address address) {
    const Address number = address / kRegionSize;
    Recent& recent = recent_[number % kRecentRegions];
    if (recent.number == number && (recent.readable_pages & PageBitOf(address)) != 0) return recent.region;
    return LookUp(address, recent);
  }

  [[gnu::noinline]] Region* LookUp(Address address, Recent& recent) {
    const Address number = address / kRegionSize;
    auto known = regions_.find(number);
    if (known == regions_.end() || (known->second.readable_pages & PageBitOf(address)) == 0) {
      if (address / kPageSize == unreadable_page_ || !os::IsReadable(address)) {
        unreadable_page_ = address / kPageSize;
        return nullptr;
      }
      known = regions_.try_emplace(number).first;
      known->second.readable_pages |= PageBitOf(address);
    }
    recent = {number, known->second.readable_pages, &known->second};
    return recent.region;
  }

  std::unordered_map<Address, Region> regions_;
  std::vector<Recent> recent_{kRecentRegions};
  // The last one that was met. Newer versions of V8 keep the value of an array's holes on such a page.
  Address unreadable_page_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_HOLDERS_HEAP_MARKS_H_
