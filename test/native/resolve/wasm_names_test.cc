#include "resolve/wasm_names.h"

#include "support/check.h"
#include "support/encoders.h"
#include "support/fake_isolate.h"

namespace profiler::test {
namespace {

using std::string_literals::operator""s;

std::string NameIn(const std::string& sections, uint32_t index) {
  const std::string binary = WasmBinary(sections);
  return WasmFunctionNames(binary.size(),
                           [&](size_t offset, size_t size) { return binary.substr(offset, size); })
      .NameOf(index);
}

TEST(PrefersTheNameSectionToAnExportAndThatToTheIndex) {
  const std::string sections =
      WasmExportSection({{300, "far"}, {1, "exported"}, {2, "first"}, {2, "second"}}) +
      WasmSection(0, "\5named\1\4\1\3\1x") + WasmNameSection({{1, "n\u00e9"}, {2, ""}});
  EXPECT_EQ(NameIn(sections, 1), "n\u00e9");
  EXPECT_EQ(NameIn(sections, 2), "first");
  EXPECT_EQ(NameIn(sections, 300), "far");
  EXPECT_EQ(NameIn(sections, 3), "wasm-function[3]");
  EXPECT_EQ(NameIn("", 0), "wasm-function[0]");
}

// As linkers write them, to patch them later.
TEST(ReadsSizesPaddedToFiveBytes) {
  EXPECT_EQ(NameIn("\0\x8f\x80\x80\x80\0\4name\1\x84\x80\x80\x80\0\1\7\1f"s, 7), "f");
}

TEST(CutsALongNameBetweenCharacters) {
  const std::string start(WasmFunctionNames::kMaxNameBytes - 2, 'a');
  EXPECT_EQ(NameIn(WasmNameSection({{0, start + "\u00e9"}}), 0), start + "\u00e9");
  EXPECT_EQ(NameIn(WasmNameSection({{0, start + "\u20ac"}}), 0), start);
}

TEST(UsesTheNamesBeforeDamage) {
  const std::string damaged = WasmSection(0, "\4name" + WasmSection(1, "\2\1\1f\2\x09g"));
  EXPECT_EQ(NameIn(damaged, 1), "f");
  EXPECT_EQ(NameIn(damaged, 2), "wasm-function[2]");
}

TEST(NeverReadsTheCodeOfAModule) {
  const std::string binary =
      WasmBinary(WasmSection(10, std::string(1 << 20, '\1')) + WasmNameSection({{0, "f"}}));
  size_t bytes_read = 0;
  const WasmFunctionNames names(binary.size(), [&](size_t offset, size_t size) {
    bytes_read += size;
    return binary.substr(offset, size);
  });
  EXPECT_EQ(names.NameOf(0), "f");
  EXPECT(bytes_read < 100);
}

constexpr Address kCode = FakeIsolate::kWasmCode;
constexpr Address kSize = FakeIsolate::kWasmCodeSize;

TEST(NamesOnlyInstructionsInsideAFunction) {
  for (int version = 0; version < FakeHeap::kVersionCount; version++) {
    const FakeIsolate isolate(version, Leaf::kWasm);
    HeapReader heap(isolate.layout().v8);
    WasmNames names(isolate.layout(), heap);
    EXPECT_EQ(names.NameAt(kCode, isolate.script()), "");
    EXPECT_EQ(names.NameAt(kCode - 1, isolate.wasm_instance()), "");
    EXPECT_EQ(names.NameAt(kCode + kSize - 1, isolate.wasm_instance()), "bridge");
    EXPECT_EQ(names.NameAt(kCode + kSize, isolate.wasm_instance()), "fresh");
    EXPECT_EQ(names.NameAt(kCode + 2 * kSize, isolate.wasm_instance()), "");
    EXPECT_EQ(names.NameAt(kCode, 0), "bridge");
    names.ForgetAddresses();
    EXPECT_EQ(names.NameAt(kCode, 0), "");
  }
}

TEST(AModuleOfAnotherLayoutIsNotRecognized) {
  const FakeIsolate isolate(0, Leaf::kWasm);
  HeapReader heap(isolate.layout().v8);
  WasmLayout layout = *WasmLayout::Of(isolate.layout().v8.major);
  const Address address = WasmModule::AddressFrom(layout, heap, isolate.wasm_instance());
  EXPECT(WasmModule(layout, heap, address).is_recognized());
  layout.code_index += 4;
  EXPECT(!WasmModule(layout, heap, address).is_recognized());
}

}  // namespace
}  // namespace profiler::test
