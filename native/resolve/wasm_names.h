#ifndef PROFILER_RESOLVE_WASM_NAMES_H_
#define PROFILER_RESOLVE_WASM_NAMES_H_

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "resolve/heap_reader.h"
#include "resolve/wasm_module.h"
#include "resolve/wasm_name_section.h"

namespace profiler {

// Names the WebAssembly function that holds an instruction, without calling V8.
//
// The names are cached until the next full collection. Only a full collection can free a module that has run,
// and a module never puts new code where it has freed some.
class WasmNames {
 public:
  WasmNames(const Layout& layout, HeapReader& heap) : layout_(WasmLayout::Of(layout.v8.major)), heap_(heap) {}

  void ForgetAddresses();

  // `instance` is the word that a WebAssembly frame keeps below its marker. Empty if the name is unknown.
  std::string NameAt(Address pc, Address instance);

 private:
  struct Module {
    WasmModule code;
    std::optional<WasmFunctionNames> names;
  };
  struct NamedCode {
    AddressRange instructions;
    std::string name;
  };

  Module* ModuleOf(Address instance);
  std::string NameIn(Module& module, int32_t index);

  const WasmLayout* const layout_;
  HeapReader& heap_;
  std::unordered_map<Address, Module> modules_;
  std::map<Address, NamedCode> by_end_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_WASM_NAMES_H_
