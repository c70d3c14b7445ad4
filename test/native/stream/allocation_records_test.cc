#include "stream/allocation_records.h"

#include "support/check.h"
#include "support/stream_reader.h"

namespace profiler::test {
namespace {

std::string Describe(const AllocationRecord& birth) {
  return Show(birth.number) + " at " + Show(birth.time) + ": " + Show(birth.size) + " in " +
         Show(birth.context) + (birth.is_off_heap ? ", off the heap" : "") +
         (birth.is_carried ? ", carried" : "");
}

TEST(AllocationsAreReadBackWhereverTheirRecordsAreCut) {
  const std::vector<AllocationRecord> births = {
      {3, -7200 * kSecond, 16, 0, 0, 0, false, true},
      {4, 5 * kMicrosecond, uint64_t{1} << 33, 0, 0, 9, true, false},
      {uint64_t{1} << 40, kSecond, 24, 0, 0, 0, false, false}};
  for (size_t cut = 0; cut < births.size(); cut++) {
    StreamBuilder stream;
    StreamReader reader;
    for (size_t i = 0; i < births.size(); i++) {
      stream.allocations().AddBirth(births[i]);
      if (i == cut) reader.ReadPayloads(stream.TakePayloads());
    }
    // Deaths come in any order.
    for (const size_t i : {2, 0}) stream.allocations().AddDeath(births[i].number, 2 * kSecond);
    reader.ReadPayloads(stream.TakePayloads());

    EXPECT_EQ(reader.births().size(), births.size());
    for (size_t i = 0; i < births.size(); i++)
      EXPECT_EQ(Describe(reader.births().at(i)), Describe(births[i]));
    EXPECT(reader.deaths() == std::vector({births[2].number, births[0].number}));
    EXPECT(stream.TakePayloads().empty());
  }
}

}  // namespace
}  // namespace profiler::test
