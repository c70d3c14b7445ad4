// The lines that the listener and its clients exchange. docs/internals/attach.md describes them.
#ifndef PROFILER_STANDBY_REQUEST_H_
#define PROFILER_STANDBY_REQUEST_H_

#include <optional>
#include <string>
#include <string_view>

#include "platform/os.h"

namespace profiler::standby {

constexpr size_t kLongestRequest = 128;

struct Request {
  // The rate. It is a whole number because parsing a fraction depends on the host's locale.
  int64_t millihertz = 0;
  Nanos duration = 0;
  std::string clock;
  bool wants_sources = false;
  std::string run;
  // The mean bytes between sampled allocations, or 0 to sample none.
  int64_t memory_gap = 0;

  // The JSON members that this request adds to a stream's description.
  std::string Fields(bool keeps_sources) const;
};

// Takes a line without its newline.
std::optional<Request> ParseRequest(std::string_view line);

std::string StatusLine(std::string_view status);

}  // namespace profiler::standby

#endif  // PROFILER_STANDBY_REQUEST_H_
