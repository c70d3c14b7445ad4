#include "capture/sample_ring.h"

#include <sys/resource.h>

#include <array>
#include <thread>

#include "capture/schedule.h"
#include "support/check.h"

namespace profiler {
namespace {

// Of a size that divides no capacity, so that the end of the ring splits it at every byte in turn.
using Odd = std::array<uint8_t, 13>;

Odd OddOf(uint64_t number) {
  Odd odd{};
  for (size_t i = 0; i < odd.size(); i++) odd.at(i) = static_cast<uint8_t>(number * 31 + i);
  return odd;
}

template <typename T>
T Take(SampleRing& ring) {
  T value{};
  ring.Take(&value, sizeof value);
  return value;
}

TEST(RingShowsNothingUntilItIsCommitted) {
  SampleRing ring(64);
  EXPECT(ring.Begin(8));
  ring.Put(uint64_t{1});
  EXPECT_EQ(ring.used(), 0);
  EXPECT(ring.TryPush(uint64_t{2}));
  EXPECT_EQ(ring.used(), 8);
  EXPECT_EQ(Take<uint64_t>(ring), 2);
}

TEST(FullRingRefusesAndKeepsWhatItHas) {
  SampleRing ring(64);
  EXPECT(!ring.Begin(65));
  for (uint64_t i = 0; i < 8; i++) EXPECT(ring.TryPush(i));
  EXPECT(!ring.TryPush('x'));
  EXPECT_EQ(Take<uint64_t>(ring), 0);
  EXPECT(!ring.TryPush(OddOf(0)));
  EXPECT(ring.TryPush(uint64_t{8}));
  for (uint64_t i = 1; i <= 8; i++) EXPECT_EQ(Take<uint64_t>(ring), i);
  EXPECT_EQ(ring.used(), 0);
}

TEST(RingWrapsInsideAValue) {
  SampleRing ring(64);
  ring.TryPush(OddOf(0));
  for (uint64_t i = 0; i < 200; i++) {
    EXPECT(ring.TryPush(OddOf(i + 1)));
    EXPECT(Take<Odd>(ring) == OddOf(i));
  }
}

// The pages that the thread first touches while 4 MB go through a ring of that size.
long PagesTouched(bool lets_it_empty) {
  constexpr size_t kPages = 1024;
  using Page = std::array<char, kPageSize>;
  const auto faults = [] {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
  };
  SampleRing ring(kPages * kPageSize);
  Page page{};
  if (!lets_it_empty) ring.TryPush(page);
  const long before = faults();
  for (size_t i = 0; i < kPages; i++) {
    ring.TryPush(page);
    ring.Take(page.data(), page.size());
  }
  return faults() - before;
}

TEST(EmptyRingStartsOverAtItsFirstPage) { EXPECT(4 * PagesTouched(true) < PagesTouched(false)); }

TEST(RingCarriesRecordsBetweenTwoThreads) {
  constexpr uint64_t kRecords = 20000;
  constexpr uint64_t kMostParts = 9;
  // The first is often full and the second often empty.
  for (const size_t capacity : {size_t{1} << 11, size_t{1} << 20}) {
    SampleRing ring(capacity);
    const auto pause = [] { std::this_thread::sleep_for(std::chrono::microseconds(20)); };
    std::thread writer([&] {
      Random random(1);
      for (uint64_t number = 0; number < kRecords; number++) {
        const uint64_t parts = random() % kMostParts;
        while (!ring.Begin(sizeof parts + parts * sizeof(Odd))) pause();
        ring.Put(parts);
        for (uint64_t i = 0; i < parts; i++) ring.Put(OddOf(number + i));
        ring.Commit();
        if (number % 100 == 0) pause();
      }
    });
    Random random(1);
    uint64_t wrong = 0;
    for (uint64_t number = 0; number < kRecords; number++) {
      const uint64_t parts = random() % kMostParts;
      while (ring.used() == 0) pause();
      if (ring.used() < sizeof parts + parts * sizeof(Odd) || Take<uint64_t>(ring) != parts) wrong++;
      for (uint64_t i = 0; i < parts; i++) wrong += Take<Odd>(ring) == OddOf(number + i) ? 0 : 1;
    }
    writer.join();
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(ring.used(), 0);
  }
}

}  // namespace
}  // namespace profiler
