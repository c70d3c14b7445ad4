// A minimal test harness. Its `main`, in check.cc, runs the tests whose names contain its argument.
#ifndef PROFILER_TEST_CHECK_H_
#define PROFILER_TEST_CHECK_H_

#include <string>
#include <string_view>
#include <type_traits>

namespace profiler::test {

bool Register(const char* name, void (*run)()) noexcept;
void Compare(const std::string& actual, const std::string& expected, const char* what, const char* file,
             int line);

template <typename T>
std::string Show(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return std::to_string(static_cast<int>(value));
  } else if constexpr (std::is_arithmetic_v<T>) {
    return std::to_string(value);
  } else {
    return std::string(value);
  }
}

}  // namespace profiler::test

#define TEST(name)                                              \
  void name();                                                  \
  const bool k##name = ::profiler::test::Register(#name, name); \
  void name()

#define EXPECT_EQ(actual, expected)                                                                    \
  ::profiler::test::Compare(::profiler::test::Show(actual), ::profiler::test::Show(expected), #actual, \
                            __FILE__, __LINE__)

#define EXPECT(condition) EXPECT_EQ(static_cast<bool>(condition), true)

#endif  // PROFILER_TEST_CHECK_H_
