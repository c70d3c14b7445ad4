#ifndef PROFILER_STREAM_ALLOCATION_RECORDS_H_
#define PROFILER_STREAM_ALLOCATION_RECORDS_H_

#include <utility>

#include "platform/os.h"
#include "stream/records.h"

namespace profiler {

struct AllocationRecord {
  uint64_t number;
  // The time since the stream began.
  Nanos time;
  uint64_t size;
  Id stack;
  Id labels;
  uint32_t context;
  bool is_off_heap;
  // Whether it was born in an earlier part of the series, and is still alive.
  bool is_carried;
};

// Encodes the births, types and deaths of one stream's sampled allocations.
class AllocationRecords {
 public:
  void AddBirth(const AllocationRecord& birth) {
    constexpr unsigned kIsOffHeap = 1;
    constexpr unsigned kIsCarried = 2;
    constexpr unsigned kHasContext = 4;
    constexpr unsigned kHasLabels = 8;
    RecordBody& body = births_.Begin(birth.number);
    body.Int(births_.StepTo(birth.time));
    body.Uint((birth.is_off_heap ? kIsOffHeap : 0) + (birth.is_carried ? kIsCarried : 0) +
              (birth.context != 0 ? kHasContext : 0) + (birth.labels != 0 ? kHasLabels : 0));
    body.Uint(birth.size).Uint(birth.stack);
    if (birth.context != 0) body.Uint(birth.context);
    if (birth.labels != 0) body.Uint(birth.labels);
  }
  void AddType(uint64_t number, Id type) { types_.Begin(number).Uint(type); }
  void AddDeath(uint64_t number, Nanos time) { deaths_.Begin(number).Int(deaths_.StepTo(time)); }

  // Passes each record that is not empty to `add`, births first, and starts new ones.
  template <typename Add>
  void Take(Add add) {
    const auto take = [&](RecordType type, Entries& entries) {
      const Entries taken = std::exchange(entries, {});
      if (!taken.body.bytes().empty()) add(type, taken.body);
    };
    take(RecordType::kAllocations, births_);
    take(RecordType::kTypes, types_);
    take(RecordType::kDeaths, deaths_);
  }

 private:
  // The body of one record. Numbers and times are written as steps from those of the entry before.
  struct Entries {
    RecordBody body;
    uint64_t last_number = 0;
    int64_t last_micros = 0;

    RecordBody& Begin(uint64_t number) {
      return body.Int(static_cast<int64_t>(number - std::exchange(last_number, number)));
    }
    int64_t StepTo(Nanos time) {
      return time / kMicrosecond - std::exchange(last_micros, time / kMicrosecond);
    }
  };

  Entries births_;
  Entries types_;
  Entries deaths_;
};

}  // namespace profiler

#endif  // PROFILER_STREAM_ALLOCATION_RECORDS_H_
