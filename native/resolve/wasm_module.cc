#include "resolve/wasm_module.h"

#include "platform/standard_library.h"

namespace profiler {
namespace {

constexpr int kMaxTreeDepth = 64;
constexpr std::string_view kModuleHeader("\0asm\1\0\0\0", 8);

template <typename T = Address>
T Read(HeapReader& heap, Address address) {
  T value{};
  return heap.Read(address, &value, sizeof value) ? value : T{};
}

// A NativeModule keeps its code in the map `owned_code_`, and in the vector `new_owned_code_` that follows
// it.
Address NewCodeAfter(Address code_tree) { return code_tree + kStdLayout.header_to_map_end; }

}  // namespace

Address WasmModule::AddressFrom(const WasmLayout& layout, HeapReader& heap, Address instance) {
  Address object = instance;
  for (const int offset : layout.path_to_managed) {
    if (offset != 0) object = heap.Field(object, offset);
  }
  return Read(heap, Read(heap, heap.Field(object, wasm_field::kManagedDestructor) +
                                   wasm_field::kDestructorSharedPointer));
}

WasmModule::WasmModule(const WasmLayout& layout, HeapReader& heap, Address address)
    : layout_(layout), heap_(heap), address_(address) {
  // V8 declares the member for the module's bytes before the member for its code.
  size_t offset = 0;
  while (offset < wasm_field::kNativeModuleBytes && !HoldsWireBytes(address + offset)) offset += kWordSize;
  while (offset < wasm_field::kNativeModuleBytes && !HoldsCode(address + offset)) offset += kWordSize;
}

// Whether this member is a shared_ptr to an OwnedVector with the module's bytes. If so, it sets
// `wire_bytes_`.
bool WasmModule::HoldsWireBytes(Address member) {
  const auto bytes = Read<AddressRange>(heap_, Read(heap_, member));
  if (bytes.size < kModuleHeader.size() || bytes.size > wasm_limit::kMaxModuleSize) return false;
  if (heap_.Bytes(bytes.start, kModuleHeader.size()) != kModuleHeader) return false;
  wire_bytes_ = bytes;
  return true;
}

// Whether this member is the map of code. If so, it sets `code_tree_`. A module's first code is a jump table,
// so this also checks the offset at which a WasmCode keeps its index.
bool WasmModule::HoldsCode(Address member) {
  const Address root = Read(heap_, member + kStdLayout.node_parent);
  const Address first_node = Read(heap_, member + kStdLayout.node_left);
  if ((root == 0 ? first_node : Read(heap_, root + kStdLayout.node_parent)) != member) return false;
  const Address first_slot = root == 0 ? Read(heap_, NewCodeAfter(member) + kStdLayout.vector_begin)
                                       : first_node + kStdLayout.node_value;
  const std::optional<WasmCode> first = ReadCode(Read(heap_, first_slot));
  if (!first || first->index != WasmCode::kNoFunction) return false;
  code_tree_ = member;
  return true;
}

std::optional<WasmCode> WasmModule::ReadCode(Address object) {
  if (object == 0 || Read(heap_, object + wasm_field::kCodeModule) != address_) return std::nullopt;
  const auto size = Read<int32_t>(heap_, object + layout_.code_size);
  const auto index = Read<int32_t>(heap_, object + layout_.code_index);
  if (size <= 0 || index < WasmCode::kNoFunction || index > wasm_limit::kMaxFunctionIndex)
    return std::nullopt;
  return WasmCode{{Read(heap_, object + wasm_field::kCodeInstructions), static_cast<size_t>(size)}, index};
}

// Both searches give the last WasmCode that starts at or before pc, or 0.
Address WasmModule::SearchTree(Address pc) {
  Address found = 0;
  Address node = Read(heap_, code_tree_ + kStdLayout.node_parent);
  for (int depth = 0; node != 0 && depth < kMaxTreeDepth; depth++) {
    const bool is_before = Read(heap_, node + kStdLayout.node_key) <= pc;
    if (is_before) found = Read(heap_, node + kStdLayout.node_value);
    node = Read(heap_, node + (is_before ? kStdLayout.node_right : kStdLayout.node_left));
  }
  return found;
}

// The list of new code is unsorted. It grows until V8 itself looks up some code, and moves the list into the
// tree.
Address WasmModule::SearchNewCode(Address pc) {
  const Address begin = Read(heap_, NewCodeAfter(code_tree_) + kStdLayout.vector_begin);
  const size_t size = Read(heap_, NewCodeAfter(code_tree_) + kStdLayout.vector_end) - begin;
  if (size > wasm_limit::kMaxNewCode * kWordSize || size % kWordSize != 0) return 0;
  if (size < new_code_bytes_read_ ||
      Read(heap_, begin + new_code_bytes_read_ - kWordSize) != last_new_code_) {
    new_code_.clear();
    new_code_bytes_read_ = 0;
  }
  for (; new_code_bytes_read_ < size; new_code_bytes_read_ += kWordSize) {
    const Address object = Read(heap_, begin + new_code_bytes_read_);
    const std::optional<WasmCode> code = ReadCode(object);
    if (!code) break;
    new_code_[code->instructions.start] = last_new_code_ = object;
  }
  const auto after = new_code_.upper_bound(pc);
  return after == new_code_.begin() ? 0 : std::prev(after)->second;
}

std::optional<WasmCode> WasmModule::CodeAt(Address pc) {
  std::optional<WasmCode> code = ReadCode(SearchTree(pc));
  if (!code || !code->instructions.Contains(pc)) code = ReadCode(SearchNewCode(pc));
  return code && code->instructions.Contains(pc) ? code : std::nullopt;
}

}  // namespace profiler
