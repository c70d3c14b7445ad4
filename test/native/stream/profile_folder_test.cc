#include "stream/profile_folder.h"

#include <unistd.h>

#include <list>

#include "support/check.h"
#include "support/temp_folder.h"

namespace profiler::test {
namespace {

// With its header, a file of this fills 25 blocks.
constexpr size_t kFileBytes = 100000;
// A tenth of the cap is kept free.
constexpr uint64_t kRoomForThree = uint64_t{3} * 25 * 4096 * 10 / 9 + 1;

std::string Name(int second) { return ProfileFolder::FileName(second * kSecond, "0123abcd", second); }

os::Descriptor Fill(ProfileFolder& folder, int second) {
  os::Descriptor file = folder.Create(Name(second));
  const std::string bytes(kFileBytes, 'x');
  EXPECT(write(file.Get(), bytes.data(), bytes.size()) == kFileBytes);
  return file;
}

TEST(FilesAreNamedByTheirStartInUtc) {
  EXPECT_EQ(ProfileFolder::FileName(1709251199 * kSecond + 999 * kMillisecond, "0123abcd", 7),
            "profile-20240229-235959-" + std::to_string(getpid()) + "-0123abcd-7.prof");
}

TEST(WritersThatShareAFolderRemoveTheOldestFilesThatNobodyIsWriting) {
  const TempFolder temp;
  ProfileFolder first(temp.path(), kRoomForThree, kSecond);
  ProfileFolder second(temp.path(), kRoomForThree, kSecond);
  os::Descriptor still_open = Fill(first, 0);
  for (int time = 1; time <= 9; time++) Fill(time % 2 == 0 ? first : second, time);
  EXPECT(temp.Names() == std::set({Name(0), Name(7), Name(8), Name(9)}));
  still_open = {};
  Fill(second, 10);
  EXPECT(temp.Names() == std::set({Name(7), Name(8), Name(9), Name(10)}));
}

TEST(TheCapHoldsWhileManyFilesGrow) {
  constexpr uint64_t kCap = 20 * kFileBytes;
  constexpr int kOldFiles = 17;
  constexpr int kWriters = 12;
  const TempFolder temp;
  for (int time = 0; time < kOldFiles; time++) temp.Write(Name(time), std::string(kFileBytes, 'x'));
  std::list<std::pair<ProfileFolder, os::Descriptor>> writers;
  for (int time = kOldFiles; time < kOldFiles + kWriters; time++) {
    auto& [folder, file] =
        writers.emplace_back(std::piecewise_construct, std::tuple(temp.path(), kCap, kSecond), std::tuple());
    file = folder.Create(Name(time));
  }
  const std::string bytes(kFileBytes / 50, 'x');
  for (int round = 0; round < 50; round++) {
    for (auto& [folder, file] : writers) {
      folder.NoteWritten(write(file.Get(), bytes.data(), bytes.size()));
      uint64_t total = 0;
      for (const auto& entry : std::filesystem::directory_iterator(temp.path())) total += entry.file_size();
      EXPECT(total <= kCap);
    }
  }
  EXPECT(temp.Names().count(Name(kOldFiles - 1)) == 1);
}

TEST(FilesDatedInTheFutureGoFirst) {
  const TempFolder temp;
  for (int day = 1; day <= 3; day++) {
    const Nanos time = os::Now() + os::WallClockOffset() + Nanos{day} * 86400 * kSecond;
    temp.Write(ProfileFolder::FileName(time, "0123abcd", 0), std::string(kFileBytes, 'x'));
  }
  ProfileFolder folder(temp.path(), kRoomForThree, kSecond);
  for (int time = 0; time <= 3; time++) Fill(folder, time);
  EXPECT(temp.Names() == std::set({Name(0), Name(1), Name(2), Name(3)}));
}

TEST(TheLastFileStaysEvenIfItIsOverTheCap) {
  const TempFolder temp;
  ProfileFolder folder(temp.path(), kFileBytes / 2, kSecond);
  for (int time = 0; time <= 3; time++) Fill(folder, time);
  EXPECT(temp.Names() == std::set({Name(2), Name(3)}));
}

TEST(NothingElseInTheFolderIsCountedOrRemoved) {
  const TempFolder temp;
  std::set<std::string> others = {"notes.txt",
                                  "profile-19700101-000000-1.prof",
                                  "profile-19700101-000000-1-thread2.prof",
                                  Name(0) + ".keep",
                                  "old-" + Name(0),
                                  "profile-19700101-000000-1-0123abcg-0.prof"};
  for (const std::string& name : others) temp.Write(name, std::string(kRoomForThree, 'x'));
  std::filesystem::create_symlink("notes.txt", temp.path() + "/" + Name(0));
  std::filesystem::create_directory(temp.path() + "/" + Name(1));
  ProfileFolder folder(temp.path(), kRoomForThree, kSecond);
  for (int time = 2; time <= 6; time++) Fill(folder, time);
  others.insert({Name(0), Name(1), Name(3), Name(4), Name(5), Name(6)});
  EXPECT(temp.Names() == others);
}

}  // namespace
}  // namespace profiler::test
