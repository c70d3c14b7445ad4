#include "platform/os.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <thread>

#include "resolve/heap_reader.h"
#include "support/check.h"
#include "support/fake_heap.h"

namespace profiler::test {
namespace {

void CheckCopier() {
  const Arena& arena = Arena::Get();
  std::string pattern(arena.heap.size, '\0');
  for (size_t i = 0; i < pattern.size(); i++)
    Store(arena.heap.start + i, pattern[i] = static_cast<char>(i % 251));
  os::MemoryCopier copier;
  const auto copy = [&copier](Address from, size_t size) {
    std::string bytes(size, '\0');
    return copier.Copy(from, bytes.data(), size) ? bytes : "refused";
  };
  for (const Address bad : {arena.forbidden, arena.unmapped, Address{0}, Address{1} << 63}) {
    EXPECT_EQ(copy(bad, 1), "refused");
    EXPECT_EQ(copy(bad - 8, 16), "refused");
    // Nothing of a refused copy may be left over for the next.
    EXPECT(copy(arena.heap.start + 3, pattern.size() - 3) == pattern.substr(3));
  }
}

TEST(CopierRefusesWhatCannotBeRead) { CheckCopier(); }

TEST(CopierWorksWhereItsSystemCallIsForbidden) {
  // A filter binds only the thread that sets it.
  std::thread([] {
    std::array<sock_filter, 4> steps = {{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                         {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_process_vm_readv},
                                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
                                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
    const sock_fprog filter{steps.size(), steps.data()};
    EXPECT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    EXPECT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    CheckCopier();
  }).join();
}

TEST(KernelSaysWhichPagesCanBeRead) {
  const Arena& arena = Arena::Get();
  for (const Address bad : {arena.forbidden, arena.unmapped})
    EXPECT(os::IsReadable(bad - 1) && !os::IsReadable(bad));
  for (const Address bad : {Address{0}, Address{7}, Address{1} << 63, ~Address{0}})
    EXPECT(!os::IsReadable(bad));
}

TEST(HeapReaderSeesChangesOnceItForgetsPages) {
  const FakeHeap fake(0);
  HeapReader heap(fake.v8());
  const Address across_pages = Arena::Get().heap.start + kPageSize - 2;
  Store(across_pages, std::array<char, 4>{'a', 'b', 'c', 'd'});
  EXPECT_EQ(heap.Bytes(across_pages, 4), "abcd");
  Store(across_pages + 3, 'x');
  heap.ForgetPages();
  EXPECT_EQ(heap.Bytes(across_pages, 4), "abcx");
  EXPECT_EQ(heap.Bytes(Arena::Get().forbidden - 2, 4), "");
  EXPECT_EQ(heap.TypeOf(Arena::Get().unmapped + kHeapObjectTag), -1);
}

// A lost notification would leave a thread waiting until the harness ends the run.
TEST(WakeupLosesNoNotification) {
  constexpr int kTurns = 500;
  constexpr Nanos kForEver = 3600 * kSecond;
  os::Wakeup there;
  os::Wakeup back;
  int turns = 0;
  std::thread other([&] {
    for (int i = 0; i < kTurns; i++) {
      there.Wait(kForEver);
      turns++;
      back.Notify();
    }
  });
  for (int i = 1; i <= kTurns; i++) {
    there.Notify();
    back.Wait(kForEver);
    EXPECT_EQ(turns, i);
  }
  other.join();
}

}  // namespace
}  // namespace profiler::test
