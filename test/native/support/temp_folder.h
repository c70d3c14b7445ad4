#ifndef PROFILER_TEST_TEMP_FOLDER_H_
#define PROFILER_TEST_TEMP_FOLDER_H_

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "support/fuzz.h"

namespace profiler::test {

// A new folder, removed with all that it holds when this goes.
class TempFolder {
 public:
  TempFolder() { Require(mkdtemp(path_.data()) != nullptr); }
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::string& path() const { return path_; }

  std::set<std::string> Names() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path_))
      names.insert(entry.path().filename());
    return names;
  }

  std::string Read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path_ + "/" + name).rdbuf();
    return bytes.str();
  }

  void Write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path_ + "/" + name) << bytes;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "profiler-test-XXXXXX";
};

}  // namespace profiler::test

#endif  // PROFILER_TEST_TEMP_FOLDER_H_
