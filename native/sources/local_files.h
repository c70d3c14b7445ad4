// Turns URLs into local paths, and reads files. The profiled program chooses the names, so a name may lead to
// anything.
#ifndef PROFILER_SOURCES_LOCAL_FILES_H_
#define PROFILER_SOURCES_LOCAL_FILES_H_

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text_decoding.h"

namespace profiler {

// The longest file URL: PATH_MAX, with every byte percent-coded.
inline constexpr size_t kMaxFileUrlBytes = size_t{3} * 4096;

inline std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

inline bool HasExtension(std::string_view path, std::initializer_list<std::string_view> extensions) {
  const size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return false;
  return std::find(extensions.begin(), extensions.end(), LowerCase(path.substr(dot + 1))) != extensions.end();
}

inline bool IsSourceCodeName(std::string_view path) {
  return HasExtension(
      path, {"js",     "mjs",   "cjs", "jsx", "ts",   "mts",  "cts",  "tsx", "vue",   "svelte", "astro",
             "coffee", "civet", "res", "elm", "purs", "cljs", "cljc", "kt",  "scala", "dart"});
}

// Returns the scheme in lower case. It is empty for a path or a relative URL.
inline std::string UrlScheme(std::string_view url) {
  const std::string head = LowerCase(url.substr(0, 32));
  const size_t end = head.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+.-");
  return end != std::string::npos && head[end] == ':' && head[0] >= 'a' ? head.substr(0, end) : "";
}

inline std::string_view WithoutQuery(std::string_view url) { return url.substr(0, url.find_first_of("?#")); }

// Takes and gives an absolute path. ".." is resolved by name, as in a URL, and not through links.
inline std::string NormalizePath(std::string_view path) {
  std::string normal;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (part == "..") {
      normal.resize(normal.empty() ? 0 : normal.rfind('/'));
    } else if (!part.empty() && part != ".") {
      normal.append("/").append(part);
    }
  }
  return normal.empty() ? "/" : normal;
}

inline std::string FolderOf(const std::string& path) { return NormalizePath(path + "/.."); }

// Returns the file that an absolute path or a local file: URL names. Gives nothing for any other name.
inline std::optional<std::string> LocalPath(std::string_view name) {
  if (name.size() > kMaxFileUrlBytes) return std::nullopt;
  if (StartsWith(name, "/")) return NormalizePath(name);
  if (UrlScheme(name) != "file") return std::nullopt;
  name = WithoutQuery(name.substr(name.find(':') + 1));
  for (const std::string_view this_host : {"///", "//localhost/"}) {
    if (StartsWith(name, this_host)) return NormalizePath(DecodePercents(name.substr(this_host.size())));
  }
  if (StartsWith(name, "//") || !StartsWith(name, "/")) return std::nullopt;
  return NormalizePath(DecodePercents(name));
}

// Returns the paths that a URL may mean, likeliest first. There can be two, because many tools write a file's
// name without escaping it. As in any file URL, a backslash parts folders.
inline std::vector<std::string> PathsOfUrl(std::string_view url, const std::optional<std::string>& folder) {
  if (url.size() > kMaxFileUrlBytes) return {};
  if (!UrlScheme(url).empty()) {
    const std::optional<std::string> path = LocalPath(url);
    return path ? std::vector<std::string>{*path} : std::vector<std::string>{};
  }
  if (!StartsWith(url, "/") && !folder) return {};
  const std::string prefix = StartsWith(url, "/") ? "" : *folder + "/";
  std::string path(WithoutQuery(url));
  std::replace(path.begin(), path.end(), '\\', '/');
  std::vector<std::string> paths{NormalizePath(prefix + DecodePercents(path))};
  std::string literal = NormalizePath(prefix + std::string(url));
  if (literal != paths[0]) paths.push_back(std::move(literal));
  return paths;
}

struct FileText {
  std::string text;
  const char* error = nullptr;  // Completes "the file ...". Null on success.
};

inline bool IsRegularFile(const std::string& path) {
  struct stat status {};
  return path.find('\0') == std::string::npos && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

// The target of a link must be source code too.
inline bool IsSourceCodeFile(const std::string& path) {
  char target[PATH_MAX];
  return IsSourceCodeName(path) && IsRegularFile(path) && realpath(path.c_str(), target) != nullptr &&
         IsSourceCodeName(target);
}

// Check `IsRegularFile` first. The flags guard against a file that was replaced after that check.
inline int OpenToRead(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

inline FileText ReadOpenFile(int descriptor, size_t max_bytes) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return {"", "is not a regular file"};
  // Read only as many bytes as fstat reports. That keeps out the kernel's virtual files, which report 0 and
  // may never end.
  const auto size = static_cast<size_t>(status.st_size);
  if (size > max_bytes) return {"", "is past the size limit"};
  std::string bytes(size, '\0');
  size_t filled = 0;
  while (filled < size) {
    const ssize_t count = read(descriptor, &bytes[filled], size - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return {"", "could not be read"};
    if (count > 0) filled += static_cast<size_t>(count);
  }
  bytes.resize(filled);
  return {FileBytesToUtf8(std::move(bytes))};
}

inline FileText ReadTextFile(const std::string& path, size_t max_bytes) {
  // Check the type before opening, since merely opening a device or a FIFO has effects.
  if (!IsRegularFile(path)) {
    if (access(path.c_str(), F_OK) == 0) return {"", "is not a regular file"};
    return {"", errno == EACCES ? "may not be read by this user" : "does not exist"};
  }
  const int descriptor = OpenToRead(path);
  if (descriptor < 0) return {"", errno == EACCES ? "may not be read by this user" : "could not be opened"};
  FileText file = ReadOpenFile(descriptor, max_bytes);
  close(descriptor);
  return file;
}

}  // namespace profiler

#endif  // PROFILER_SOURCES_LOCAL_FILES_H_
