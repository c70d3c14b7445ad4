// Reads the file that a script is named after, so that it can be compared with the text that ran. Runs on the
// collector thread. src/sampling/fallback/script-file.ts does the same.
#ifndef PROFILER_SOURCES_SCRIPT_FILE_H_
#define PROFILER_SOURCES_SCRIPT_FILE_H_

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace profiler {

struct ScriptFile {
  // UTF-8, without a byte order mark.
  std::string text;
  bool had_byte_order_mark = false;
  // Only source code may be saved, since a script can be named after any file and profiles get shared.
  bool is_source_code = false;
  bool is_typescript = false;
  std::chrono::system_clock::time_point changed_at;

  bool Contains(std::string_view part) const;
};

// The URL in a sourceMappingURL comment on the last line of a file's text, if it has a form that V8 ignores:
// a block comment, or a URL with a space. Otherwise empty.
std::string IgnoredMapUrl(std::string_view text);

// Whether `name` is the path or URL of a JavaScript file that holds exactly `text`. Most scripts are, and
// this tells so without the cost of a second copy in memory.
bool IsJavaScriptFileOf(std::string_view name, std::string_view text);

// Gives nothing unless `name` is the path or URL of a regular local file of at most `max_bytes`.
std::optional<ScriptFile> ReadScriptFile(std::string_view name, size_t max_bytes);

}  // namespace profiler

#endif  // PROFILER_SOURCES_SCRIPT_FILE_H_
