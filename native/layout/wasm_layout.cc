#include "layout/wasm_layout.h"

#include <algorithm>

namespace profiler {
namespace {

constexpr std::array<WasmLayout, 4> kLayouts = {{
    {11, {208, 24}, 24, 44},
    {12, {160, 32, 24}, 24, 44},
    {13, {264}, 32, 56},
    {14, {216}, 32, 56},
}};

}  // namespace

const WasmLayout* WasmLayout::Of(int v8_major) {
  const auto* layout = std::find_if(kLayouts.begin(), kLayouts.end(),
                                    [v8_major](const WasmLayout& other) { return other.major == v8_major; });
  return layout == kLayouts.end() ? nullptr : layout;
}

}  // namespace profiler
