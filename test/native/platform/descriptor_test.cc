#include "platform/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "support/check.h"
#include "support/temp_folder.h"

namespace profiler::test {
namespace {

int Open(const std::string& path) { return open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600); }

// As a host does that closes a descriptor of ours and then opens a file.
int TakeOver(const os::Descriptor& ours, const std::string& path) {
  const int number = ours.Get();
  close(number);
  EXPECT_EQ(Open(path), number);
  return number;
}

TEST(ANumberThatHasChangedHandsIsNeitherUsedNorClosed) {
  const TempFolder temp;
  for (const char* theirs : {"/other", "/ours"}) {
    os::Descriptor ours(Open(temp.path() + "/ours"));
    const int number = TakeOver(ours, temp.path() + theirs);
    EXPECT_EQ(ours.Get(), -1);
    ours = {};
    EXPECT_EQ(close(number), 0);
  }
}

TEST(ALostFileIsOpenedAgainEvenUnderItsOldNumber) {
  const TempFolder temp;
  const std::string path = temp.path() + "/ours";
  os::Descriptor ours(Open(path));
  close(ours.Get());
  EXPECT_EQ(write(ours.GetOrReopen(path, O_WRONLY), "abc", 3), 3);
  EXPECT_EQ(std::filesystem::file_size(path), 3U);
}

TEST(AFileThatHasTakenThePathIsNotOpenedInItsPlace) {
  const TempFolder temp;
  const std::string path = temp.path() + "/ours";
  os::Descriptor ours(Open(path));
  std::filesystem::rename(path, temp.path() + "/moved");
  const int number = TakeOver(ours, path);
  EXPECT_EQ(ours.GetOrReopen(path, O_WRONLY), -1);
  EXPECT_EQ(errno, ESTALE);
  close(number);
}

}  // namespace
}  // namespace profiler::test
