#include "sources/script_file.h"

#include <cstring>
#include <utility>

#include "sources/local_files.h"

namespace profiler {
namespace {

std::string_view WithoutEndSpace(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

bool HoldsExactly(int descriptor, std::string_view text) {
  constexpr size_t kPieceBytes = size_t{64} << 10;
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  if (static_cast<size_t>(status.st_size) != text.size()) return false;
  std::string piece(std::min(kPieceBytes, text.size()), '\0');
  while (!text.empty()) {
    const ssize_t count = read(descriptor, piece.data(), piece.size());
    if (count <= 0 || !StartsWith(text, {piece.data(), static_cast<size_t>(count)})) return false;
    text.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

}  // namespace

bool ScriptFile::Contains(std::string_view part) const {
  // Unlike `find`, this takes linear time on repetitive text.
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

std::string IgnoredMapUrl(std::string_view text) {
  constexpr std::string_view kLineComment = "//# sourceMappingURL=";
  constexpr std::string_view kBlockComment = "/*# sourceMappingURL=";
  std::string_view line = WithoutEndSpace(text);
  line.remove_prefix(line.rfind('\n') + 1);
  const bool is_block = StartsWith(line, kBlockComment) && line.find("*/") == line.size() - 2;
  if (!is_block && !StartsWith(line, kLineComment)) return "";
  line.remove_prefix(kLineComment.size());
  const std::string_view url = WithoutEndSpace(line.substr(0, line.size() - (is_block ? 2 : 0)));
  const bool is_ignored = is_block || url.find(' ') != std::string_view::npos;
  return std::string(is_ignored && UrlScheme(url) != "data" ? url : "");
}

bool IsJavaScriptFileOf(std::string_view name, std::string_view text) {
  const std::optional<std::string> path = LocalPath(name);
  if (!path || !HasExtension(*path, {"js", "mjs", "cjs"}) || !IsRegularFile(*path)) return false;
  const int descriptor = OpenToRead(*path);
  if (descriptor < 0) return false;
  const bool is_same = HoldsExactly(descriptor, text);
  close(descriptor);
  return is_same;
}

std::optional<ScriptFile> ReadScriptFile(std::string_view name, size_t max_bytes) {
  const std::optional<std::string> path = LocalPath(name);
  if (!path) return std::nullopt;
  FileText read = ReadTextFile(*path, max_bytes);
  struct stat status {};
  if (read.error != nullptr || stat(path->c_str(), &status) != 0) return std::nullopt;

  ScriptFile file;
  file.text = std::move(read.text);
  file.had_byte_order_mark = StartsWith(file.text, kByteOrderMark);
  if (file.had_byte_order_mark) file.text.erase(0, kByteOrderMark.size());
  file.is_source_code = IsSourceCodeFile(*path);
  file.is_typescript = HasExtension(*path, {"ts", "mts", "cts"});
  // A deploy may keep a file's time of modification, but it cannot keep this one.
  file.changed_at += std::chrono::duration_cast<std::chrono::system_clock::duration>(
      std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec));
  return file;
}

}  // namespace profiler
