// Writes the tables that V8 writes, and WebAssembly modules. Each names the source that it follows.
#ifndef PROFILER_TEST_ENCODERS_H_
#define PROFILER_TEST_ENCODERS_H_

#include <string>
#include <utility>
#include <vector>

#include "layout/translation.h"
#include "layout/v8_tables.h"

namespace profiler::test {

std::string Varint(uint64_t value);
std::string LittleEndian(uint64_t value, size_t size);

// codegen/source-position-table.cc. The kinds of position take turns.
std::string EncodePositions(const PositionTable& table, bool has_unsigned_code_offsets);
// InliningPosition in codegen/source-position.h.
std::string EncodeInlinedCalls(const std::vector<InlinedCall>& calls);
// codegen/reloc-info.cc and Assembler::RecordDeoptReason, with entries of other modes in between.
std::string EncodeDeoptExits(const PositionTable& exits, int first_deopt_mode);
// codegen/maglev-safepoint-table.cc. An exit offset of -1 is none.
std::string EncodeMaglevSafepoints(const std::vector<Safepoint>& safepoints, size_t register_bytes,
                                   bool starts_with_slots);
// deoptimizer/frame-translation-builder.cc. With a lookback, it copies what it shares with the translation of
// `basis`.
std::string EncodeTranslation(const std::vector<TranslatedFrame>& frames, std::string_view operand_counts,
                              const std::vector<TranslatedFrame>& basis = {}, size_t lookback = 0);

using WasmNameMap = std::vector<std::pair<uint32_t, std::string>>;
std::string WasmSection(char id, const std::string& body);
std::string WasmNameSection(const WasmNameMap& names);
// A global and a memory are exported under the same indices too.
std::string WasmExportSection(const WasmNameMap& functions);
std::string WasmBinary(const std::string& sections);

}  // namespace profiler::test

#endif  // PROFILER_TEST_ENCODERS_H_
