#ifndef PROFILER_RESOLVE_MODULE_GRAPH_H_
#define PROFILER_RESOLVE_MODULE_GRAPH_H_

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "resolve/heap_reader.h"

namespace profiler {

// The isolate's ES modules and what they import, as V8 has linked them. It is valid until the next full
// collection, and none may run while it is read.
class ModuleGraph {
 public:
  struct Module;

  // One module's request for another.
  struct Import {
    const Module* importer = nullptr;
    size_t index = 0;
  };

  struct Module {
    Address object = 0;
    std::string url;
    // The SharedFunctionInfo of its top level. 0 for a module that Node made, as for CommonJS or JSON.
    Address function = 0;
    int32_t script_id = 0;
    // By the index of the request. Null where that is not linked.
    std::vector<Module*> imported;
    // The first import that leads to it, in the order in which modules run. No importer for a root.
    Import first_import;
    // Whether its root is linked. Until then, a module may seem to be a root and not be one.
    bool is_settled = false;
    bool is_linked = false;
    bool is_visited = false;
  };

  ModuleGraph(const Layout& layout, HeapReader& heap, std::mutex& scavenge_lock);

  // Whether no module is still being loaded.
  bool is_settled() const { return is_settled_; }
  // Null if no module has this URL, or several.
  const Module* WithUrl(const std::string& url) const;
  const Module* WithScript(int32_t script_id) const;
  // No importer if the module has no such static import.
  Import ImportOf(const Module& importer, const std::string& specifier);
  // The offset of its specifier in the importer's script, or -1.
  int32_t PositionOf(const Import& import);

 private:
  struct Requests {
    std::vector<int32_t> positions;
    std::unordered_map<std::string, size_t> by_specifier;
  };

  template <typename Visit>
  void VisitWhileStill(size_t count, const Visit& visit);
  void AddIfModule(Address object);
  void ReadModule(Module& module);
  static void FindFirstImports(Module& root);
  Address RequestsOf(const Module& module);
  const Requests& Read(const Module& importer);
  std::string TextOf(Address string);

  const V8Layout& v8_;
  HeapReader& heap_;
  std::mutex& scavenge_lock_;
  std::unordered_map<Address, Module> modules_;
  // The modules that have a script, oldest first.
  std::vector<Module*> compiled_;
  std::unordered_map<std::string_view, const Module*> by_url_;
  // Only of the importers that were asked about.
  std::unordered_map<const Module*, Requests> requests_;
  bool is_settled_ = true;
};

}  // namespace profiler

#endif  // PROFILER_RESOLVE_MODULE_GRAPH_H_
