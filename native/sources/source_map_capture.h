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
  enum class Status { kSaved = 0, kInlineInSource = 1, kUnreadable = 2 };  // As in docs/format.md.
  Status status;
  std::string location;
  std::string content;
  std::vector<OriginalSource> originals;
  // With keep_sources, what `content` would be without it.
  std::string bare_content;
  // Whether a URL in the map had something that is not saved. An inline map must then go from the source.
  bool had_private_names;
};

// script_name and source_url are UTF-8; map_url is the script's sourceMappingURL as V8 parsed it, never
// empty. Without keep_sources, every sourcesContent is removed and no original is read.
CapturedSourceMap CaptureSourceMap(std::string_view script_name, std::string_view source_url,
                                   std::string_view map_url, bool keep_sources);

// Node's type stripping makes no map: it blanks the types, so V8 holds `f   (x     )` for `f<T>(x as T)`.
// Call this for each script that has no sourceMappingURL, when sources are kept, and save the result as an
// `original` record; its entry is empty. Returns nothing, without touching the disk, unless the script is a
// TypeScript file.
std::optional<OriginalSource> CaptureTypeStrippedOriginal(std::string_view script_name,
                                                          std::string_view source_url);

}  // namespace profiler

#endif  // PROFILER_SOURCES_SOURCE_MAP_CAPTURE_H_
