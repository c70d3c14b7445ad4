#include "resolve/module_graph.h"

#include <algorithm>
#include <utility>

#include "layout/v8_scopes.h"
#include "layout/v8_tables.h"

namespace profiler {
namespace {

// What every global handle holds, weakly or not. Node has one for each module. A block is never freed, and
// new ones go in front, so the list can be read while the program runs.
std::vector<Address> ObjectsWithHandles(HeapReader& heap, Address space) {
  using namespace global_handle;  // NOLINT(google-build-using-namespace): nearly every line uses it.
  constexpr size_t kMostBlocks = 4096;
  std::vector<Address> objects;
  Address block = 0;
  heap.Read(space + kFirstBlockOfSpace, &block, sizeof block);
  for (size_t blocks = 0; block != 0; blocks++) {
    const std::string copy = heap.Bytes(block, kBlockSpace + kWordSize);
    const Address start = AddressOf(copy.data());
    // With only some of the modules, a later importer could be taken for the first.
    if (blocks == kMostBlocks || copy.empty() || Load(start + kBlockSpace) != space) return {};
    for (Address handle = start; handle < start + kPerBlock * kSize; handle += kSize) {
      if ((Load<uint8_t>(handle + kFlags) & kStateMask) != kFree) objects.push_back(Load(handle));
    }
    block = Load(start + kOlderBlock);
  }
  // Neighbours share pages, which are then copied once.
  std::sort(objects.begin(), objects.end());
  return objects;
}

}  // namespace

ModuleGraph::ModuleGraph(const Layout& layout, HeapReader& heap, std::mutex& scavenge_lock)
    : v8_(layout.v8), heap_(heap), scavenge_lock_(scavenge_lock) {
  heap_.ForgetPages();
  // A scavenge never moves a module, its SharedFunctionInfo or its script.
  for (const Address object : ObjectsWithHandles(heap_, layout.isolate.handle_space)) AddIfModule(object);
  // V8 fills in all the imports of a graph before it marks any module as linked. Reading in the other order
  // therefore finds the importers of every module that was seen to be linked.
  VisitWhileStill(compiled_.size(), [this](size_t i) { ReadModule(*compiled_[i]); });
  std::sort(compiled_.begin(), compiled_.end(),
            [](const Module* a, const Module* b) { return a->script_id < b->script_id; });
  // A root is compiled before all that it is the first to import.
  for (Module* module : compiled_) {
    if (!module->is_visited) FindFirstImports(*module);
  }
  for (const auto& [object, module] : modules_) {
    const auto [entry, is_new] = by_url_.try_emplace(module.url, &module);
    if (!is_new) entry->second = nullptr;
  }
}

// Calls `visit` for each index while young objects stay where they are. A scavenge waits for only a few.
template <typename Visit>
void ModuleGraph::VisitWhileStill(size_t count, const Visit& visit) {
  constexpr size_t kAtOnce = 64;
  for (size_t first = 0; first < count; first += kAtOnce) {
    const std::lock_guard guard(scavenge_lock_);
    heap_.ForgetPages();
    for (size_t i = first; i < std::min(count, first + kAtOnce); i++) visit(i);
  }
}

std::string ModuleGraph::TextOf(Address string) {
  constexpr size_t kLongestUrl = size_t{64} << 10;
  return heap_.String(string, kLongestUrl).value_or(Text()).ToUtf8();
}

void ModuleGraph::AddIfModule(Address object) {
  if (heap_.TypeOf(object) != v8_.holder_types.source_text_module || modules_.count(object) != 0) return;
  Module& module = modules_[object];
  module.object = object;
  module.is_linked = SmiValue(heap_.Field(object, field::kModuleStatus)) >= kModuleLinked;
  if (!module.is_linked) is_settled_ = false;
  compiled_.push_back(&module);
}

void ModuleGraph::ReadModule(Module& module) {
  // As a module is linked, its code changes from a SharedFunctionInfo to a function, and then to a generator.
  Address code = heap_.Field(module.object, v8_.module_code);
  const int type = heap_.TypeOf(code);
  if (type == v8_.holder_types.generator || type == v8_.types.async_function)
    code = heap_.Field(code, field::kGeneratorFunction);
  if (heap_.TypeOf(code) != v8_.types.shared_function_info) code = heap_.Field(code, v8_.function_shared);
  const Address script = ScriptOf(heap_, v8_, code);
  if (heap_.TypeOf(code) != v8_.types.shared_function_info || script == 0) return;
  module.function = code;
  module.script_id = SmiValue(heap_.Field(script, field::kScriptId));
  module.url = TextOf(heap_.Field(script, field::kScriptName));

  const Address requested = heap_.Field(module.object, v8_.module_code + field::kModuleCodeToRequested);
  if (heap_.TypeOf(requested) != v8_.types.fixed_array) return;
  for (int i = 0; heap_.Element(requested, i) != 0; i++) {
    const Address object = heap_.Element(requested, i);
    if (modules_.count(object) == 0 && heap_.TypeOf(object) == v8_.types.synthetic_module)
      modules_[object].url = TextOf(heap_.Field(object, v8_.module_code));
    const auto imported = modules_.find(object);
    module.imported.push_back(imported == modules_.end() ? nullptr : &imported->second);
  }
}

// Goes depth first, as V8 does when it runs the modules.
void ModuleGraph::FindFirstImports(Module& root) {
  root.is_visited = true;
  root.is_settled = root.is_linked;
  for (std::vector<Import> path = {{&root, 0}}; !path.empty();) {
    const Import import = path.back();
    if (path.back().index++ == import.importer->imported.size()) {
      path.pop_back();
      continue;
    }
    Module* const module = import.importer->imported[import.index];
    if (module == nullptr || std::exchange(module->is_visited, true)) continue;
    module->first_import = import;
    module->is_settled = root.is_linked;
    path.push_back({module, 0});
  }
}

const ModuleGraph::Module* ModuleGraph::WithUrl(const std::string& url) const {
  const auto found = by_url_.find(url);
  return found == by_url_.end() ? nullptr : found->second;
}

const ModuleGraph::Module* ModuleGraph::WithScript(int32_t script_id) const {
  const auto found =
      std::lower_bound(compiled_.begin(), compiled_.end(), script_id,
                       [](const Module* module, int32_t id) { return module->script_id < id; });
  return found != compiled_.end() && (*found)->script_id == script_id ? *found : nullptr;
}

// The array of a module's requests, or 0. It is the first element of the module's description, which is one
// of the last few fields of its scope. The scavenge lock must be held.
Address ModuleGraph::RequestsOf(const Module& module) {
  constexpr int kLastFields = 3;
  const Address scope = heap_.Field(module.function, v8_.shared_name_or_scope);
  if (heap_.TypeOf(scope) != v8_.types.scope_info) return 0;
  const int rest = FieldsOfScope(heap_, v8_, scope).rest;
  for (int i = 0; i < kLastFields; i++) {
    const Address description = heap_.Field(scope, rest + i * static_cast<int>(kWordSize));
    if (heap_.TypeOf(description) != v8_.types.fixed_array) continue;
    const Address requests = heap_.Element(description, 0);
    if (heap_.TypeOf(heap_.Element(requests, 0)) == v8_.types.module_request) return requests;
  }
  return 0;
}

const ModuleGraph::Requests& ModuleGraph::Read(const Module& importer) {
  const auto [entry, is_new] = requests_.try_emplace(&importer);
  Requests& requests = entry->second;
  if (!is_new) return requests;
  VisitWhileStill(importer.imported.size(), [&](size_t index) {
    const Address request = heap_.Element(RequestsOf(importer), static_cast<int>(index));
    const bool is_request = heap_.TypeOf(request) == v8_.types.module_request;
    const int32_t position = SmiValue(heap_.Field(request, field::kModuleRequestPosition));
    requests.positions.push_back(is_request ? position >> v8_.module_request_position_shift : kNoOffset);
    if (is_request)
      requests.by_specifier.try_emplace(TextOf(heap_.Field(request, field::kModuleRequestSpecifier)), index);
  });
  return requests;
}

ModuleGraph::Import ModuleGraph::ImportOf(const Module& importer, const std::string& specifier) {
  const auto& by_specifier = Read(importer).by_specifier;
  const auto found = by_specifier.find(specifier);
  return found == by_specifier.end() ? Import{} : Import{&importer, found->second};
}

int32_t ModuleGraph::PositionOf(const Import& import) {
  return Read(*import.importer).positions[import.index];
}

}  // namespace profiler
