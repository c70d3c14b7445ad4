#ifndef PROFILER_RESOLVE_WASM_MODULE_H_
#define PROFILER_RESOLVE_WASM_MODULE_H_

#include <map>
#include <optional>

#include "layout/wasm_layout.h"
#include "resolve/heap_reader.h"

namespace profiler {

// One compiled copy of a function.
struct WasmCode {
  // The value of `index` for a jump table.
  static constexpr int32_t kNoFunction = -1;

  AddressRange instructions;
  int32_t index = kNoFunction;
};

// Reads a NativeModule, the C++ object in which V8 keeps a module's code, while other threads change it. The
// offsets of its members depend on the size of a mutex, so each member is found by what it holds.
// Inconsistent data gives no result.
class WasmModule {
 public:
  // Returns the address of an instance's NativeModule. The result is 0 or garbage if `instance` is not an
  // instance.
  static Address AddressFrom(const WasmLayout& layout, HeapReader& heap, Address instance);

  WasmModule(const WasmLayout& layout, HeapReader& heap, Address address);

  bool is_recognized() const { return code_tree_ != 0 && wire_bytes_.size != 0; }
  // The module as it was given to V8.
  AddressRange wire_bytes() const { return wire_bytes_; }

  // Also finds code that a faster copy has replaced, until V8 frees it.
  std::optional<WasmCode> CodeAt(Address pc);

 private:
  bool HoldsWireBytes(Address member);
  bool HoldsCode(Address member);
  std::optional<WasmCode> ReadCode(Address object);
  Address SearchTree(Address pc);
  Address SearchNewCode(Address pc);

  const WasmLayout& layout_;
  HeapReader& heap_;
  const Address address_;
  AddressRange wire_bytes_;
  Address code_tree_ = 0;

  // The part of the list of new code that has been read: its objects by first instruction, and its end.
  std::map<Address, Address> new_code_;
  size_t new_code_bytes_read_ = 0;
  Address last_new_code_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_WASM_MODULE_H_
