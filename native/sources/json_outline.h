// Checks a JSON text and records where its values lie, without recursion and without copying them.
#ifndef PROFILER_SOURCES_JSON_OUTLINE_H_
#define PROFILER_SOURCES_JSON_OUTLINE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_decoding.h"

namespace profiler {

class JsonOutline {
 public:
  // Values are numbered in the order of the text, from 0 at the root. A key counts as a value.
  using Index = uint32_t;
  enum class Type : char { kObject = '{', kArray = '[', kString = '"' };
  enum class Result { kValid, kInvalid, kPastLimits };

  static constexpr size_t kMaxDepth = 64;
  static constexpr size_t kMaxValues = size_t{1} << 22;  // At 12 bytes each.

  // The text must outlive the outline. Nothing else may be called unless the result is kValid.
  Result Parse(std::string_view text) {
    text_ = text;
    at_ = 0;
    values_.clear();
    if (text.size() >= UINT32_MAX) return Result::kPastLimits;
    std::vector<Index> open;
    do {
      if (open.size() > kMaxDepth || values_.size() >= kMaxValues) return Result::kPastLimits;
      if (!open.empty()) {
        const Index parent = open.back();
        const bool in_object = Is(parent, Type::kObject);
        if (Take(in_object ? '}' : ']')) {
          values_[parent].end = at_;
          values_[parent].next = size();
          open.pop_back();
          continue;
        }
        if (size() > parent + 1 && !Take(',')) return Result::kInvalid;
        if (in_object && !(ScanValue() && Is(size() - 1, Type::kString) && Take(':')))
          return Result::kInvalid;
      }
      if (!ScanValue()) return Result::kInvalid;
      if (Is(size() - 1, Type::kObject) || Is(size() - 1, Type::kArray)) open.push_back(size() - 1);
    } while (!open.empty());
    SkipSpace();
    return at_ == text_.size() ? Result::kValid : Result::kInvalid;
  }

  Index size() const { return static_cast<Index>(values_.size()); }
  size_t Begin(Index value) const { return values_[value].begin; }
  size_t End(Index value) const { return values_[value].end; }
  // The first value after this one and all that it holds.
  Index Next(Index value) const { return values_[value].next; }
  bool Is(Index value, Type type) const { return text_[Begin(value)] == static_cast<char>(type); }
  std::string_view Raw(Index value) const { return text_.substr(Begin(value), End(value) - Begin(value)); }

  // Finds the value of a member. If the name repeats, the last one counts, as in JSON.parse.
  std::optional<Index> Member(Index object, std::string_view name) const {
    std::optional<Index> found;
    if (!Is(object, Type::kObject)) return found;
    for (Index key = object + 1; key < Next(object); key = Next(key + 1)) {
      if (String(key) == name) found = key + 1;
    }
    return found;
  }

  std::optional<Index> Member(Index object, std::string_view name, Type type) const {
    const std::optional<Index> found = Member(object, name);
    return found && Is(*found, type) ? found : std::nullopt;
  }

  // A string value with its escapes decoded.
  std::string String(Index value) const {
    const std::string_view raw = Raw(value);
    std::string decoded;
    std::u16string escaped;  // Held back, as two escapes may make one character.
    for (size_t i = 1; i + 1 < raw.size(); ++i) {
      if (raw[i] != '\\') {
        AppendUtf16(escaped, decoded);
        escaped.clear();
        decoded += raw[i];
      } else if (raw[++i] != 'u') {
        escaped += static_cast<char16_t>(kEscapedCharacters[kEscapeLetters.find(raw[i])]);
      } else {
        int unit = 0;
        for (int digit = 0; digit < 4; ++digit) unit = unit * 16 + HexDigitValue(raw[++i]);
        escaped += static_cast<char16_t>(unit);
      }
    }
    AppendUtf16(escaped, decoded);
    return decoded;
  }

 private:
  struct Value {
    uint32_t begin;
    uint32_t end;
    Index next;
  };

  static constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
  static constexpr std::string_view kEscapedCharacters = "\"\\/\b\f\n\r\t";

  bool TakeOneOf(std::string_view characters) {
    if (at_ == text_.size() || characters.find(text_[at_]) == std::string_view::npos) return false;
    ++at_;
    return true;
  }

  bool TakeRunOf(std::string_view characters) {
    const uint32_t begin = at_;
    while (TakeOneOf(characters)) {
    }
    return at_ > begin;
  }

  void SkipSpace() { TakeRunOf(" \t\r\n"); }

  bool Take(char punctuation) {
    SkipSpace();
    return TakeOneOf({&punctuation, 1});
  }

  // Takes a whole scalar, or the opening bracket of anything else.
  bool ScanValue() {
    SkipSpace();
    const uint32_t begin = at_;
    if (!(TakeOneOf("\"") ? ScanRestOfString() : TakeOneOf("{[") || ScanKeyword() || ScanNumber()))
      return false;
    values_.push_back({begin, at_, size() + 1});
    return true;
  }

  bool ScanRestOfString() {
    while (at_ < text_.size()) {
      const auto c = static_cast<unsigned char>(text_[at_++]);
      if (c == '"') return true;
      if (c < ' ') return false;
      if (c != '\\' || TakeOneOf(kEscapeLetters)) continue;
      if (!TakeOneOf("u")) return false;
      for (int digit = 0; digit < 4; ++digit) {
        if (!TakeOneOf("0123456789abcdefABCDEF")) return false;
      }
    }
    return false;
  }

  bool ScanKeyword() {
    for (const std::string_view keyword : {"null", "true", "false"}) {
      if (!StartsWith(text_.substr(at_), keyword)) continue;
      at_ += static_cast<uint32_t>(keyword.size());
      return true;
    }
    return false;
  }

  bool ScanNumber() {
    constexpr std::string_view kDigits = "0123456789";
    TakeOneOf("-");
    if (!TakeOneOf("0") && !TakeRunOf(kDigits)) return false;
    if (TakeOneOf(".") && !TakeRunOf(kDigits)) return false;
    if (!TakeOneOf("eE")) return true;
    TakeOneOf("+-");
    return TakeRunOf(kDigits);
  }

  std::string_view text_;
  uint32_t at_ = 0;
  std::vector<Value> values_;
};

}  // namespace profiler

#endif  // PROFILER_SOURCES_JSON_OUTLINE_H_
