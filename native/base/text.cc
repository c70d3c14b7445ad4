#include "base/text.h"

#include <cstring>

#include "base/text_decoding.h"

namespace profiler {
namespace {

void AppendWidened(std::string_view latin1, std::string* utf16) {
  for (const char byte : latin1) utf16->append({byte, '\0'});
}

}  // namespace

void Text::Append(const TextView& piece) {
  if (piece.encoding == Encoding::kUtf16 && encoding_ != Encoding::kUtf16) {
    const std::string narrow = bytes_;
    bytes_.clear();
    AppendWidened(narrow, &bytes_);
    encoding_ = Encoding::kUtf16;
  }
  if (piece.encoding == encoding_) {
    bytes_.append(piece.bytes);
  } else {
    AppendWidened(piece.bytes, &bytes_);
  }
}

void Text::Mask(const Text& part) {
  // The text to find and the asterisks that replace it, both in this text's encoding.
  std::string sought;
  std::string mask;
  const TextView units = part.view();
  for (size_t i = 0; i < units.length(); i++) {
    sought += static_cast<char>(units[i]);
    mask += '*';
    if (encoding_ != Encoding::kUtf16) continue;
    sought += static_cast<char>(units[i] >> 8);
    mask += '\0';
  }
  const size_t unit_bytes = encoding_ == Encoding::kUtf16 ? 2 : 1;
  for (size_t at = 0; !sought.empty() && at < bytes_.size(); at++) {
    // Unlike `find`, this takes linear time on repetitive text.
    const void* found = memmem(&bytes_[at], bytes_.size() - at, sought.data(), sought.size());
    if (found == nullptr) return;
    at = static_cast<size_t>(static_cast<const char*>(found) - bytes_.data());
    if (at % unit_bytes != 0) continue;
    bytes_.replace(at, mask.size(), mask);
    at += mask.size() - 1;
  }
}

std::string Text::ToUtf8() const {
  const TextView text = view();
  std::u16string units(text.length(), u'\0');
  for (size_t i = 0; i < units.size(); i++) units[i] = text[i];
  std::string utf8;
  AppendUtf16(units, utf8);
  return utf8;
}

}  // namespace profiler
