#include "sources/script_file.h"

#include <sys/stat.h>

#include <filesystem>
#include <string>

#include "base/text_decoding.h"
#include "support/check.h"
#include "support/temp_folder.h"

namespace profiler::test {
namespace {

TEST(ReadsTheFileOfAScript) {
  const TempFolder folder;
  const auto described = [&](const std::string& name) -> std::string {
    const std::optional<ScriptFile> file = ReadScriptFile("file://" + folder.path() + "/" + name, 20);
    if (!file) return "none";
    return file->text + (file->had_byte_order_mark ? " marked" : "") + (file->is_source_code ? " code" : "") +
           (file->is_typescript ? " typed" : "");
  };
  folder.Write("a.mts", "\xEF\xBB\xBFlet n: number;");
  folder.Write("page.html", "<p>");
  folder.Write("large.js", std::string(21, ' '));
  std::filesystem::create_symlink(folder.path() + "/page.html", folder.path() + "/link.js");
  mkfifo((folder.path() + "/pipe.js").c_str(), 0600);
  EXPECT_EQ(described("a.mts"), "let n: number; marked code typed");
  EXPECT_EQ(described("page.html"), "<p>");
  EXPECT_EQ(described("link.js"), "<p>");
  for (const char* name : {"large.js", "pipe.js", "gone.js"}) EXPECT_EQ(described(name), "none");
}

TEST(TellsWhetherAFileHoldsAScript) {
  const TempFolder folder;
  const std::string text = std::string(200'000, ' ') + "f();";
  for (const char* name : {"a.js", "a.ts"}) folder.Write(name, text);
  const std::string path = folder.path() + "/a.js";
  EXPECT(IsJavaScriptFileOf(path, text));
  EXPECT(!IsJavaScriptFileOf(path, std::string(200'000, ' ') + "g();"));
  EXPECT(!IsJavaScriptFileOf(path, text + "\n"));
  EXPECT(!IsJavaScriptFileOf(path, " "));
  for (const char* name : {"/a.ts", "/gone.js"}) EXPECT(!IsJavaScriptFileOf(folder.path() + name, text));
}

TEST(FindsMapUrlsThatV8Ignores) {
  EXPECT_EQ(IgnoredMapUrl("f();\r\n//# sourceMappingURL=my app.js.map \r\n\r\n"), "my app.js.map");
  EXPECT_EQ(IgnoredMapUrl("/*# sourceMappingURL=app.js.map */"), "app.js.map");
  for (const char* text : {"", "\n", "//# sourceMappingURL=app.js.map ", "//# sourceMappingURL=a b.map\nf();",
                           "/*# sourceMappingURL=a.map */ f(); /* */", "/*# sourceMappingURL=*/",
                           "/*# sourceMappingURL=data:,{} */"}) {
    EXPECT_EQ(IgnoredMapUrl(text), "");
  }
}

TEST(CountsTheUnitsOfAFileAsNodeDoes) {
  const auto round_trip = [](std::string_view utf8) {
    std::u16string units;
    ForEachUtf16Unit(utf8, [&](char16_t unit) { units += unit; });
    std::string again;
    AppendUtf16(units, again);
    return again + " " + std::to_string(units.size());
  };
  EXPECT_EQ(round_trip("aé€😀"), "aé€😀 5");
  EXPECT_EQ(round_trip("\xA9 \xE9t\xF0\x9F"), "\uFFFD \uFFFDt\uFFFD 5");
}

}  // namespace
}  // namespace profiler::test
