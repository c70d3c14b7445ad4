#include "support/check.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

namespace profiler::test {
namespace {

constexpr int kMostFailuresShown = 5;
constexpr unsigned kHangSeconds = 300;

int failures_in_test = 0;

std::vector<std::pair<const char*, void (*)()>>& Tests() {
  static std::vector<std::pair<const char*, void (*)()>> tests;
  return tests;
}

}  // namespace

bool Register(const char* name, void (*run)()) noexcept {
  Tests().emplace_back(name, run);
  return true;
}

void Compare(const std::string& actual, const std::string& expected, const char* what, const char* file,
             int line) {
  if (actual == expected || ++failures_in_test > kMostFailuresShown) return;
  std::printf("%s:%d: %s\n  expected: %.500s\n  actual:   %.500s\n", file, line, what, expected.c_str(),
              actual.c_str());
}

}  // namespace profiler::test

int main(int count, char** arguments) {
  namespace test = profiler::test;
  int status = EXIT_SUCCESS;
  for (const auto& [name, run] : test::Tests()) {
    if (count > 1 && std::string_view(name).find(arguments[1]) == std::string_view::npos) continue;
    test::failures_in_test = 0;
    alarm(test::kHangSeconds);
    run();
    std::printf("%s %s\n", test::failures_in_test == 0 ? "ok" : "not ok", name);
    if (std::fflush(stdout) != 0 || test::failures_in_test != 0) status = EXIT_FAILURE;
  }
  return status;
}
