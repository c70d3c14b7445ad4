#include "sources/source_map_capture.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "sources/script_names.h"
#include "support/check.h"
#include "support/temp_folder.h"

namespace profiler::test {
namespace {

using Status = CapturedSourceMap::Status;
using std::string_literals::operator""s;

const std::string& Root() {
  static const TempFolder folder;
  return folder.path();
}

std::string Write(const std::string& name, const std::string& content) {
  const std::filesystem::path path = Root() + "/" + name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

std::string MapOf(const std::string& sources, const std::string& more = "") {
  return R"({"version":3,"mappings":"AAAA","sources":[)" + sources + "]" + more + "}";
}

CapturedSourceMap CaptureUrl(const std::string& map_url, bool keep_sources = true) {
  return CaptureSourceMap(Root() + "/dist/app.js", "", map_url, keep_sources);
}

CapturedSourceMap CaptureFile(const std::string& map, bool keep_sources = true) {
  Write("dist/case.map", map);
  return CaptureUrl("case.map", keep_sources);
}

// The saved map, or what stands in its place.
std::string Outcome(const CapturedSourceMap& captured) {
  if (captured.status == Status::kInlineInSource) return "inline" + captured.content;
  return (captured.status == Status::kUnreadable ? "unreadable: " : "") + captured.content;
}

std::string Originals(const CapturedSourceMap& captured) {
  std::string listed;
  for (const OriginalSource& original : captured.originals)
    listed += original.entry + "=" + original.content + ";";
  return listed;
}

TEST(FindsMapsByEveryKindOfUrl) {
  const std::string map = MapOf("");
  const std::string path = Write("dist/my maps/app.map", map);
  for (const std::string& url :
       {"my%20maps/app.map"s, "./my maps/app.map?v=1#top"s, "../dist/x/../my%20maps/app.map"s, path,
        "file://" + Root() + "/dist/my%20maps/app.map", "FILE://localhost" + path}) {
    EXPECT_EQ(Outcome(CaptureUrl(url)), map);
    EXPECT_EQ(CaptureUrl(url).location, path);
  }
  const std::string script_url = "file://" + Root() + "/dist/my%20maps/app.mjs?t=1/2";
  EXPECT_EQ(CaptureSourceMap(script_url, "", "app.map", true).location, path);
  EXPECT_EQ(CaptureSourceMap("/elsewhere/a.js", script_url, "app.map", true).location, path);
  EXPECT_EQ(CaptureSourceMap(Root() + "/dist/my maps/a.js", "label", "app.map", true).location, path);

  const std::string unescaped = Write("c#/50%25#1.map", map);
  EXPECT_EQ(CaptureSourceMap(Root() + "/c#/a.js", "", "50%25#1.map", true).location, unescaped);
}

TEST(DecodesDataUrls) {
  const std::string map = R"({"version":3,"mappings":"","sources":["~~~???"]})";
  const std::string standard = "eyJ2ZXJzaW9uIjozLCJtYXBwaW5ncyI6IiIsInNvdXJjZXMiOlsifn5+Pz8/Il19Cg";
  const std::string url_safe = "eyJ2ZXJzaW9uIjozLCJtYXBwaW5ncyI6IiIsInNvdXJjZXMiOlsifn5-Pz8_Il19Cg";
  for (const std::string& data : {standard, standard + "==", standard + "%3D%3D", url_safe}) {
    EXPECT_EQ(Outcome(CaptureUrl("data:application/json;charset=utf-8;base64," + data, false)), map);
  }
  EXPECT_EQ(Outcome(CaptureUrl("data:;base64," + standard)), "inline");
  EXPECT_EQ(CaptureUrl("data:;base64," + standard, false).location, "");
  EXPECT_EQ(Outcome(CaptureUrl(R"(data:,%7B%22version":3,"mappings":"AAAA","sources":["5%"]%7d)", false)),
            MapOf(R"("5%")"));
  EXPECT_EQ(Outcome(CaptureUrl("data:;base64,e30*")), "unreadable: it is not valid base64");
  EXPECT_EQ(Outcome(CaptureUrl("data:text")), "unreadable: it is not a valid data URL");
}

TEST(ReadsMapsAsToolsSaveThem) {
  const std::string map = MapOf("");
  EXPECT_EQ(Outcome(CaptureFile("\xEF\xBB\xBF" + map)), map);
  EXPECT_EQ(Outcome(CaptureFile(")]}'\r\n" + map + "\r\n")), "\r\n" + map + "\r\n");
  std::string little_endian = "\xFF\xFE";
  std::string big_endian = "\xFE\xFF";
  for (const char c : map) {
    little_endian.append({c, '\0'});
    big_endian.append({'\0', c});
  }
  EXPECT_EQ(Outcome(CaptureFile(little_endian)), map);
  EXPECT_EQ(Outcome(CaptureFile(big_endian)), map);
  const std::string rich = MapOf("null", R"(,"x":[true,false,-0.5e+3,10,{},[],"\u00e9\"\\"])");
  EXPECT_EQ(Outcome(CaptureFile(rich)), rich);
  for (const char* version : {"3.0", R"("3")"}) {
    const std::string spelled = R"({"mappings":"","sources":[],"version":)"s + version + "}";
    EXPECT_EQ(Outcome(CaptureFile(spelled)), spelled);
  }
}

TEST(SavesNothingThatIsNotAMap) {
  for (const std::string& text :
       {""s, "TOKEN=secret"s, MapOf("") + "x", MapOf("1,"), MapOf("01"), MapOf("1 2"), MapOf("-"),
        MapOf("\"\n\""), MapOf(R"("\x")"), MapOf(R"("\u12")"), MapOf("", ",1:2"), MapOf("").substr(0, 30),
        MapOf("{]")}) {
    EXPECT_EQ(Outcome(CaptureFile(text)), "unreadable: it is not valid JSON");
  }
  for (const char* text :
       {"3", "[]", R"({"token":"secret"})", R"({"version":3,"token":"secret"})",
        R"({"version":2,"mappings":"","sources":[]})", R"({"version":3,"sections":[{"url":"other.map"}]})"}) {
    EXPECT_EQ(Outcome(CaptureFile(text)), "unreadable: it is not a version 3 source map");
  }
}

TEST(RefusesWhatCouldBlockOrFillMemory) {
  EXPECT_EQ(Outcome(CaptureUrl("absent.map")), "unreadable: it does not exist");
  EXPECT_EQ(CaptureUrl("absent.map").location, Root() + "/dist/absent.map");
  Write("dist/real.map", MapOf(""));
  mkfifo((Root() + "/dist/pipe.map").c_str(), 0600);
  EXPECT_EQ(Outcome(CaptureUrl("pipe.map")), "unreadable: it is not a regular file");
  EXPECT_EQ(Outcome(CaptureUrl(".")), "unreadable: it is not a regular file");
  EXPECT_EQ(Outcome(CaptureUrl("real.map%00.txt")), "unreadable: it is not a regular file");
  EXPECT_EQ(Outcome(CaptureUrl("other://" + Root() + "/dist/real.map")),
            "unreadable: it is not a local file");
  EXPECT_EQ(Outcome(CaptureUrl("file://host" + Root() + "/dist/real.map")),
            "unreadable: it is not a local file");
  EXPECT_EQ(Outcome(CaptureSourceMap("evalmachine.<anonymous>", "", "real.map", true)),
            "unreadable: it is relative to a script that has no path");

  std::filesystem::resize_file(Write("dist/huge.map", ""), (128 << 20) + 1);
  EXPECT_EQ(Outcome(CaptureUrl("huge.map")), "unreadable: it is past the size limit");
  const std::string past_limits = "unreadable: it is past the limits on nesting or size";
  EXPECT_EQ(Outcome(CaptureFile(std::string(1000000, '['))), past_limits);
  std::string many = "[";
  for (int i = 0; i < 1 << 22; ++i) many += "0,";
  EXPECT_EQ(Outcome(CaptureFile(many + "0]")), past_limits);
}

TEST(ReadsOriginalsThatTheMapLacks) {
  Write("src/a.ts", "A");
  const std::string b = Write("src/b c.tsx", "B");
  Write("src/\xC3\xA9\xF0\x9F\x98\x80.ts", "E");
  EXPECT_EQ(
      Originals(CaptureFile(MapOf(R"("../src/a.ts","../src/b%20c.tsx","../src/gone.ts","../src/a.ts")"))),
      "../src/a.ts=A;../src/b%20c.tsx=B;");
  EXPECT_EQ(Originals(CaptureFile(
                MapOf(R"("a.ts","b c.tsx")", R"(,"sourceRoot":"../src","sourcesContent":["kept",null])"))),
            "b c.tsx=B;");
  EXPECT_EQ(Originals(CaptureFile(MapOf(R"("/a.ts")", R"(,"sourceRoot":"../src/")"))), "/a.ts=A;");
  EXPECT_EQ(Originals(CaptureFile(MapOf('"' + b + '"', R"(,"sourceRoot":")" + Root() + '"'))), b + "=B;");
  EXPECT_EQ(Originals(CaptureFile(MapOf(R"("..\\src\\a.ts")"))), R"(..\src\a.ts=A;)");
  EXPECT_EQ(Originals(CaptureFile(MapOf(R"("..\/src\/\u00e9\ud83d\ude00.ts")"))),
            "../src/\xC3\xA9\xF0\x9F\x98\x80.ts=E;");
  EXPECT_EQ(Originals(CaptureUrl("data:," + MapOf(R"("../src/a.ts")"))), "../src/a.ts=A;");
  Write("maps/deep/app.map", MapOf(R"("../../src/a.ts")"));
  EXPECT_EQ(Originals(CaptureUrl("../maps/deep/app.map")), "../../src/a.ts=A;");

  const auto sections = [](const std::string& first, const std::string& second) {
    return R"({"version":3,"sections":[{"map":)" + first + R"(},{"map":)" + second + "}]}";
  };
  const std::string rooted = MapOf(R"("a.ts")", R"(,"sourceRoot":"../src/")");
  EXPECT_EQ(Originals(CaptureFile(sections(MapOf(""), sections(rooted, MapOf(R"("../src/b c.tsx")"))))),
            "../src/b c.tsx=B;a.ts=A;");
  Write("dist/a.ts", "another");
  EXPECT_EQ(Originals(CaptureFile(sections(rooted, MapOf(R"("a.ts")")))), "");
}

TEST(ReadsOnlySourceCode) {
  Write("dist/ok.ts", "OK");
  Write("dist/keys.json", "secret");
  std::filesystem::create_symlink(Write("dist/.env", "secret"), Root() + "/dist/link.ts");
  Write("dist/video.ts", "G\0\x11"s);
  mkfifo((Root() + "/dist/pipe.ts").c_str(), 0600);
  Write("dist/big.ts", std::string((16 << 20) + 1, 'x'));
  EXPECT_EQ(Originals(CaptureFile(MapOf(R"(".env","keys.json","link.ts","video.ts","pipe.ts","big.ts",)"
                                        R"(".env\u0000.ts",".env?.ts","ok.ts")"))),
            "ok.ts=OK;");

  Write("dist/large.ts", std::string(15 << 20, 'x'));
  const auto aliases =
      CaptureFile(MapOf(R"("large.ts","./large.ts","././large.ts","a/../large.ts","b/../large.ts")"));
  EXPECT_EQ(std::to_string(aliases.originals.size()), "4");
}

TEST(LeavesOutSourceText) {
  Write("src/a.ts", "A");
  const std::string body = R"("version":3,"mappings":"AAAA","sources":["../src/a.ts"])";
  const std::string content = R"("sourcesContent":["secret \"]}",null])";
  for (const std::string& map : {"{" + body + "," + content + "}", "{" + content + "," + body + "}",
                                 "{" + content + "," + body + "," + content + "," + content + "}",
                                 "{" + body + R"(,"sources\u0043ontent" : {"sourcesContent":"secret"} })"}) {
    EXPECT_EQ(Outcome(CaptureFile(map, false)), "{" + body + "}");
  }
  EXPECT_EQ(
      Outcome(CaptureFile(R"({"version":3,"sections":[{"map":{)" + body + "," + content + "}}]}", false)),
      R"({"version":3,"sections":[{"map":{)" + body + "}}]}");
  EXPECT_EQ(Outcome(CaptureFile(MapOf(R"("sourcesContent","data:,secret")"), false)),
            MapOf(R"("sourcesContent",")" + SavedName("data:,secret") + '"'));
  EXPECT_EQ(Originals(CaptureFile("{" + body + "}", false)), "");
}

TEST(SavesNoSecretOfAUrl) {
  Write("src/a.ts", "A");
  const std::string map =
      R"({"version":3,"file":"a.js?secret","sourceRoot":"","x":"secret","mappings":"AAAA",)"
      R"("names":["f","a secret"],"sources":["../src/a.ts?key=secret","//u:secret@h/b.ts"]})";
  const std::string start = R"({"version":3,"sourceRoot":"","mappings":"AAAA","names":["f",)";
  const std::string end = R"(],"sources":["../src/a.ts?","//h/b.ts?"]})";
  const CapturedSourceMap whole = CaptureFile(map);
  EXPECT_EQ(Outcome(whole), start + R"("a secret")" + end);
  EXPECT_EQ(Originals(whole), "../src/a.ts?=A;");
  EXPECT_EQ(whole.bare_content, start + "null" + end);
  EXPECT_EQ(Outcome(CaptureFile(map, false)), whole.bare_content);
  EXPECT_EQ(Outcome(CaptureUrl("data:," + map)), Outcome(whole));
  EXPECT_EQ(CaptureUrl("//u:secret@h/a.map?secret").location, "/h/a.map");
}

TEST(FindsTheFolderOfWebpackSources) {
  Write("src/w.ts", "W");
  Write("dist/app.js", "generated");
  const std::string context = R"(,"x_webpackContext":")" + Root() + '"';
  for (const std::string& entry :
       {"webpack:///./src/w.ts"s, "webpack://shop/./src/w.ts?"s, "webpack://@acme/shop/./src/w.ts"s}) {
    const std::string sources = R"("webpack:///webpack/bootstrap","webpack:///./app.js",")" + entry + '"';
    EXPECT_EQ(Outcome(CaptureFile(MapOf(sources), false)), MapOf(sources, context));
    EXPECT_EQ(Originals(CaptureFile(MapOf(sources))), entry + "=W;");
  }
  const std::string found = R"("webpack:///./src/w.ts")";
  EXPECT_EQ(Outcome(CaptureUrl("data:," + MapOf(found))), MapOf(found, context));
  EXPECT_EQ(Outcome(CaptureFile(MapOf(R"("webpack:///./src/gone.ts")"))),
            MapOf(R"("webpack:///./src/gone.ts")"));
}

TEST(FindsTheRootOfTurbopackSources) {
  Write("src/t.ts", "T");
  for (const std::string& entry : {"turbopack:///[project]/src/t.ts"s, "turbopack://[project]/src/t.ts"s}) {
    const std::string sources = R"("turbopack:///[turbopack]/runtime.ts",")" + entry + '"';
    EXPECT_EQ(Outcome(CaptureFile(MapOf(sources), false)),
              MapOf(sources, R"(,"x_webpackContext":")" + Root() + '"'));
    EXPECT_EQ(Originals(CaptureFile(MapOf(sources))), entry + "=T;");
  }
}

}  // namespace
}  // namespace profiler::test
