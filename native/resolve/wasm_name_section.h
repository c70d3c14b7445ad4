#ifndef PROFILER_RESOLVE_WASM_NAME_SECTION_H_
#define PROFILER_RESOLVE_WASM_NAME_SECTION_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace profiler {

// Reads the names of functions from a module in WebAssembly's binary format. It is safe on any bytes.
class WasmFunctionNames {
 public:
  // A longer name is cut.
  static constexpr size_t kMaxNameBytes = 1024;

  // Gives a part of the module, or nothing. Most of a module is code, which is never asked for.
  using Reader = std::function<std::string(size_t offset, size_t size)>;

  WasmFunctionNames(size_t module_size, Reader read);

  // Returns the name from the name section, or else the name of the first export, or else "wasm-function[N]".
  // Imported functions count in the index.
  std::string NameOf(uint32_t index) const;

 private:
  struct Span {
    size_t start;
    size_t end;
  };
  struct Entry {
    uint32_t index;
    uint32_t offset;
    uint32_t size;
  };
  enum class List : uint8_t { kNames, kExports };

  bool TakeSection(Span* rest, uint8_t* id, Span* body) const;
  void ReadCustomSection(Span section);
  std::vector<Entry> ReadList(Span list, List kind) const;
  std::string Find(const std::vector<Entry>& entries, uint32_t index) const;

  Reader read_;
  // In order of index.
  std::vector<Entry> names_;
  std::vector<Entry> exports_;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_WASM_NAME_SECTION_H_
