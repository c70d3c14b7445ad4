#include "sources/map_cleaner.h"

#include <fstream>
#include <sstream>
#include <string>

#include "support/check.h"

namespace profiler {
namespace {

void ExpectCleaned(const std::string& map, bool keep_sources, const std::string& cleaned, bool is_private) {
  JsonOutline json;
  const JsonOutline::Result parsed = json.Parse(map);
  EXPECT_EQ(parsed, JsonOutline::Result::kValid);
  if (parsed != JsonOutline::Result::kValid) return;
  MapCleaner cleaner(json);
  EXPECT_EQ(cleaner.Clean(keep_sources), cleaned);
  EXPECT_EQ(cleaner.has_changed_a_name(), is_private);
}

TEST(CleansMapsAsTheSharedCasesSay) {
  std::ifstream cases("test/wire/clean-maps.tsv");
  size_t count = 0;
  for (std::string line; std::getline(cases, line);) {
    if (line.find('\t') == std::string::npos) continue;
    std::istringstream columns(line);
    const auto next_column = [&columns] {
      std::string column;
      std::getline(columns, column, '\t');
      return column;
    };
    const bool keep_sources = next_column() == "sources";
    const bool is_private = next_column() == "private";
    const std::string map = next_column();
    const std::string cleaned = next_column();
    ExpectCleaned(map, keep_sources, cleaned, is_private);
    ExpectCleaned(cleaned, keep_sources, cleaned, false);
    count++;
  }
  EXPECT(count > 0);
}

}  // namespace
}  // namespace profiler
