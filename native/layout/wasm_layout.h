// What the sampler assumes about the objects in which V8 keeps WebAssembly code.
#ifndef PROFILER_LAYOUT_WASM_LAYOUT_H_
#define PROFILER_LAYOUT_WASM_LAYOUT_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace profiler {

// Byte offsets that are the same in every supported V8.
namespace wasm_field {
// From a Managed<NativeModule> to its destructor, and from there to the shared_ptr that owns the module.
constexpr int kManagedDestructor = 8;
constexpr size_t kDestructorSharedPointer = 24;
// In a WasmCode.
constexpr size_t kCodeModule = 0;
constexpr size_t kCodeInstructions = 8;
// The members that the sampler reads lie within this many bytes of a NativeModule's start.
constexpr size_t kNativeModuleBytes = 640;
}  // namespace wasm_field

// V8 allows a module a million imports, a million functions that are each compiled twice, and a gigabyte.
namespace wasm_limit {
constexpr int32_t kMaxFunctionIndex = 2'000'000;
constexpr size_t kMaxNewCode = 2'000'000;
constexpr size_t kMaxModuleSize = size_t{1} << 30;
}  // namespace wasm_limit

// What differs between versions of V8. Taken from WasmTrustedInstanceData::GetCallTarget,
// NativeModule::Lookup and WasmCode::DebugName.
struct WasmLayout {
  int major;
  // The fields that lead from the instance to its Managed<NativeModule>. 0 ends the path.
  std::array<int, 3> path_to_managed;
  // Byte offsets in a WasmCode.
  int code_size;
  int code_index;

  // Null for an unknown version.
  static const WasmLayout* Of(int v8_major);
};

}  // namespace profiler

#endif  // PROFILER_LAYOUT_WASM_LAYOUT_H_
