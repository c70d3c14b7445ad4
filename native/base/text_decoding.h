// Decoders for the encodings that source maps and their URLs use.
#ifndef PROFILER_BASE_TEXT_DECODING_H_
#define PROFILER_BASE_TEXT_DECODING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace profiler {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline bool StartsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

inline bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [text](std::string_view prefix) { return StartsWith(text, prefix); });
}

inline bool EndsWith(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

// -1 for anything but a hexadecimal digit.
inline int HexDigitValue(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return -1;
}

// Unpaired surrogates become U+FFFD.
inline void AppendUtf16(std::u16string_view units, std::string& utf8) {
  for (size_t i = 0; i < units.size(); ++i) {
    uint32_t point = units[i];
    if ((point & 0xFC00) == 0xD800 && i + 1 < units.size() && (units[i + 1] & 0xFC00) == 0xDC00) {
      point = 0x10000 + ((point & 0x3FF) << 10) + (units[++i] & 0x3FFU);
    } else if ((point & 0xF800) == 0xD800) {
      point = 0xFFFD;
    }
    constexpr uint32_t kLeadBits[] = {0x00, 0xC0, 0xE0, 0xF0};
    const int trailing = static_cast<int>(point >= 0x80) + static_cast<int>(point >= 0x800) +
                         static_cast<int>(point >= 0x10000);
    utf8 += static_cast<char>(kLeadBits[trailing] | (point >> (6 * trailing)));
    for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) {
      utf8 += static_cast<char>(0x80 | ((point >> shift) & 0x3F));
    }
  }
}

// Calls `visit` with each UTF-16 unit of a text. A broken sequence becomes one U+FFFD, as it does in Node.
template <typename Visitor>
void ForEachUtf16Unit(std::string_view utf8, Visitor visit) {
  for (size_t i = 0; i < utf8.size();) {
    const auto lead = static_cast<unsigned char>(utf8[i++]);
    if (lead < 0x80) {
      visit(char16_t{lead});
      continue;
    }
    const bool is_lead = lead >= 0xC2 && lead <= 0xF4;
    int missing = is_lead ? 1 + static_cast<int>(lead >= 0xE0) + static_cast<int>(lead >= 0xF0) : 0;
    uint32_t point = lead & (0x3FU >> missing);
    for (; missing > 0 && i < utf8.size() && (utf8[i] & 0xC0) == 0x80; --missing) {
      point = point << 6 | (static_cast<unsigned char>(utf8[i++]) & 0x3FU);
    }
    if (!is_lead || missing > 0) point = 0xFFFD;
    if (point > 0xFFFF) visit(static_cast<char16_t>(0xD7C0 + (point >> 10)));
    visit(static_cast<char16_t>(point > 0xFFFF ? 0xDC00 | (point & 0x3FF) : point));
  }
}

// Compilers accept UTF-16 files that start with a byte order mark, and Windows shells write them.
inline std::string FileBytesToUtf8(std::string bytes) {
  const bool little_endian = StartsWith(bytes, "\xFF\xFE");
  if (!little_endian && !StartsWith(bytes, "\xFE\xFF")) return bytes;
  std::u16string units;
  units.reserve(bytes.size() / 2);
  for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
    const auto first = static_cast<unsigned char>(bytes[i]);
    const auto second = static_cast<unsigned char>(bytes[i + 1]);
    units += static_cast<char16_t>(little_endian ? second << 8 | first : first << 8 | second);
  }
  bytes.clear();
  AppendUtf16(units, bytes);
  return bytes;
}

// As in URLs, a percent sign that starts no escape stands for itself.
inline std::string DecodePercents(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const int high = text[i] == '%' && i + 2 < text.size() ? HexDigitValue(text[i + 1]) : -1;
    const int low = high < 0 ? -1 : HexDigitValue(text[i + 2]);
    bytes += low < 0 ? text[i] : static_cast<char>(high * 16 + low);
    if (low >= 0) i += 2;
  }
  return bytes;
}

// Takes the standard and the URL-safe alphabet, padded or not.
inline std::optional<std::string> DecodeBase64(std::string_view text) {
  while (!text.empty() && text.back() == '=') text.remove_suffix(1);
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3 + 2);
  uint32_t bits = 0;
  int bit_count = 0;
  for (const char c : text) {
    int value = -1;
    if (c >= 'A' && c <= 'Z') value = c - 'A';
    if (c >= 'a' && c <= 'z') value = c - 'a' + 26;
    if (c >= '0' && c <= '9') value = c - '0' + 52;
    if (c == '+' || c == '-') value = 62;
    if (c == '/' || c == '_') value = 63;
    if (value < 0) return std::nullopt;
    bits = (bits & 0xFF) << 6 | static_cast<uint32_t>(value);
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      bytes += static_cast<char>(bits >> bit_count & 0xFF);
    }
  }
  return bytes;
}

}  // namespace profiler

#endif  // PROFILER_BASE_TEXT_DECODING_H_
