#include "sources/script_names.h"

#include <fstream>
#include <string>

#include "support/check.h"

namespace profiler {
namespace {

TEST(SavesScriptNamesAsTheSharedCasesSay) {
  std::ifstream cases("test/wire/script-names.tsv");
  size_t count = 0;
  for (std::string line; std::getline(cases, line);) {
    const size_t tab = line.find('\t');
    if (tab == std::string::npos) continue;
    const std::string saved = line.substr(tab + 1);
    EXPECT_EQ(SavedName(line.substr(0, tab)), saved);
    EXPECT_EQ(SavedName(saved), saved);
    count++;
  }
  EXPECT(count > 0);
  EXPECT_EQ(SavedName(""), "");
}

}  // namespace
}  // namespace profiler
