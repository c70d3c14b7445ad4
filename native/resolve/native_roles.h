// What V8's builtins and native functions are for, as far as that tells why a program is slow. The roles come
// from their names, so a stripped binary has few.
#ifndef PROFILER_RESOLVE_NATIVE_ROLES_H_
#define PROFILER_RESOLVE_NATIVE_ROLES_H_

#include <cstdint>
#include <string_view>

namespace profiler {

enum class NativeRole : uint8_t {
  kNone,
  // Work of V8's own. Whatever it calls says nothing about the program's objects.
  kInternal,
  // An operation that optimized code would do inline.
  kBaselineOperation,
  // An inline cache for `object.name`, with the object in a known register.
  kNamedLookup,
  kOtherLookup,
  kLookupAmongShapes,
  kLookupAmongKeys,
  kHashingIndex,
  kDeleting,
  // Under `kDeleting`, this makes a dictionary of the object.
  kReshaping,
  kStackTrace,
  kThrowing,
  kBuildingFormatter,
  kBuildingRegExp,
  kCompilingString,
};

// `name` lacks the prefix "Builtins_".
NativeRole RoleOfBuiltin(std::string_view name);
NativeRole RoleOfNative(std::string_view name);

}  // namespace profiler

#endif  // PROFILER_RESOLVE_NATIVE_ROLES_H_
