#include "capture/loader_frames.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "layout/v8_properties.h"
#include "layout/v8_scopes.h"

namespace profiler {
namespace {

// Where a function has a string: in an argument, or in a property of one. Argument 0 is `this`.
struct StringPlace {
  int argument = -1;
  std::string_view property = {};
};

struct LoaderFunction {
  std::string_view file;
  std::string_view name;
  ModuleWork work;
  StringPlace url;
  StringPlace specifier = {};
};

constexpr std::string_view kLoaderFolder = "node:internal/modules/";
constexpr std::string_view kEsmLoader = "node:internal/modules/esm/loader";
constexpr std::string_view kModuleJob = "node:internal/modules/esm/module_job";
constexpr std::string_view kTranslators = "node:internal/modules/esm/translators";
constexpr StringPlace kOwnUrl = {0, "url"};

// The functions of every supported Node. One that a release lacks, or gives other arguments, marks nothing.
// None of them is called by a program's own hooks, so a hook's frames lie below the mark.
constexpr LoaderFunction kLoaderFunctions[] = {
    {kEsmLoader, "getModuleJobForImport", ModuleWork::kRequest, {2}, {1}},
    {kEsmLoader, "getModuleJobForRequire", ModuleWork::kRequest, {2}, {1}},
    {kEsmLoader, "getModuleJob", ModuleWork::kRequest, {2}, {1}},  // Early releases of Node 22.
    {kEsmLoader, "getOrCreateModuleJob", ModuleWork::kRequest, {1}, {2, "specifier"}},
    {kEsmLoader, "#createModuleJob", ModuleWork::kImported, {1}},
    {kEsmLoader, "#getOrCreateModuleJobAfterResolve", ModuleWork::kImported, {2, "url"}},
    {kEsmLoader, "loadAndTranslate", ModuleWork::kImported, {1}},
    {kEsmLoader, "moduleProvider", ModuleWork::kImported, {1}},  // Early releases of Node 22.
    {kEsmLoader, "#translate", ModuleWork::kImported, {1}},
    {kModuleJob, "_link", ModuleWork::kImported, kOwnUrl},
    {kModuleJob, "#link", ModuleWork::kImported, kOwnUrl},  // Early releases of Node 24.
    {kModuleJob, "syncLink", ModuleWork::kImported, kOwnUrl},
    {kModuleJob, "addJobsToDependencyGraph", ModuleWork::kImported, {1, "url"}},
    {kModuleJob, "run", ModuleWork::kCalledFor, kOwnUrl},
    {kModuleJob, "runSync", ModuleWork::kCalledFor, kOwnUrl},
    {kModuleJob, "instantiateSync", ModuleWork::kCalledFor, kOwnUrl},
    // The callbacks that run an imported CommonJS or JSON module.
    {kTranslators, "", ModuleWork::kImported, kOwnUrl},
    {"node:internal/modules/cjs/loader", "Module.load", ModuleWork::kCalledFor, {1}},
};

constexpr int kRoleShift = 56;
constexpr size_t kMostNameChars = 2048;
// `names_` begins with a hash table of offsets, which is never over half full.
constexpr size_t kNameSlots = size_t{1} << 15;
constexpr size_t kNameBytes = size_t{8} << 20;

std::u16string_view NameAt(Address name) {
  return {reinterpret_cast<const char16_t*>(name + sizeof(char16_t)), Load<char16_t>(name)};
}

}  // namespace

LoaderFrames::LoaderFrames(const V8Layout& v8, LiveHeap& heap)
    : v8_(v8), heap_(heap), names_(kNameBytes), names_end_(kNameSlots * sizeof(uint32_t)) {}

// The top level of an imported CommonJS module looks like that of a required one, so its mark must stay while
// it runs.
bool LoaderFrames::IsAlwaysMarked(uint8_t role) {
  return role >= kFirstOfLoader && kLoaderFunctions[role - kFirstOfLoader].file == kTranslators;
}

uint8_t LoaderFrames::RoleOf(Address function) {
  const Address script = ScriptOf(heap_, v8_, function);
  const Address scope = heap_.Field(function, v8_.shared_name_or_scope);
  if (script == 0 || heap_.TypeOf(scope) != v8_.types.scope_info) return kNoRole;
  const Address file = heap_.Field(script, field::kScriptName);
  const auto flat_file = Flatten(heap_, file);
  if (!flat_file) return kNoRole;

  const ScopeFields fields = FieldsOfScope(heap_, v8_, scope);
  if (!BeginsWith(heap_, *flat_file, "node:")) {
    const bool is_top_level =
        IsModuleKind(heap_.Field(function, v8_.shared_flags)) || heap_.Field(scope, fields.positions) == 0;
    return is_top_level ? kTopLevel : kNoRole;
  }
  if (!BeginsWith(heap_, *flat_file, kLoaderFolder)) return kNoRole;
  Address name = 0;
  for (const int offset : {fields.inferred_name, fields.name}) {
    const auto flat = offset == 0 ? std::nullopt : Flatten(heap_, heap_.Field(scope, offset));
    if (flat && flat->length > 0) name = heap_.Field(scope, offset);
  }
  uint8_t role = kFirstOfLoader;
  for (const LoaderFunction& known : kLoaderFunctions) {
    const bool is_named_so = name == 0 ? known.name.empty() : IsText(heap_, name, known.name);
    if (is_named_so && IsText(heap_, file, known.file)) return role;
    role++;
  }
  return kNoRole;
}

void LoaderFrames::KeepFrames(size_t shared) {
  while (count_ > 0 && frames_[count_ - 1].depth >= shared) count_--;
}

void LoaderFrames::AddFrame(size_t depth, Address function) {
  if (!IsHeapObject(function) || function >> kRoleShift != 0) return;
  Address& known = SlotOf(function);
  if (known << (64 - kRoleShift) != function << (64 - kRoleShift))
    known = function | Address{RoleOf(function)} << kRoleShift;
  const auto role = static_cast<uint8_t>(known >> kRoleShift);
  if (role != kNoRole && count_ < frames_.size()) frames_[count_++] = {static_cast<uint32_t>(depth), role};
}

bool LoaderFrames::AppendToDraft(Address string) {
  const auto flat = Flatten(heap_, string);
  if (!flat || flat->length == 0 || draft_length_ + flat->length >= kMostNameChars) return false;
  const size_t width = flat->is_one_byte ? 1 : 2;
  static_assert(2 * kMostNameChars <= kPageSize, "A string must lie in at most two pages.");
  if (!heap_.IsReadable(flat->chars) || !heap_.IsReadable(flat->chars + flat->length * width - 1))
    return false;
  char16_t* const draft = reinterpret_cast<char16_t*>(AddressOf(names_.data()) + names_end_) + 1;
  if (draft_length_ > 0) draft[draft_length_++] = u'\0';
  for (size_t i = 0; i < flat->length; i++) {
    draft[draft_length_++] =
        flat->is_one_byte ? Load<uint8_t>(flat->chars + i) : Load<char16_t>(flat->chars + 2 * i);
  }
  return true;
}

// Returns the address of the name that equals the draft, or 0 if there is no room for a new one.
Address LoaderFrames::KeepDraft() {
  const Address start = AddressOf(names_.data());
  *reinterpret_cast<char16_t*>(start + names_end_) = static_cast<char16_t>(draft_length_);
  const std::u16string_view draft = NameAt(start + names_end_);
  auto* const slots = static_cast<uint32_t*>(names_.data());
  size_t slot = std::hash<std::u16string_view>()(draft) % kNameSlots;
  for (; slots[slot] != 0; slot = (slot + 1) % kNameSlots) {
    if (NameAt(start + slots[slot]) == draft) return start + slots[slot];
  }
  const size_t end = names_end_ + (1 + draft.size()) * sizeof(char16_t);
  if (name_count_ == kNameSlots / 2 || end + (1 + kMostNameChars) * sizeof(char16_t) > kNameBytes) return 0;
  name_count_++;
  slots[slot] = static_cast<uint32_t>(std::exchange(names_end_, end));
  return start + slots[slot];
}

RawModule LoaderFrames::Read(uint8_t role, uint32_t depth, const RawArguments& arguments) {
  if (names_.data() == nullptr) return {};
  const LoaderFunction& function = kLoaderFunctions[role - kFirstOfLoader];
  const auto append = [&](const StringPlace& place) {
    const Address value = arguments[static_cast<size_t>(place.argument)];
    return AppendToDraft(place.property.empty() ? value : OwnProperty(heap_, v8_, value, place.property));
  };
  draft_length_ = 0;
  if (!append(function.url) || (function.work == ModuleWork::kRequest && !append(function.specifier)))
    return {};
  return {KeepDraft(), depth, function.work};
}

}  // namespace profiler
