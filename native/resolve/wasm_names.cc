#include "resolve/wasm_names.h"

#include <utility>

namespace profiler {

void WasmNames::ForgetAddresses() {
  modules_.clear();
  by_end_.clear();
}

// A failure is not cached. The path to the module leads through young objects, which a scavenge may have been
// moving.
WasmNames::Module* WasmNames::ModuleOf(Address instance) {
  const Address address = layout_ == nullptr ? 0 : WasmModule::AddressFrom(*layout_, heap_, instance);
  if (address == 0) return nullptr;
  if (const auto known = modules_.find(address); known != modules_.end()) return &known->second;
  WasmModule code(*layout_, heap_, address);
  if (!code.is_recognized()) return nullptr;
  return &modules_.emplace(address, Module{std::move(code), std::nullopt}).first->second;
}

std::string WasmNames::NameIn(Module& module, int32_t index) {
  if (index == WasmCode::kNoFunction) return {};
  if (!module.names) {
    const AddressRange bytes = module.code.wire_bytes();
    module.names.emplace(bytes.size, [this, bytes](size_t offset, size_t size) {
      return heap_.Bytes(bytes.start + offset, size);
    });
  }
  return module.names->NameOf(static_cast<uint32_t>(index));
}

std::string WasmNames::NameAt(Address pc, Address instance) {
  const auto known = by_end_.upper_bound(pc);
  if (known != by_end_.end() && known->second.instructions.Contains(pc)) return known->second.name;

  Module* module = ModuleOf(instance);
  const std::optional<WasmCode> code = module == nullptr ? std::nullopt : module->code.CodeAt(pc);
  if (!code) return {};
  return (by_end_[code->instructions.end()] = {code->instructions, NameIn(*module, code->index)}).name;
}

}  // namespace profiler
