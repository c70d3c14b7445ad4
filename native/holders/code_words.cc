#include "holders/code_words.h"

namespace profiler {
namespace {

// These take about 40 MB.
constexpr size_t kMostCodeWords = size_t{1} << 20;
// FNV-1a.
constexpr uint64_t kEmptyWord = 0xcbf29ce484222325;
constexpr uint64_t WithLetter(uint64_t word, char16_t letter) { return (word ^ letter) * 0x100000001b3; }

constexpr bool IsWordLetter(char16_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         c == '#' || c >= 0x80;
}

constexpr bool IsQuoteMark(char16_t c) { return c == '\'' || c == '"' || c == '`'; }

// As in `a: 1`, `a = 1`, `a() {}` and `{ a, b }`.
constexpr bool CanFollowProperty(char16_t c) {
  return c == ':' || c == '=' || c == '(' || c == ',' || c == '}' || c == ';';
}

}  // namespace

void CodeWords::AddSource(HeapReader& heap, Address source) {
  uint64_t word = kEmptyWord;
  bool is_in_word = false;
  // The last character, other than a space, before the word.
  char16_t before = 0;
  heap.VisitString(source, [&](const TextView& text) {
    for (size_t i = 0; i < text.length(); i++) {
      const char16_t c = text[i];
      const bool is_letter = IsWordLetter(c);
      if (is_letter && !is_in_word && word != kEmptyWord) {
        word = kEmptyWord;
        before = 0;
      }
      if (is_letter) {
        word = WithLetter(word, c);
      } else if (c != ' ' || (is_in_word && before == '.')) {
        const bool is_name = IsQuoteMark(before) ? includes_quoted_ : before == '.' || CanFollowProperty(c);
        if (word != kEmptyWord && is_name) hashes_.insert(word);
        word = kEmptyWord;
        before = c;
      }
      is_in_word = is_letter;
    }
    return hashes_.size() < kMostCodeWords;
  });
}

bool CodeWords::Has(const TextView& name) const {
  uint64_t word = kEmptyWord;
  for (size_t i = 0; i < name.length(); i++) word = WithLetter(word, name[i]);
  return hashes_.count(word) != 0;
}

}  // namespace profiler
