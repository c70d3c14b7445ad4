// Finds a script's source map and original files, so that they can be saved with it. Runs on the collector
// thread: it reads only regular files, within fixed limits, and never uses the network.
#ifndef PROFILER_SOURCES_SOURCE_MAP_CAPTURE_H_
#define PROFILER_SOURCES_SOURCE_MAP_CAPTURE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profiler {

struct OriginalSource {
  std::string entry;  // As in the saved map's `sources`, with JSON escapes decoded.
  std::string content;
};

struct CapturedSourceMap {
  enum class Status { kSaved = 0, kInlineInSource = 1, kUnreadable = 2 };  // As in docs/internals/format.md.
  Status status;
  std::string location;
  std::string content;
  std::vector<OriginalSource> originals;
  // The map without its source text. It is set only with `keep_sources`, as `content` is otherwise the same.
  std::string bare_content;
  // Whether a URL in the map had a part that is not saved, such as a password. If the map is inline, it must
  // then be masked in the script's source.
  bool had_private_names;
};

// `script_name` and `source_url` are UTF-8. `map_url` is the script's sourceMappingURL as V8 parsed it, and
// is never empty. Without `keep_sources`, every sourcesContent is removed and no original file is read.
CapturedSourceMap CaptureSourceMap(std::string_view script_name, std::string_view source_url,
                                   std::string_view map_url, bool keep_sources);

}  // namespace profiler

#endif  // PROFILER_SOURCES_SOURCE_MAP_CAPTURE_H_
