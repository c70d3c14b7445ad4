#include "standby/request.h"

#include <algorithm>
#include <charconv>

namespace profiler::standby {
namespace {

constexpr std::string_view kProtocol = "profiler 1 ";
constexpr int64_t kMillihertzInHertz = 1000;
constexpr int64_t kFastestHertz = 10000;
constexpr int64_t kLongestMillis = int64_t{500} * 3600 * 1000;
constexpr int64_t kSmallestGap = 4'000;
constexpr int64_t kLargestGap = 64'000'000;

std::string_view TakeWord(std::string_view* line) {
  const std::string_view word = line->substr(0, line->find(' '));
  line->remove_prefix(std::min(line->size(), word.size() + 1));
  return word;
}

// Returns the next word as a number, or 0 if it is not a number in the range.
int64_t TakeNumber(std::string_view* line, int64_t least, int64_t most) {
  const std::string_view word = TakeWord(line);
  int64_t number = 0;
  const char* end = word.data() + word.size();
  const bool is_whole = std::from_chars(word.data(), end, number).ptr == end;
  return is_whole && number >= least && number <= most ? number : 0;
}

}  // namespace

std::string Request::Fields(bool keeps_sources) const {
  const std::string fraction = std::to_string(kMillihertzInHertz + millihertz % kMillihertzInHertz).substr(1);
  return R"("rate":)" + std::to_string(millihertz / kMillihertzInHertz) + "." + fraction + R"(,"clock":")" +
         clock + R"(","sources":)" + (keeps_sources ? "true" : "false") + R"(,"run":")" + run + '"' +
         (memory_gap > 0 ? R"(,"memoryGap":)" + std::to_string(memory_gap) : "");
}

std::optional<Request> ParseRequest(std::string_view line) {
  if (line.substr(0, kProtocol.size()) != kProtocol) return {};
  line.remove_prefix(kProtocol.size());
  Request request;
  request.millihertz = TakeNumber(&line, kMillihertzInHertz, kFastestHertz * kMillihertzInHertz);
  request.duration = TakeNumber(&line, 1, kLongestMillis) * kMillisecond;
  request.clock = TakeWord(&line);
  const std::string_view sources = TakeWord(&line);
  request.wants_sources = sources == "1";
  request.run = TakeWord(&line);
  const bool wants_memory = !line.empty();
  if (wants_memory) request.memory_gap = TakeNumber(&line, kSmallestGap, kLargestGap);
  // The words go into JSON without escaping, so only known characters are accepted.
  const bool is_valid = request.millihertz > 0 && request.duration > 0 &&
                        (request.clock == "wall" || request.clock == "cpu") &&
                        (sources == "0" || sources == "1") && !request.run.empty() &&
                        request.run.find_first_not_of("0123456789abcdef-") == std::string::npos &&
                        wants_memory == (request.memory_gap > 0) && line.empty();
  if (!is_valid) return {};
  return request;
}

std::string StatusLine(std::string_view status) { return std::string(kProtocol).append(status) + '\n'; }

}  // namespace profiler::standby
