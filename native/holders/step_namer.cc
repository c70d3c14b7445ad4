#include "holders/step_namer.h"

#include "sources/script_names.h"

namespace profiler {
namespace {

constexpr size_t kLongestHolderName = 100;
// A scope with more contexts than this belongs to each leaked thing, such as a request's closure. Its
// variables are not what gathers them.
constexpr uint32_t kFewContexts = 4;
// The keys of a larger dictionary are taken to be data, even those that are also words of the code.
constexpr int kMostNamedEntries = 256;
// These take about 20 MB.
constexpr size_t kMostKnownVariables = size_t{1} << 18;

}  // namespace

StepNamer::StepNamer(const V8Layout& v8, HeapReader& heap, const HeapSearch& search,
                     const std::vector<RunningCall>& calls, HolderPaths& paths, bool keeps_sources,
                     Nanos deadline)
    : v8_(v8),
      kinds_(v8),
      heap_(heap),
      search_(search),
      calls_(calls),
      paths_(paths),
      names_(v8, heap),
      functions_(v8, heap),
      types_(v8, heap, scavenge_lock_, functions_),
      words_(keeps_sources),
      exports_text_(paths.TextId("exports")),
      module_text_(paths.TextId("Module")),
      process_text_(paths.TextId("process")),
      this_text_(paths.TextId("this")) {
  FindVariables();
  for (Address script : search.scripts()) {
    if (os::Now() >= deadline) break;
    if (heap.TypeOf(script) == v8.types.debug_info) script = heap.Field(script, field::kDebugInfoScript);
    // A script with no name was made at run time, perhaps from data.
    if (heap.TypeOf(script) == v8.types.script && FileNamed(heap.Field(script, field::kScriptName)).name != 0)
      words_.AddSource(heap, heap.Field(script, field::kScriptSource));
  }
}

// Lists the variables of the program's own scopes that ran once, and the exports of all ES modules.
void StepNamer::FindVariables() {
  const auto add = [&](Address value, const Variable& variable) {
    if (variables_.size() >= kMostKnownVariables || !IsHeapObject(value)) return;
    const auto [entry, is_new] = variables_.try_emplace(value, variable);
    if (variable.file.is_own && !entry->second.file.is_own) entry->second = variable;
  };
  for (const uint32_t module : search_.modules()) {
    names_.VisitExports(search_[module].object, [&](Address name, Address value, Address code) {
      add(value, {name, 0, 0, FileOfFunction(code)});
    });
  }
  // In the order of the search, so that the same variable wins in every run.
  std::vector<uint32_t> contexts;
  for (const auto& [scope_info, scope] : search_.scopes()) {
    if (scope.contexts == 1) contexts.push_back(scope.first_context);
  }
  std::sort(contexts.begin(), contexts.end());
  for (const uint32_t index : contexts) {
    const File file = FileOfContext(index);
    const Address context = search_[index].object;
    if (!file.is_own) continue;
    const int length =
        std::min<int>(SmiValue(heap_.Field(context, field::kArrayLength)), kMostKnownVariables);
    for (int i = context_length::kHeader; i < length; i++)
      add(names_.WithoutCell(heap_.Element(context, i)), {0, context, SlotAt(field::kArrayData) + i, file});
  }
}

StepNamer::File StepNamer::FileNamed(Address name) {
  const auto [entry, is_new] = files_.try_emplace(name);
  if (!is_new) return entry->second;
  const std::string text = SavedName(heap_.String(name, kMaxScriptNameBytes).value_or(Text()).ToUtf8());
  const bool is_foreign = text.rfind("node:", 0) == 0 || text.find("node_modules") != std::string::npos;
  return entry->second = {paths_.TextId(text), !text.empty() && !is_foreign};
}

StepNamer::File StepNamer::FileOfFunction(Address function) {
  const FunctionInfo* info = functions_.Read(heap_.Field(function, v8_.function_shared));
  return info == nullptr ? File{} : FileNamed(heap_.Field(info->script, field::kScriptName));
}

// A context does not know its script. The function through which the search came to it does.
StepNamer::File StepNamer::FileOfContext(uint32_t index) {
  // The context at the end of every chain is the realm's, and belongs to no script.
  if (!kinds_.IsContext(heap_.TypeOf(heap_.Field(search_[index].object, field::kContextPrevious)))) return {};
  while (!search_[index].is_root()) {
    const Address holder = search_[search_[index].holder].object;
    const int type = heap_.TypeOf(holder);
    if (kinds_.IsFunction(type)) return FileOfFunction(holder);
    if (kinds_.IsGenerator(type)) return FileOfFunction(heap_.Field(holder, field::kGeneratorFunction));
    // A generator's registers hold the contexts around its current one.
    const bool is_outer = kinds_.IsContext(type) && search_[index].slot == SlotAt(field::kContextPrevious);
    if (!is_outer && type != v8_.types.fixed_array) return {};
    index = search_[index].holder;
  }
  const Reached& root = search_[index];
  return root.holder == Reached::kCall ? FileOfFunction(calls_[root.slot].function) : File{};
}

// V8's own variables begin with a dot.
Id StepNamer::VariableText(Address name) {
  const std::string text = heap_.String(name, kLongestHolderName).value_or(Text()).ToUtf8();
  return text.empty() || text[0] == '.' ? 0 : paths_.TextId(text);
}

Id StepNamer::VariableText(Address context, uint32_t slot) {
  const auto [entry, is_new] =
      variable_texts_.try_emplace({heap_.Field(context, field::kContextScopeInfo), slot});
  if (is_new) entry->second = VariableText(names_.VariableName(context, slot));
  return entry->second;
}

// 0 for a name that may be data.
Id StepNamer::PropertyText(Address name) {
  const bool is_symbol = heap_.TypeOf(name) == v8_.types.symbol;
  const auto text =
      heap_.String(is_symbol ? heap_.Field(name, field::kSymbolDescription) : name, kLongestHolderName);
  if (!text || !words_.Has(text->view())) return 0;
  // A private field is a symbol too.
  const std::string word = text->ToUtf8();
  return paths_.TextId(is_symbol && word[0] != '#' ? "[" + word + "]" : word);
}

Id StepNamer::TypeText(Address object) {
  const Address map = heap_.Field(object, field::kMap);
  const auto [entry, is_new] = type_texts_.try_emplace(map);
  if (is_new) entry->second = paths_.TextId(types_.Name(map));
  return entry->second;
}

StepNamer::Named StepNamer::Property(Address name) {
  const Id text = PropertyText(name);
  return {{text == 0 ? StepKind::kValue : StepKind::kProperty, text}};
}

StepNamer::Named StepNamer::LocalOf(Address function) {
  const Address shared = heap_.Field(function, v8_.function_shared);
  const FunctionInfo* info = functions_.Read(shared);
  const Id name = info == nullptr ? 0 : paths_.TextId(info->name.ToUtf8());
  const File file = FileOfFunction(function);
  const auto calls = search_.generators().find(shared);
  const bool is_rare = calls != search_.generators().end() && calls->second <= kFewContexts;
  return {{StepKind::kLocal, name, file.name}, is_rare && file.is_own};
}

StepNamer::Named StepNamer::InField(Address object, int field) {
  const Address map = heap_.Field(object, field::kMap);
  auto known = fields_.find({map, field});
  if (known == fields_.end())
    known = fields_.emplace(std::pair(map, field), Property(names_.FieldName(map, field))).first;
  // The exports of a CommonJS module are as good as a variable of its file.
  if (known->second.step.name == exports_text_ && TypeText(object) == module_text_) {
    if (const Id file = FileNamed(names_.FieldValue(object, "filename")).name; file != 0)
      return {{StepKind::kVariable, exports_text_, file}, true};
  }
  return known->second;
}

StepNamer::Named StepNamer::InDictionary(Address object, Address table, int index) {
  if (heap_.TypeOf(object) == v8_.holder_types.global_object)
    return Property(heap_.Field(heap_.Element(table, index), field::kPropertyCellName));
  if ((index - hash_table::kFirstProperty) % hash_table::kPropertyWords == 0) return {{StepKind::kKey}};
  if (SmiValue(heap_.Element(table, hash_table::kCount)) > kMostNamedEntries) return {{StepKind::kValue}};
  return Property(heap_.Element(table, index - 1));
}

std::optional<StepNamer::Named> StepNamer::InTable(const Reached& reached) {
  const Reached& table = search_[reached.holder];
  if (table.is_root() || table.slot >= Reached::kAccessor) return {};
  const Address owner = search_[table.holder].object;
  const int owner_type = heap_.TypeOf(owner);
  if (!kinds_.IsObject(owner_type)) return {};
  const auto index = static_cast<int>(reached.slot - SlotAt(field::kArrayData));

  if (table.slot == SlotAt(field::kObjectElements)) return Named{{StepKind::kElement}};
  if (table.slot == SlotAt(field::kObjectProperties)) {
    if (heap_.TypeOf(table.object) != v8_.types.property_array)
      return InDictionary(owner, table.object, index);
    return InField(owner, names_.FieldsInObject(heap_.Field(owner, field::kMap)) + index);
  }
  if (owner_type == v8_.holder_types.bound_function) return Named{{StepKind::kBound}};
  if (owner_type == v8_.holder_types.js_set) return Named{{StepKind::kMember}};
  if (owner_type == v8_.holder_types.js_map) {
    const int first_entry =
        hash_table::kFirstBucket + SmiValue(heap_.Element(table.object, hash_table::kBucketCount));
    return Named{
        {(index - first_entry) % hash_table::kMapEntryWords == 0 ? StepKind::kKey : StepKind::kValue}};
  }
  if (kinds_.IsGenerator(owner_type) && !kinds_.IsContext(heap_.TypeOf(reached.object)))
    return LocalOf(heap_.Field(owner, field::kGeneratorFunction));
  return {};
}

std::optional<StepNamer::Named> StepNamer::InObject(const Reached& reached) {
  const Address holder = search_[reached.holder].object;
  const int type = heap_.TypeOf(holder);
  const uint32_t first_field =
      heap_.Field<uint8_t>(heap_.Field(holder, field::kMap), field::kMapFirstFieldWord);
  // A proxy has no fields.
  if (reached.slot >= first_field && type != v8_.types.first_object)
    return InField(holder, static_cast<int>(reached.slot - first_field));
  if (type == v8_.holder_types.bound_function && kinds_.IsObject(heap_.TypeOf(reached.object)))
    return Named{{StepKind::kBound}};
  if (type == v8_.types.promise && heap_.TypeOf(reached.object) == v8_.types.promise_reaction)
    return Named{{StepKind::kReaction}};
  if (type == v8_.types.promise && reached.slot > SlotAt(field::kObjectElements))
    return Named{{StepKind::kValue}};
  if (kinds_.IsFunction(type) && reached.slot == SlotAt(field::kFunctionPrototypeOrMap) &&
      kinds_.IsObject(heap_.TypeOf(reached.object))) {
    return Named{{StepKind::kProperty, paths_.TextId("prototype")}};
  }
  return {};
}

std::optional<StepNamer::Named> StepNamer::InContext(const Reached& reached) {
  const Address context = search_[reached.holder].object;
  const Id name = VariableText(context, reached.slot);
  if (name == 0) return {};
  const File file = FileOfContext(reached.holder);
  const auto scope = search_.scopes().find(heap_.Field(context, field::kContextScopeInfo));
  const bool is_rare = scope != search_.scopes().end() && scope->second.contexts <= kFewContexts;
  const Address outer = heap_.Field(context, field::kContextPrevious);
  const bool is_top_level = !kinds_.IsContext(heap_.TypeOf(heap_.Field(outer, field::kContextPrevious)));
  return Named{{StepKind::kVariable, name, file.name},
               is_rare && name != this_text_ && (file.is_own || is_top_level)};
}

std::optional<StepNamer::Named> StepNamer::ByReference(const Reached& reached) {
  if (reached.holder == Reached::kHandle) return Named{{StepKind::kHandle}};
  if (reached.holder == Reached::kCall) return LocalOf(calls_[reached.slot].function);
  if (reached.slot == Reached::kWeakMapValue) return Named{{StepKind::kWeakMapValue}};
  if (reached.slot == Reached::kAccessor) return {};
  const int type = heap_.TypeOf(search_[reached.holder].object);
  if (kinds_.IsObject(type)) return InObject(reached);
  if (kinds_.IsTable(type)) return InTable(reached);
  if (kinds_.IsContext(type)) return InContext(reached);
  if (type != v8_.types.map || !kinds_.IsObject(heap_.TypeOf(reached.object))) return {};
  const bool is_prototype = reached.slot == SlotAt(field::kMapPrototype);
  return Named{{StepKind::kProperty, paths_.TextId(is_prototype ? "prototype" : "constructor")}};
}

std::optional<StepNamer::Named> StepNamer::ByVariable(Address object) {
  const auto entry = variables_.find(object);
  if (entry == variables_.end()) return {};
  const Variable& variable = entry->second;
  const Id name =
      variable.name != 0 ? VariableText(variable.name) : VariableText(variable.context, variable.slot);
  if (name == 0 || name == this_text_) return {};
  return Named{{StepKind::kVariable, name, variable.file.name}, true};
}

std::optional<StepNamer::Named> StepNamer::StepTo(uint32_t index) {
  const Reached& reached = search_[index];
  if (heap_.TypeOf(reached.object) == v8_.holder_types.global_object) return Named{{StepKind::kGlobal}, true};
  // Many files have a variable for `process`, and none of them says more than that name.
  const bool is_process = reached.holder == Reached::kHandle && TypeText(reached.object) == process_text_;
  std::optional<Named> named = is_process ? std::nullopt : ByVariable(reached.object);
  if (!named) named = ByReference(reached);
  if (named) named->step.type = TypeText(reached.object);
  return named;
}

}  // namespace profiler
