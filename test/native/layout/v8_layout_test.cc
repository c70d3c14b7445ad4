#include "layout/v8_layout.h"

#include <map>
#include <optional>
#include <string>

#include "support/check.h"

namespace profiler {
namespace {

// Loads the layout from a V8 that exports `offsets`, and of the other constants only the required ones.
std::string LoadWith(int major, int minor, const std::map<std::string, int>& offsets) {
  return V8Layout().Load(major, minor, [&](const char* name) -> std::optional<int> {
    if (const auto offset = offsets.find(name); offset != offsets.end()) return offset->second;
    for (const char* required : {"type_", "frametype_", "FirstContext", "LastContext", "Deoptimization",
                                 "CodeKindBaseline", "class_BytecodeArray__data", "TaggedSize"}) {
      if (std::string_view(name).rfind(required, 0) == 0) return kWordSize;
    }
    return std::nullopt;
  });
}

TEST(AcceptsAV8ThatExportsTheKnownOffsetsOrNone) {
  EXPECT_EQ(LoadWith(13, 6, {}), "");
  EXPECT_EQ(LoadWith(13, 6, {{"class_Script__name__Object", 16}, {"off_fp_function", -16}}), "");
}

TEST(RefusesAV8WhoseFieldHasMoved) {
  EXPECT_EQ(LoadWith(13, 6, {{"class_Script__name__Object", 24}}),
            "this build of V8 has an unknown layout: v8dbg_class_Script__name__Object is 24 and not 16");
  // The value that stands for a missing instance type is a difference like any other.
  EXPECT(!LoadWith(13, 6, {{"off_fp_function", -2}}).empty());
  EXPECT(!LoadWith(13, 6, {{"ThinStringTag", 4}}).empty());
}

TEST(ComparesAnOffsetWithThatOfItsOwnVersion) {
  const std::map<std::string, int> of_node_20 = {{"class_JSFunction__shared__SharedFunctionInfo", 24}};
  EXPECT_EQ(LoadWith(11, 3, of_node_20), "");
  EXPECT(!LoadWith(12, 4, of_node_20).empty());
}

TEST(RefusesAV8ThatItCannotRead) {
  EXPECT_EQ(LoadWith(13, 7, {}), "this release does not know the layout of V8 13.7");
  EXPECT_EQ(LoadWith(13, 6, {{"TaggedSize", 4}}), "this build of V8 compresses its pointers");
  // The tests are linked with no V8.
  EXPECT_EQ(V8Layout().Load(13, 6), "this build of Node does not export v8dbg_TaggedSize");
}

}  // namespace
}  // namespace profiler
