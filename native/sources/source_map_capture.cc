#include "sources/source_map_capture.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>

#include "base/text_decoding.h"
#include "sources/json_outline.h"
#include "sources/local_files.h"
#include "sources/map_cleaner.h"
#include "sources/script_names.h"

namespace profiler {
namespace {

using Index = JsonOutline::Index;
using Type = JsonOutline::Type;
using Status = CapturedSourceMap::Status;

// docs/reference/source-maps.md states these limits.
constexpr size_t kMaxMapBytes = size_t{128} << 20;
constexpr size_t kMaxOriginalBytes = size_t{16} << 20;
constexpr size_t kMaxOriginalBytesPerMap = size_t{64} << 20;
constexpr size_t kMaxOriginalsPerMap = 10000;
// One file is enough to find webpack's context folder. Tries are limited, as each looks in every folder above
// the script.
constexpr size_t kMaxWebpackProbes = 8;

// Reads a file only if it is source code, since a map can name any file and profiles get shared.
std::optional<std::string> ReadSourceCode(const std::string& path, size_t& byte_budget) {
  if (!IsSourceCodeFile(path)) return std::nullopt;
  FileText file = ReadTextFile(path, std::min(byte_budget, kMaxOriginalBytes));
  byte_budget -= std::min(byte_budget, file.text.size());
  if (file.error != nullptr || file.text.find('\0') != std::string::npos) return std::nullopt;
  return std::move(file.text);
}

FileText DecodeDataUrl(std::string_view url) {
  constexpr std::string_view kBase64 = ";base64";
  const size_t comma = url.find(',');
  if (comma == std::string_view::npos) return {"", "is not a valid data URL"};
  if (url.size() > kMaxMapBytes) return {"", "is past the size limit"};
  const std::string_view data = url.substr(comma + 1);
  if (comma < kBase64.size() || LowerCase(url.substr(comma - kBase64.size(), kBase64.size())) != kBase64) {
    return {DecodePercents(data)};
  }
  std::optional<std::string> text =
      data.find('%') == std::string_view::npos ? DecodeBase64(data) : DecodeBase64(DecodePercents(data));
  return text ? FileText{std::move(*text)} : FileText{"", "is not valid base64"};
}

// Drops a byte order mark, and the line with which servers keep a map from running as a script.
void RemovePreamble(std::string& text) {
  if (StartsWith(text, kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (StartsWith(text, ")]}")) text.erase(0, text.find_first_of("\r\n{"));
}

// Returns the maps that hold mappings: the root, or the maps in its sections. Gives nothing if any of them is
// not a source map.
std::optional<std::vector<Index>> PlainMaps(const JsonOutline& json) {
  const std::optional<Index> version = json.Member(0, "version");
  const std::string_view number = version ? json.Raw(*version) : "";
  if (number != "3" && number != "3.0" && number != "\"3\"") return std::nullopt;
  std::vector<Index> plain;
  std::vector<Index> pending{0};
  while (!pending.empty()) {
    const Index map = pending.back();
    pending.pop_back();
    if (const std::optional<Index> sections = json.Member(map, "sections", Type::kArray)) {
      for (Index section = *sections + 1; section < json.Next(*sections); section = json.Next(section)) {
        const std::optional<Index> inner = json.Member(section, "map", Type::kObject);
        if (!inner) return std::nullopt;
        pending.push_back(*inner);
      }
    } else if (json.Member(map, "mappings", Type::kString) && json.Member(map, "sources", Type::kArray)) {
      plain.push_back(map);
    } else {
      return std::nullopt;
    }
  }
  return plain;
}

struct SourceEntry {
  Index entry;
  std::optional<Index> root;
  bool has_content;
};

// Calls `visit` with each entry of the maps' `sources` until it returns false.
template <typename Visitor>
void ForEachSource(const JsonOutline& json, const std::vector<Index>& maps, Visitor visit) {
  for (const Index map : maps) {
    const Index sources = json.Member(map, "sources").value_or(0);
    const std::optional<Index> root = json.Member(map, "sourceRoot", Type::kString);
    const std::optional<Index> contents = json.Member(map, "sourcesContent", Type::kArray);
    Index content = contents ? *contents + 1 : 0;
    const Index contents_end = contents ? json.Next(*contents) : 0;
    for (Index entry = sources + 1; entry < json.Next(sources); entry = json.Next(entry)) {
      const bool has_content = content < contents_end && json.Is(content, Type::kString);
      if (content < contents_end) content = json.Next(content);
      if (json.Is(entry, Type::kString) && !visit(SourceEntry{entry, root, has_content})) return;
    }
  }
}

// Joins the sourceRoot and the entry, as src/wire/source-url.ts does. The result is empty if it is too long
// to name a file.
std::string SourceUrl(const JsonOutline& json, const SourceEntry& source) {
  const size_t root_bytes = source.root ? json.Raw(*source.root).size() : 0;
  if (json.Raw(source.entry).size() + root_bytes > kMaxFileUrlBytes) return "";
  std::string entry(WithoutMark(SavedName(json.String(source.entry))));
  const std::string root(source.root ? WithoutMark(SavedName(json.String(*source.root))) : "");
  if (root.empty() || !UrlScheme(entry).empty()) return entry;
  const std::string prefix = root + (root.back() == '/' ? "" : "/");
  if (!StartsWith(entry, "/")) return prefix + entry;
  return StartsWith(entry, prefix) ? entry : prefix + entry.substr(1);
}

// The path in turbopack:///[project]/path, or in webpack://package/./path?query, where the package's name may
// be empty or have a scope.
std::optional<std::string> BundledPath(std::string_view url) {
  for (const std::string_view project : {"turbopack:///[project]/", "turbopack://[project]/"}) {
    if (StartsWith(url, project)) return "./" + std::string(url.substr(project.size()));
  }
  constexpr std::string_view kScheme = "webpack://";
  if (!StartsWith(url, kScheme)) return std::nullopt;
  url = url.substr(0, url.find('?')).substr(kScheme.size());
  size_t slash = url.find('/');
  if (slash != std::string_view::npos && url[0] == '@' && !StartsWith(url.substr(slash), "/.")) {
    slash = url.find('/', slash + 1);
  }
  if (slash == std::string_view::npos) return std::nullopt;
  return std::string(url.substr(slash + 1));
}

// webpack and Turbopack name sources relative to a context folder, and leave that folder out of the map. This
// takes the nearest folder above the script in which one of the sources exists.
std::optional<std::string> FindWebpackContext(const JsonOutline& json, const std::vector<Index>& maps,
                                              const std::string& script) {
  std::optional<std::string> context;
  size_t entries = 0;
  size_t probes = 0;
  ForEachSource(json, maps, [&](const SourceEntry& source) {
    const std::optional<std::string> path = BundledPath(SourceUrl(json, source));
    // Skip packages and paths that start with "..", since those can be found from more than one folder.
    if (path && StartsWith(*path, "./") && path->find("node_modules/") == std::string::npos) {
      ++probes;
      for (std::string folder = script; !context && folder != "/";) {
        folder = FolderOf(folder);
        const std::string candidate = NormalizePath(folder + "/" + *path);
        if (candidate != script && IsRegularFile(candidate)) context = folder;
      }
    }
    return !context && probes < kMaxWebpackProbes && ++entries < kMaxOriginalsPerMap;
  });
  return context;
}

std::vector<OriginalSource> ReadOriginals(const JsonOutline& json, const std::vector<Index>& maps,
                                          const std::optional<std::string>& folder,
                                          const std::optional<std::string>& webpack_context) {
  // An original is saved under its entry in `sources`. So an entry that means different files in different
  // sections gets no text.
  std::map<std::string, std::optional<std::string>> url_of_entry;
  size_t byte_budget = kMaxOriginalBytesPerMap;
  size_t entries = 0;
  ForEachSource(json, maps, [&](const SourceEntry& source) {
    if (source.has_content) return true;
    const std::string url = SourceUrl(json, source);
    if (!url.empty()) {
      const std::string entry = SavedName(json.String(source.entry));
      std::optional<std::string>& known = url_of_entry.emplace(entry, url).first->second;
      if (known != url) known.reset();
    }
    return ++entries < kMaxOriginalsPerMap;
  });

  std::vector<OriginalSource> originals;
  for (const auto& [entry, url] : url_of_entry) {
    if (!url) continue;
    const std::optional<std::string> in_webpack = BundledPath(*url);
    for (const std::string& path :
         PathsOfUrl(in_webpack.value_or(*url), in_webpack ? webpack_context : folder)) {
      if (std::optional<std::string> content = ReadSourceCode(path, byte_budget)) {
        originals.push_back({entry, std::move(*content)});
        break;
      }
    }
  }
  return originals;
}

void AddWebpackContext(const std::string& folder, std::string& map) {
  map.insert(map.rfind('}'), ",\"x_webpackContext\":" + JsonString(folder));
}

std::optional<std::string> ScriptPath(std::string_view script_name, std::string_view source_url) {
  std::optional<std::string> path = LocalPath(source_url);
  return path ? path : LocalPath(script_name);
}

CapturedSourceMap Unreadable(std::string location, std::string_view fault) {
  return {Status::kUnreadable, std::move(location), "it " + std::string(fault), {}, "", false};
}

}  // namespace

CapturedSourceMap CaptureSourceMap(std::string_view script_name, std::string_view source_url,
                                   std::string_view map_url, bool keep_sources) {
  const std::optional<std::string> script = ScriptPath(script_name, source_url);
  std::optional<std::string> folder = script ? std::optional(FolderOf(*script)) : std::nullopt;
  const bool is_inline = UrlScheme(map_url) == "data";
  std::string location;
  FileText file;
  if (is_inline) {
    file = DecodeDataUrl(map_url);
  } else {
    const std::vector<std::string> paths = PathsOfUrl(WithoutMark(SavedName(map_url)), folder);
    if (paths.empty()) {
      const bool lacks_base = !folder && UrlScheme(map_url).empty();
      return Unreadable("", lacks_base ? "is relative to a script that has no path" : "is not a local file");
    }
    location = !IsRegularFile(paths.front()) && IsRegularFile(paths.back()) ? paths.back() : paths.front();
    folder = FolderOf(location);
    file = ReadTextFile(location, kMaxMapBytes);
  }
  if (file.error != nullptr) return Unreadable(location, file.error);

  RemovePreamble(file.text);
  JsonOutline json;
  const JsonOutline::Result parsed = json.Parse(file.text);
  if (parsed == JsonOutline::Result::kInvalid) return Unreadable(location, "is not valid JSON");
  if (parsed != JsonOutline::Result::kValid)
    return Unreadable(location, "is past the limits on nesting or size");
  const std::optional<std::vector<Index>> maps = PlainMaps(json);
  if (!maps) return Unreadable(location, "is not a version 3 source map");

  const std::optional<std::string> context = script ? FindWebpackContext(json, *maps, *script) : std::nullopt;
  MapCleaner cleaner(json);
  CapturedSourceMap captured{Status::kSaved, location, cleaner.Clean(false), {}, "", false};
  if (context) AddWebpackContext(*context, captured.content);
  if (!keep_sources) return captured;

  captured.bare_content = std::exchange(captured.content, {});
  captured.had_private_names = cleaner.has_changed_a_name();
  captured.originals = ReadOriginals(json, *maps, folder, context);
  if (is_inline && !context && !captured.had_private_names) {
    captured.status = Status::kInlineInSource;
    return captured;
  }
  captured.content = captured.had_private_names ? cleaner.Clean(true) : std::move(file.text);
  if (context) AddWebpackContext(*context, captured.content);
  return captured;
}

}  // namespace profiler
