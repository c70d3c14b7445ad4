#include "resolve/wasm_name_section.h"

#include <algorithm>
#include <utility>

#include "base/byte_cursor.h"

namespace profiler {
namespace {

constexpr size_t kModuleHeaderSize = 8;
constexpr size_t kLongestNumber = 5;
constexpr int kMaxSections = 4096;

constexpr uint8_t kCustomSection = 0;
constexpr uint8_t kExportSection = 7;
constexpr uint8_t kFunctionNamesSubsection = 1;
constexpr uint8_t kFunctionExport = 0;
constexpr std::string_view kNameSectionName = "name";

// How many of `bytes` the cursor has passed.
size_t Passed(ByteCursor& cursor, const std::string& bytes) {
  return static_cast<size_t>(cursor.Take(0).data() - bytes.data());
}

}  // namespace

WasmFunctionNames::WasmFunctionNames(size_t module_size, Reader read) : read_(std::move(read)) {
  Span rest{kModuleHeaderSize, std::min<size_t>(module_size, UINT32_MAX)};
  uint8_t id = 0;
  Span body{};
  for (int i = 0; i < kMaxSections && names_.empty() && TakeSection(&rest, &id, &body); i++) {
    if (id == kCustomSection) ReadCustomSection(body);
    if (id == kExportSection) exports_ = ReadList(body, List::kExports);
  }
}

// Sections and subsections alike are an id, a size and a body.
bool WasmFunctionNames::TakeSection(Span* rest, uint8_t* id, Span* body) const {
  if (rest->start >= rest->end) return false;
  const std::string header = read_(rest->start, std::min(1 + kLongestNumber, rest->end - rest->start));
  ByteCursor cursor(header);
  *id = cursor.Byte();
  const uint64_t size = cursor.Varint();
  body->start = rest->start + Passed(cursor, header);
  if (cursor.has_failed() || size > rest->end - body->start) return false;
  rest->start = body->end = body->start + size;
  return true;
}

void WasmFunctionNames::ReadCustomSection(Span section) {
  const std::string header =
      read_(section.start, std::min(kLongestNumber + kNameSectionName.size(), section.end - section.start));
  ByteCursor cursor(header);
  if (cursor.Take(cursor.Varint()) != kNameSectionName || cursor.has_failed()) return;
  section.start += Passed(cursor, header);

  // Subsections come in order of id, and only the module's own name has a lower one.
  uint8_t id = 0;
  Span body{};
  for (int i = 0; i <= kFunctionNamesSubsection && TakeSection(&section, &id, &body); i++) {
    if (id == kFunctionNamesSubsection) names_ = ReadList(body, List::kNames);
  }
}

// V8 runs a module whose name section is damaged, and uses the names before the damage.
std::vector<WasmFunctionNames::Entry> WasmFunctionNames::ReadList(Span list, List kind) const {
  const std::string bytes = read_(list.start, list.end - list.start);
  ByteCursor cursor(bytes);
  std::vector<Entry> entries;
  for (uint64_t left = cursor.Varint(); left > 0; left--) {
    uint64_t index = kind == List::kNames ? cursor.Varint() : 0;
    const size_t size = cursor.Take(cursor.Varint()).size();
    const size_t offset = list.start + Passed(cursor, bytes) - size;
    const bool is_function = kind == List::kNames || cursor.Byte() == kFunctionExport;
    if (kind == List::kExports) index = cursor.Varint();
    if (cursor.has_failed() || index > UINT32_MAX) break;
    if (!is_function || size == 0) continue;
    entries.push_back(
        {static_cast<uint32_t>(index), static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
  }
  const auto by_index = [](const Entry& a, const Entry& b) { return a.index < b.index; };
  if (!std::is_sorted(entries.begin(), entries.end(), by_index)) {
    std::stable_sort(entries.begin(), entries.end(), by_index);
  }
  return entries;
}

std::string WasmFunctionNames::Find(const std::vector<Entry>& entries, uint32_t index) const {
  const auto entry = std::partition_point(entries.begin(), entries.end(),
                                          [index](const Entry& other) { return other.index < index; });
  if (entry == entries.end() || entry->index != index) return {};
  std::string name = read_(entry->offset, std::min<size_t>(entry->size, kMaxNameBytes + 1));
  if (name.size() > kMaxNameBytes) {
    size_t end = kMaxNameBytes;
    while (end > 0 && (name[end] & 0xc0) == 0x80) end--;  // Do not cut inside a UTF-8 character.
    name.resize(end);
  }
  return name;
}

std::string WasmFunctionNames::NameOf(uint32_t index) const {
  std::string name = Find(names_, index);
  if (name.empty()) name = Find(exports_, index);
  return name.empty() ? "wasm-function[" + std::to_string(index) + "]" : name;
}

}  // namespace profiler
