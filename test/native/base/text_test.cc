#include "base/text.h"

#include "platform/symbols.h"
#include "support/check.h"

namespace profiler {
namespace {

TextView Wide(std::u16string_view units) {
  return {{reinterpret_cast<const char*>(units.data()), 2 * units.size()}, Encoding::kUtf16};
}

std::string Utf8Of(std::u16string_view units) {
  Text text;
  text.Append(Wide(units));
  return text.ToUtf8();
}

TEST(TextWidensOnlyWhenItMust) {
  Text text;
  text.Append({"caf\xe9", Encoding::kLatin1});
  EXPECT_EQ(text.view().encoding, Encoding::kLatin1);
  EXPECT_EQ(text.ToUtf8(), "caf\u00e9");
  text.Append(Wide(u"\u20ac"));
  text.Append({"\xff", Encoding::kLatin1});
  EXPECT_EQ(text.view().encoding, Encoding::kUtf16);
  EXPECT_EQ(text.view().bytes, Wide(u"caf\u00e9\u20ac\u00ff").bytes);
}

TEST(TextBecomesUtf8AtEveryLength) {
  EXPECT_EQ(Utf8Of(u"\x7f\x80\u07ff\u0800\uffff\U00010000\U0010ffff"),
            "\x7f\xc2\x80\u07ff\u0800\uffff\U00010000\U0010ffff");
  // UTF-8 cannot hold half a pair.
  EXPECT_EQ(Utf8Of(u"\xdc00\xd800"), "\ufffd\ufffd");
}

TEST(TextMasksWholeUnitsOnly) {
  Text part;
  part.Append({"ab", Encoding::kLatin1});
  Text text;
  text.Append({"ab abab a", Encoding::kLatin1});
  text.Mask(part);
  EXPECT_EQ(text.ToUtf8(), "** **** a");
  // The bytes of the three units after the first "ab" hold those of "ab" too, one byte in.
  text.Append(Wide(u"\u20acab\u6120\u6200\u2000"));
  text.Mask(part);
  EXPECT_EQ(text.ToUtf8(), "** **** a\u20ac**\u6120\u6200\u2000");
}

TEST(ShortensSignatures) {
  EXPECT_EQ(ShortenSignature("deflate"), "deflate");
  EXPECT_EQ(ShortenSignature("a::b<c>::d(e) const"), "a::b::d");
  EXPECT_EQ(ShortenSignature("std::pair<a, b> n::f<void (*)(int), g<h> >(int)"), "n::f");
  EXPECT_EQ(ShortenSignature("n::(anonymous namespace)::f(n::(anonymous namespace)::T)"), "n::f");
  EXPECT_EQ(ShortenSignature("n::Name[abi:cxx11]() const"), "n::Name");
  EXPECT_EQ(ShortenSignature("non-virtual thunk to a::~a()"), "a::~a");
  EXPECT_EQ(ShortenSignature("a<b>::operator()(int) const"), "a::operator()");
  EXPECT_EQ(ShortenSignature("a::operator<<(int)"), "a::operator<<");
  EXPECT_EQ(ShortenSignature("operator new(unsigned long)"), "operator new");
  EXPECT_EQ(ShortenSignature("f(int)::{lambda()#1}::operator()() const"), "f");
  EXPECT_EQ(ShortenSignature(""), "");
}

}  // namespace
}  // namespace profiler
