#include "stream/recent_samples.h"

#include "support/check.h"
#include "support/stream_reader.h"

namespace profiler::test {
namespace {

// A stream that holds its samples. Sample n comes at n µs, in a stack that spells n in binary.
class HeldStream {
 public:
  HeldStream() {
    stream_.HoldSamples();
    for (const char* digit : {"0", "1"})
      stream_.Frame(stream_.Function({FunctionKind::kJavaScript, 0, {digit}}));
  }

  static std::string Spelling(uint64_t n) {
    std::string text;
    for (; n != 0; n /= 2) text += std::string(text.empty() ? "" : " ") + (n % 2 == 0 ? "0" : "1");
    return text;
  }

  void Run(int samples) {
    for (int i = 0; i < samples; i++) {
      Id in_use = 0;
      stream_.held()->Compact(&in_use);
      most_stacks_ = std::max(most_stacks_, stream_.held()->stack_count());
      const Nanos time = static_cast<Nanos>(++count_) * kMicrosecond;
      Id stack = 0;
      for (uint64_t n = count_; n != 0; n /= 2) stack = stream_.Stack(stack, 1 + n % 2);
      stream_.AddSample({time, 0, SampleKind::kJavaScript, ThreadState::kUser, stack, 1, 0});
      if (count_ % 100 == 0) stream_.AddAwait({time, count_, stack});
    }
  }

  bool Release(Nanos from_micros) {
    const bool is_whole = stream_.Release(from_micros * kMicrosecond);
    Read();
    return is_whole;
  }

  const StreamReader& Read() {
    reader_.ReadPayloads(stream_.TakePayloads());
    return reader_;
  }

  size_t CountMisspelt() const {
    size_t wrong = 0;
    for (const SampleRecord& sample : reader_.samples())
      wrong += reader_.Describe(sample.stack) != Spelling(static_cast<uint64_t>(sample.time / kMicrosecond))
                   ? 1
                   : 0;
    for (const AwaitRecord& await : reader_.awaits())
      wrong += reader_.Describe(await.stack) != Spelling(await.number) ? 1 : 0;
    return wrong;
  }

  size_t most_stacks() const { return most_stacks_; }

 private:
  StreamBuilder stream_;
  StreamReader reader_;
  uint64_t count_ = 0;
  size_t most_stacks_ = 0;
};

TEST(HeldSamplesAreWrittenOnlyWhenReleasedAndOnlyOnce) {
  HeldStream stream;
  stream.Run(2000);
  EXPECT_EQ(stream.Read().samples().size() + stream.Read().stack_count(), 0);
  EXPECT(stream.Release(1801));
  EXPECT_EQ(stream.Read().samples().size(), 200 + RecentSamples::kLeadIn);
  EXPECT_EQ(stream.Read().awaits().size(), 2);
  stream.Run(100);
  EXPECT(stream.Release(0));
  EXPECT_EQ(stream.Read().samples().size(), 2100);
  EXPECT_EQ(stream.Read().awaits().size(), 21);
  EXPECT_EQ(stream.CountMisspelt(), 0);
}

TEST(HeldSamplesStayInBoundsAndTellOfWhatWasLost) {
  constexpr int kSamples = 3 * RecentSamples::kMaxSamples;
  HeldStream stream;
  stream.Run(kSamples);
  EXPECT(stream.most_stacks() <= RecentSamples::kMaxStacks);
  EXPECT(stream.Release(kSamples - 1000));
  EXPECT_EQ(stream.CountMisspelt(), 0);
  EXPECT(!stream.Release(0));
  EXPECT(stream.Read().samples().size() <= RecentSamples::kMaxSamples);
}

}  // namespace
}  // namespace profiler::test
