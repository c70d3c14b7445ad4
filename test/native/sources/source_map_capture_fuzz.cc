// Feeds arbitrary bytes to source map capture as a map, and to its decoders as a URL. No input reaches the
// disk: the script has no path, and maps are captured without sources.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "sources/json_outline.h"
#include "sources/local_files.h"
#include "sources/source_map_capture.h"

namespace profiler {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

CapturedSourceMap CaptureInline(std::string_view map) {
  std::string url = "data:,";
  for (const char c : map) url += c == '%' ? "%25" : std::string(1, c);
  return CaptureSourceMap("", "", url, false);
}

void CheckMap(std::string_view map) {
  const CapturedSourceMap captured = CaptureInline(map);
  if (captured.status != CapturedSourceMap::Status::kSaved) return;
  JsonOutline json;
  Require(json.Parse(captured.content) == JsonOutline::Result::kValid);
  for (JsonOutline::Index value = 0; value < json.size(); ++value)
    Require(!json.Member(value, "sourcesContent"));
  Require(CaptureInline(captured.content).content == captured.content);
}

void CheckUrl(const std::string& url) {
  CaptureSourceMap("", "", "data:" + url, false);
  for (const std::string& path : PathsOfUrl(url, "/folder")) {
    Require(StartsWith(path, "/") && NormalizePath(path) == path);
  }
}

}  // namespace
}  // namespace profiler

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input(data, data + size);
  profiler::CheckMap(input);
  // These let a short run without a corpus get past the check that the text is a source map.
  const std::string members = R"("version":3,"mappings":"","sources":["a.ts"],"sourcesContent":["a"])";
  profiler::CheckMap("{" + members + input + "}");
  profiler::CheckMap(R"({"sourcesContent":)" + input + "," + members + "}");
  profiler::CheckMap(R"({"version":3,"sections":[{"map":{)" + members + R"(,"x":)" + input + "}}]}");
  profiler::CheckUrl(input);
  profiler::CheckUrl("file:" + input);
  profiler::FileBytesToUtf8("\xFF\xFE" + input);
  return 0;
}
