#ifndef PROFILER_HOLDERS_STEP_NAMER_H_
#define PROFILER_HOLDERS_STEP_NAMER_H_

#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "holders/code_words.h"
#include "holders/heap_search.h"
#include "holders/holder_paths.h"
#include "holders/name_reader.h"
#include "resolve/type_namer.h"

namespace profiler {

// Says in the program's terms how each object that a search reached is held.
class StepNamer {
 public:
  struct Named {
    HolderStep step;
    // Whether a reader can find this holder by its name alone, so that the steps before it do not matter.
    bool begins_path = false;
  };

  StepNamer(const V8Layout& v8, HeapReader& heap, const HeapSearch& search,
            const std::vector<RunningCall>& calls, HolderPaths& paths, bool keeps_sources, Nanos deadline);

  // Nothing for a reference that the program cannot see, such as that from an array to its table of elements.
  std::optional<Named> StepTo(uint32_t index);

 private:
  struct File {
    Id name = 0;
    // Neither one of Node's nor a dependency.
    bool is_own = false;
  };
  // A variable that holds an object. It has either a name, or the context and slot that give one.
  struct Variable {
    Address name;
    Address context;
    uint32_t slot;
    File file;
  };

  void FindVariables();
  File FileNamed(Address name);
  File FileOfFunction(Address function);
  File FileOfContext(uint32_t index);
  Id VariableText(Address name);
  Id VariableText(Address context, uint32_t slot);
  Id PropertyText(Address name);
  Id TypeText(Address object);

  std::optional<Named> ByVariable(Address object);
  std::optional<Named> ByReference(const Reached& reached);
  std::optional<Named> InContext(const Reached& reached);
  std::optional<Named> InObject(const Reached& reached);
  std::optional<Named> InTable(const Reached& reached);
  Named InField(Address object, int field);
  Named InDictionary(Address object, Address table, int index);
  Named Property(Address name);
  Named LocalOf(Address function);

  const V8Layout& v8_;
  const ObjectKinds kinds_;
  HeapReader& heap_;
  const HeapSearch& search_;
  const std::vector<RunningCall>& calls_;
  HolderPaths& paths_;
  NameReader names_;
  FunctionReader functions_;
  // The type namer wants one. No collection can come while this thread searches.
  std::mutex scavenge_lock_;
  TypeNamer types_;
  CodeWords words_;
  const Id exports_text_;
  const Id module_text_;
  const Id process_text_;
  const Id this_text_;

  // By the object that each holds. A shorter path may lead to it, but a variable says more.
  std::unordered_map<Address, Variable> variables_;
  // What has been looked up, by address.
  std::unordered_map<Address, File> files_;
  std::unordered_map<Address, Id> type_texts_;
  std::map<std::pair<Address, uint32_t>, Id> variable_texts_;
  std::map<std::pair<Address, int>, Named> fields_;
};

}  // namespace profiler

#endif  // PROFILER_HOLDERS_STEP_NAMER_H_
