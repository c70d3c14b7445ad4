#include "resolve/heap_reader.h"

#include <algorithm>
#include <vector>

namespace profiler {
namespace {

constexpr size_t kMaxTableBytes = size_t{64} << 20;
constexpr size_t kStringPieceBytes = size_t{64} << 10;
constexpr size_t kMaxStringPieces = size_t{1} << 20;

}  // namespace

HeapReader::HeapReader(const V8Layout& v8) : v8_(v8), pages_(kCachedPages * kPageSize) {}

const char* HeapReader::Page(Address number) {
  if (number == kNoPage) return nullptr;
  const size_t slot = SlotOf(number);
  char* const copy = CopyIn(slot);
  if (page_numbers_[slot] == number) return copy;
  const bool is_copied = copier_.Copy(number * kPageSize, copy, kPageSize);
  page_numbers_[slot] = is_copied ? number : kNoPage;
  return is_copied ? copy : nullptr;
}

bool HeapReader::ReadAnew(Address from, void* to, size_t size) {
  if (size > kPageSize) return copier_.Copy(from, to, size);
  for (size_t done = 0; done < size;) {
    const char* page = Page((from + done) / kPageSize);
    if (page == nullptr) return false;
    const size_t offset = (from + done) % kPageSize;
    const size_t part = std::min(size - done, kPageSize - offset);
    std::memcpy(static_cast<char*>(to) + done, page + offset, part);
    done += part;
  }
  return true;
}

std::string HeapReader::Bytes(Address from, size_t size) {
  std::string bytes(size <= kMaxTableBytes ? size : 0, '\0');
  if (!Read(from, bytes.data(), bytes.size())) bytes.clear();
  return bytes;
}

int HeapReader::TypeOf(Address object) {
  const Address map = Field(object, field::kMap);
  if (!IsHeapObject(map)) return -1;
  if (const int* known = map_types_.Find(map)) return *known;
  // The map of every map is the meta map, which is its own map. That tells a real map from any other word
  // that looks like a pointer.
  const Address meta_map = Field(map, field::kMap);
  if (meta_map == 0 || Field(meta_map, field::kMap) != meta_map) return -1;
  return map_types_.Set(map, Field<uint16_t>(map, field::kMapInstanceType));
}

Address HeapReader::Element(Address array, int index) {
  constexpr int kMaxIndex = 1 << 24;
  if (index < 0 || index > kMaxIndex || index >= SmiValue(Field(array, field::kArrayLength))) return 0;
  return Field(array, field::kArrayData + index * static_cast<int>(kWordSize));
}

std::optional<std::string> HeapReader::ByteArray(Address array) {
  const int type = TypeOf(array);
  if (type != v8_.types.byte_array && type != v8_.types.trusted_byte_array) return std::nullopt;
  const auto length = static_cast<size_t>(SmiValue(Field(array, field::kArrayLength)));
  std::string bytes = Bytes(FieldAddress(array, field::kArrayData), length);
  if (bytes.size() != length) return std::nullopt;
  return bytes;
}

bool HeapReader::VisitChars(const FlatString& flat, const std::function<bool(const TextView&)>& visit) {
  const size_t size = flat.is_one_byte ? flat.length : 2 * flat.length;
  for (size_t done = 0; done < size; done += kStringPieceBytes) {
    const std::string piece = Bytes(flat.chars + done, std::min(kStringPieceBytes, size - done));
    if (piece.empty() || !visit({piece, flat.is_one_byte ? Encoding::kLatin1 : Encoding::kUtf16}))
      return false;
  }
  return true;
}

bool HeapReader::VisitString(Address string, const std::function<bool(const TextView&)>& visit) {
  const size_t expected = Field<uint32_t>(string, field::kStringLength);
  size_t given = 0;
  std::vector<Address> waiting = {string};
  // Bound the work, in case stale memory forms a cycle. Each real concatenation adds a character or wraps a
  // flattened string, so a real string has few pieces for its length.
  const size_t most_pieces = std::min(4 * expected + 64, kMaxStringPieces);
  for (size_t pieces = 0; !waiting.empty() && pieces < most_pieces; pieces++) {
    const Address next = waiting.back();
    waiting.pop_back();
    const int type = TypeOf(next);
    if (IsStringType(type) && (type & string_type::kShapeMask) == string_type::kCons) {
      waiting.push_back(Field(next, field::kConsStringSecond));
      waiting.push_back(Field(next, field::kConsStringFirst));
      continue;
    }
    const auto flat = Flatten(*this, next);
    if (!flat || (given += flat->length) > expected || !VisitChars(*flat, visit)) return false;
  }
  return waiting.empty() && given == expected;
}

std::optional<Text> HeapReader::String(Address string, size_t max_length) {
  const size_t length = Field<uint32_t>(string, field::kStringLength);
  if (length > max_length) return std::nullopt;
  Text text;
  const bool is_whole = VisitString(string, [&](const TextView& piece) {
    if (text.empty()) text.Reserve(piece.encoding == Encoding::kUtf16 ? 2 * length : length);
    text.Append(piece);
    return true;
  });
  if (!is_whole) return std::nullopt;
  return text;
}

}  // namespace profiler
