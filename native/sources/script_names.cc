#include "sources/script_names.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <initializer_list>
#include <vector>

#include "base/crc32.h"
#include "sources/local_files.h"

namespace profiler {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestPassword = 256;

bool Holds(std::string_view text, std::string_view part) { return text.find(part) != kNone; }

std::string Checksum(std::string_view text) {
  std::array<char, 9> digits{};
  static_cast<void>(snprintf(digits.data(), digits.size(), "%08x", Crc32(text)));
  return digits.data();
}

bool IsDataChecksum(std::string_view name) {
  return name.size() == 14 && StartsWith(name, "data:#") &&
         name.find_first_not_of("0123456789abcdef", 6) == kNone;
}

// Bundlers put a `data:` URL inside the name that they give its module.
bool HoldsDataUrl(std::string_view name) {
  const std::string lower = LowerCase(name);
  for (const char* scheme : {"data:", "data%3a"}) {
    for (const char* type : {"text/", "text%2f", "application/", "application%2f", ",", ";"}) {
      if (Holds(lower, std::string(scheme) + type)) return true;
    }
  }
  return false;
}

// These tools write a package's name and a path into a URL without escaping them.
bool IsBundlerUrl(std::string_view name) {
  return StartsWith(name, "webpack:") || StartsWith(name, "webpack-internal:") ||
         StartsWith(name, "turbopack:");
}

// The length of the `user:password@` that starts `rest`, which is what follows a URL's "//".
size_t CredentialsLength(std::string_view rest) {
  const std::string_view host = rest.substr(0, rest.find_first_of("/?#"));
  if (const size_t at = host.rfind('@'); at != kNone) return at == 0 ? 0 : at + 1;
  // A colon that is not followed by a port starts a password, which then holds an unescaped "/", "?" or "#".
  const size_t colon = host.rfind(':');
  if (colon == kNone || host[0] == '[' || host.find_first_not_of("0123456789", colon + 1) == kNone) return 0;
  const size_t at = rest.substr(0, host.size() + kLongestPassword).find('@');
  if (at == kNone || rest[at - 1] == '/') return 0;
  const bool is_in_query = rest.substr(0, at).find('=', rest.substr(0, at).find('?')) != kNone;
  return is_in_query ? 0 : at + 1;
}

std::string WithoutCredentials(std::string_view name) {
  std::string kept;
  size_t copied = 0;
  size_t slashes = name.find("//", IsBundlerUrl(name) ? name.find(':') + 2 : 0);
  for (; slashes != kNone; slashes = name.find("//", std::max(copied, slashes + 1))) {
    if (slashes > 0 && name[slashes - 1] != ':') continue;
    kept.append(name.substr(copied, slashes + 2 - copied));
    copied = slashes + 2;
    while (const size_t length = CredentialsLength(name.substr(copied))) copied += length;
  }
  return kept.append(name.substr(copied));
}

bool EndsInExtension(std::string_view text) {
  return IsSourceCodeName(text) || HasExtension(text, {"map", "json", "wasm", "html", "ejs"});
}

// Returns the index of each "?" and "#", plain or percent-coded, followed by the length of the name.
std::vector<size_t> MarksIn(std::string_view name) {
  std::vector<size_t> marks;
  for (size_t at = name.find_first_of("?#%"); at != kNone; at = name.find_first_of("?#%", at + 1)) {
    const std::string_view code = name.substr(at, 3);
    if (name[at] != '%' || code == "%3F" || code == "%3f" || code == "%23") marks.push_back(at);
  }
  marks.push_back(name.size());
  return marks;
}

// Where the query or the fragment starts, or the length of the name.
size_t QueryStart(std::string_view name) {
  const size_t url_start = UrlScheme(name).size() > 1 || StartsWith(name, "//") ? 0 : name.find("://");
  const std::vector<size_t> marks = MarksIn(name);
  const auto follows_extension = [&](size_t index) {
    const size_t start = index == 0 ? 0 : marks[index - 1];
    return EndsInExtension(name.substr(start, marks[index] - start));
  };
  size_t last_extension = marks.size() - 1;
  while (last_extension > 0 && !follows_extension(last_extension)) last_extension--;

  for (size_t index = 0; index + 1 < marks.size(); index++) {
    const size_t at = marks[index];
    if (at >= url_start && (name[at] == '?' || (name[at] == '#' && !IsBundlerUrl(name)))) return at;
    // A file's path may hold these characters too. In a path, a query needs either "?key=", or two of three
    // weaker signs: it follows an extension, no extension comes after it, and it has a "=".
    const std::string_view part = name.substr(at, marks[index + 1] - at);
    const bool has_value = Holds(part, "=");
    if (has_value && part[0] != '#' && !StartsWith(part, "%23")) return at;
    const std::array signs = {follows_extension(index), index >= last_extension, has_value};
    if (std::count(signs.begin(), signs.end(), true) >= 2) return at;
  }
  return WithoutMark(name).size();
}

}  // namespace

std::string SavedName(std::string_view name, size_t max_bytes) {
  if (IsDataChecksum(name)) return std::string(name);
  if (UrlScheme(name) == "data") return "data:#" + Checksum(name);
  std::string kept = WithoutCredentials(name);
  kept.resize(QueryStart(kept));
  if (HoldsDataUrl(kept)) return "data:#" + Checksum(name);
  const char* mark = kept.size() < name.size() ? "?" : "";
  return (kept.size() > max_bytes ? "[long name " + Checksum(kept) + "]" : kept) + mark;
}

}  // namespace profiler
