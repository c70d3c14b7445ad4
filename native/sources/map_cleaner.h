// Rewrites a source map with only the members that readers use, and with its URLs as they may be saved.
// src/wire/clean-map.ts does the same, and test/wire/clean-maps.tsv holds the cases that both must pass.
#ifndef PROFILER_SOURCES_MAP_CLEANER_H_
#define PROFILER_SOURCES_MAP_CLEANER_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "sources/json_outline.h"
#include "sources/script_names.h"

namespace profiler {

inline std::string JsonString(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || c == '"' || c == '\\') {
      quoted.append("\\u00").append({kHex[byte >> 4], kHex[byte & 15]});
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

class MapCleaner {
 public:
  explicit MapCleaner(const JsonOutline& json) : json_(json) {}

  std::string Clean(bool keep_sources) {
    keep_sources_ = keep_sources;
    WriteObject(0);
    return std::exchange(out_, {});
  }

  bool has_changed_a_name() const { return has_changed_a_name_; }

 private:
  using Index = JsonOutline::Index;
  using Type = JsonOutline::Type;

  // Minifiers also list string literals among a map's `names`.
  static bool IsIdentifier(std::string_view name) {
    return std::all_of(name.begin(), name.end(), [](char c) {
      return (c & 0x80) != 0 || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
             c == '_' || c == '$' || c == '#' || c == '.';
    });
  }

  static bool IsKeptScalar(std::string_view name) {
    return name == "version" || name == "mappings" || name == "line" || name == "column" ||
           name == "x_webpackContext";
  }

  std::string SavedUrl(Index value) {
    const std::string url = json_.String(value);
    std::string saved = SavedName(url);
    has_changed_a_name_ |= saved != url;
    return saved;
  }

  void Separate() {
    if (out_.back() != '{' && out_.back() != '[') out_ += ',';
  }

  // NOLINTBEGIN(misc-no-recursion): only as deep as JsonOutline::kMaxDepth.

  // A map, a section or a section's offset.
  void WriteObject(Index object) {
    out_ += '{';
    for (Index key = object + 1; key < json_.Next(object); key = json_.Next(key + 1)) {
      const std::string name = json_.String(key);
      const Index value = key + 1;
      const bool is_string = json_.Is(value, Type::kString);
      const bool is_scalar = !json_.Is(value, Type::kObject) && !json_.Is(value, Type::kArray);
      const auto member = [&]() -> std::string& {
        Separate();
        return out_.append(JsonString(name)).append(":");
      };
      if (is_string && (name == "file" || name == "url")) {
        // These members are dropped. But if one holds a secret, the map must not be saved unchanged.
        SavedUrl(value);
      } else if (is_string && name == "sourceRoot") {
        member().append(JsonString(WithoutMark(SavedUrl(value))));
      } else if ((is_scalar && IsKeptScalar(name)) || (keep_sources_ && name == "sourcesContent")) {
        member().append(json_.Raw(value));
      } else if (json_.Is(value, Type::kObject) && (name == "map" || name == "offset")) {
        member();
        WriteObject(value);
      } else if (json_.Is(value, Type::kArray) &&
                 (name == "sources" || name == "names" || name == "sections")) {
        member();
        WriteList(name, value);
      }
    }
    out_ += '}';
  }

  void WriteList(std::string_view name, Index list) {
    out_ += '[';
    for (Index item = list + 1; item < json_.Next(list); item = json_.Next(item)) {
      Separate();
      const bool is_string = json_.Is(item, Type::kString);
      if (name == "sections" && json_.Is(item, Type::kObject)) {
        WriteObject(item);
      } else if (name == "sources" && is_string) {
        out_ += JsonString(SavedUrl(item));
      } else if (name == "names" && is_string && (keep_sources_ || IsIdentifier(json_.String(item)))) {
        out_ += json_.Raw(item);
      } else {
        out_ += "null";
      }
    }
    out_ += ']';
  }

  // NOLINTEND(misc-no-recursion)

  const JsonOutline& json_;
  bool keep_sources_ = false;
  bool has_changed_a_name_ = false;
  std::string out_;
};

}  // namespace profiler

#endif  // PROFILER_SOURCES_MAP_CLEANER_H_
