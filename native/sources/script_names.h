// Decides what is saved of a script's name, or of a URL in a source map. src/wire/script-names.ts has the
// same rule, and test/wire/script-names.tsv holds the cases that both must pass.
#ifndef PROFILER_SOURCES_SCRIPT_NAMES_H_
#define PROFILER_SOURCES_SCRIPT_NAMES_H_

#include <string>
#include <string_view>

namespace profiler {

inline constexpr size_t kMaxScriptNameBytes = 1024;

// Removes credentials, the query and the fragment, and ends the name with "?" if it had any. A `data:` URL
// and a name that is too long become checksums. Names are UTF-8.
std::string SavedName(std::string_view name, size_t max_bytes = kMaxScriptNameBytes);

// Removes the final "?" with which `SavedName` marks that something was left out.
inline std::string_view WithoutMark(std::string_view saved) {
  return saved.substr(0, saved.size() - (!saved.empty() && saved.back() == '?' ? 1 : 0));
}

}  // namespace profiler

#endif  // PROFILER_SOURCES_SCRIPT_NAMES_H_
