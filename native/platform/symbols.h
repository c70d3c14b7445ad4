#ifndef PROFILER_PLATFORM_SYMBOLS_H_
#define PROFILER_PLATFORM_SYMBOLS_H_

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "base/address.h"

namespace profiler {

struct Symbol {
  // Demangled, without parameters or template arguments. Empty in a stripped file.
  std::string name;
  // The file's name, without its folder.
  std::string library;
};

class SymbolFile;

// Names the code of the executable and of its libraries.
class Symbols {
 public:
  // Null for an address in no file, such as compiled WebAssembly. All addresses in one function give the same
  // pointer, which is valid for as long as this object.
  const Symbol* Find(Address pc);

  // Reads the symbols of the file that holds `pc` before they are needed. All threads share them for as long
  // as the result is kept.
  static std::shared_ptr<const SymbolFile> Preload(Address pc);

  // Whether the file that holds `pc` has only the symbols that it exports.
  static bool IsStripped(Address pc);
  static bool AreInSameFile(Address a, Address b);

  // The address of the function or variable with this mangled name in the file that holds `pc`, even if it is
  // not exported. 0 if there is none, as in a stripped file.
  static Address FindFunction(Address pc, const std::string& mangled_name);
  static Address FindVariable(Address pc, const std::string& mangled_name);

 private:
  struct File {
    std::shared_ptr<const SymbolFile> table;
    // The keys are the places of names in the table.
    std::unordered_map<uint32_t, Symbol> symbols;
  };

  std::map<std::string, File> files_;
};

// "a::b<c>::d(e) const" becomes "a::b::d".
std::string ShortenSignature(std::string_view signature);

}  // namespace profiler

#endif  // PROFILER_PLATFORM_SYMBOLS_H_
