// V8's frame translations: for each point at which optimized code can deoptimize, the interpreter frames
// that it would rebuild (frame-translation-builder.cc). They are what Error.stack reads. Takes any bytes.
#ifndef PROFILER_LAYOUT_TRANSLATION_H_
#define PROFILER_LAYOUT_TRANSLATION_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace profiler {

struct TranslatedFrame {
  int32_t bytecode_offset;
  // Of the function, in the code's literals.
  int32_t literal_index;
};

// How far back the translation lies that this one copies parts of, or 0.
size_t TranslationLookback(std::string_view translation);

// Outermost first. Empty if the bytes end too soon or do not add up.
std::vector<TranslatedFrame> DecodeTranslation(std::string_view translation, std::string_view copied_from,
                                               std::string_view operand_counts);

}  // namespace profiler

#endif  // PROFILER_LAYOUT_TRANSLATION_H_
