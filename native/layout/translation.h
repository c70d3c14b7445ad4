// Decodes V8's frame translations (frame-translation-builder.cc). Optimized code has one for each point at
// which it can deoptimize. It lists the interpreter frames that V8 would rebuild there, and Error.stack reads
// it too. These functions are safe on any bytes.
#ifndef PROFILER_LAYOUT_TRANSLATION_H_
#define PROFILER_LAYOUT_TRANSLATION_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace profiler {

struct TranslatedFrame {
  int32_t bytecode_offset;
  // The index of the frame's function among the code's literals.
  int32_t literal_index;
};

// A translation may copy parts of an earlier one. Returns how many bytes earlier that one starts, or 0.
size_t TranslationLookback(std::string_view translation);

// Returns the frames, outermost first. Returns none if the bytes end too soon or are inconsistent.
std::vector<TranslatedFrame> DecodeTranslation(std::string_view translation, std::string_view copied_from,
                                               std::string_view operand_counts);

}  // namespace profiler

#endif  // PROFILER_LAYOUT_TRANSLATION_H_
