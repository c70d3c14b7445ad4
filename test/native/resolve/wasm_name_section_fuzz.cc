// Any bytes, as a module and as each part that holds names, give a name and no read outside the module.
#include "resolve/wasm_name_section.h"
#include "support/encoders.h"
#include "support/fuzz.h"

namespace profiler::test {
namespace {

void ReadNames(std::string_view view) {
  const std::string bytes(view);
  for (const std::string& sections : {bytes, WasmSection(7, bytes), WasmSection(0, "\4name" + bytes),
                                      WasmSection(0, "\4name" + WasmSection(1, bytes))}) {
    const std::string binary = WasmBinary(sections);
    const WasmFunctionNames names(binary.size(), [&](size_t offset, size_t size) {
      Require(offset <= binary.size() && size <= binary.size() - offset);
      return binary.substr(offset, size);
    });
    for (uint32_t index = 0; index < 4; index++) {
      const std::string name = names.NameOf(index);
      Require(!name.empty() && name.size() <= WasmFunctionNames::kMaxNameBytes);
      Require(name == "wasm-function[" + std::to_string(index) + "]" ||
              bytes.find(name) != std::string::npos);
    }
  }
}

}  // namespace
}  // namespace profiler::test

FUZZ_WITH(profiler::test::ReadNames)
