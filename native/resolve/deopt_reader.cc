#include "resolve/deopt_reader.h"

#include <algorithm>

#include "layout/translation.h"
#include "resolve/out_of_line_code.h"

namespace profiler {
namespace {

constexpr int32_t kMaxPoints = 1 << 16;

}  // namespace

const PositionTable& DeoptReader::Exits(CompiledCode& code) {
  if (code.deopt_exits) return *code.deopt_exits;
  const Address stream = code.instructions.start - v8_.instruction_stream_header + kHeapObjectTag;
  const Address relocations = v8_.code_relocations != 0
                                  ? heap_.Field(code.object, v8_.code_relocations)
                                  : heap_.Field(stream, field::kInstructionStreamRelocations);
  return code.deopt_exits.emplace(
      DecodeDeoptExits(heap_.ByteArray(relocations).value_or(""), v8_.first_deopt_relocation));
}

int32_t DeoptReader::FirstExit(const CompiledCode& code) {
  return SmiValue(heap_.Element(code.deopt_data, v8_.deopt_inlining_index + deopt_index::kFirstExit));
}

std::vector<Safepoint> DeoptReader::MaglevSafepoints(const CompiledCode& code) {
  const Address table = code.instructions.end();
  const bool has_slots = v8_.safepoints_start_with_slots;
  const size_t size = MaglevSafepointTableSize(heap_.Bytes(table, kMaglevSafepointHeaderSize), has_slots);
  return DecodeMaglevSafepoints(heap_.Bytes(table, size), has_slots);
}

int32_t DeoptReader::PointField(const CompiledCode& code, int32_t point, int member) {
  if (point < 0 || point > kMaxPoints) return -1;
  const int index =
      v8_.deopt_inlining_index + deopt_index::kFirstPoint + point * deopt_index::kPointSize + member;
  return index < SmiValue(heap_.Field(code.deopt_data, field::kArrayLength))
             ? SmiValue(heap_.Element(code.deopt_data, index))
             : -1;
}

int32_t DeoptReader::Count(const CompiledCode& code, int index) {
  return std::clamp(SmiValue(heap_.Element(code.deopt_data, v8_.deopt_inlining_index + index)), 0,
                    kMaxPoints);
}

const std::vector<DeoptCall>& DeoptReader::Calls(CompiledCode& code) {
  if (code.deopt_calls) return *code.deopt_calls;
  std::vector<DeoptCall>& calls = code.deopt_calls.emplace();
  if (code.is_maglev) {
    for (const Safepoint& safepoint : MaglevSafepoints(code))
      calls.push_back({safepoint.return_offset, safepoint.deopt_point});
    return calls;
  }
  // The points of calls (lazy) come after the points of checks (eager). TurboFan stores the return address in
  // each call's point.
  const int32_t first = Count(code, deopt_index::kEagerCount);
  const int32_t end = first + Count(code, deopt_index::kLazyCount);
  for (int32_t point = first; point < end; point++)
    calls.push_back({PointField(code, point, deopt_index::kPointPc), point});
  return calls;
}

std::vector<RebuiltFrame> DeoptReader::FramesAtPoint(const CompiledCode& code, int32_t point) {
  const Address array = heap_.Element(code.deopt_data, deopt_index::kTranslations);
  const auto size = static_cast<size_t>(std::max(0, SmiValue(heap_.Field(array, field::kArrayLength))));
  const auto start = static_cast<size_t>(PointField(code, point, deopt_index::kPointTranslation));

  // Read a window that grows until the translation fits. The whole array can be megabytes, and a translation
  // is seldom more than a few hundred bytes.
  constexpr size_t kLargestWindow = size_t{256} << 10;
  std::vector<TranslatedFrame> translated;
  for (size_t window = 1024; translated.empty() && start < size && window <= kLargestWindow; window *= 16) {
    const auto read = [&](size_t from) {
      return heap_.Bytes(FieldAddress(array, field::kArrayData) + from, std::min(window, size - from));
    };
    const std::string own = read(start);
    const size_t lookback = TranslationLookback(own);
    if (lookback > start) break;
    translated =
        DecodeTranslation(own, lookback == 0 ? "" : read(start - lookback), v8_.translation_operands);
  }

  std::vector<RebuiltFrame> frames;
  for (const TranslatedFrame& frame : translated) {
    const Address function = ToStrongReference(heap_.Element(code.literals, frame.literal_index));
    const PositionEntry* entry = FindAtOrBefore(finder_.PositionsOf(function), frame.bytecode_offset);
    if (entry == nullptr) return {};
    frames.push_back({function, entry->position.script_offset});
  }
  if (!frames.empty() && frames.front().function != code.function) return {};
  return frames;
}

std::vector<RebuiltFrame> DeoptReader::FramesAtCall(CompiledCode& code, int32_t return_offset) {
  for (const DeoptCall& call : Calls(code)) {
    if (call.return_offset == return_offset) return FramesAtPoint(code, call.point);
  }
  // When V8 deoptimizes a frame that is in a call, it replaces the return address with that call's exit.
  const int32_t first_exit = FirstExit(code);
  const auto exit_size = static_cast<int32_t>(kCpuLayout.deopt_exit_size);
  if (first_exit <= 0 || return_offset < first_exit || (return_offset - first_exit) % exit_size != 0)
    return {};
  return FramesAtPoint(code, (return_offset - first_exit) / exit_size);
}

void DeoptReader::RepairInlinedCalls(CompiledCode& code) {
  if (!code.is_maglev || code.inlined_calls.empty() || code.are_inlined_calls_repaired) return;
  code.are_inlined_calls_repaired = true;
  const PositionTable& exits = Exits(code);
  std::vector<bool> is_repaired(code.inlined_calls.size());
  for (size_t point = 0; point < exits.size(); point++) {
    const auto innermost = static_cast<size_t>(exits[point].position.inlining_id);
    if (innermost >= is_repaired.size() || is_repaired[innermost]) continue;
    std::vector<int32_t> chain;
    for (auto id = static_cast<int32_t>(innermost); id >= 0;
         id = code.inlined_calls[id].position.inlining_id) {
      chain.push_back(id);
    }
    const std::vector<RebuiltFrame> frames = FramesAtPoint(code, static_cast<int32_t>(point));
    if (frames.size() != chain.size() + 1) continue;
    for (size_t depth = 0; depth < chain.size(); depth++) {
      const int32_t id = chain[chain.size() - 1 - depth];
      code.inlined_calls[id].position.script_offset = frames[depth].script_offset;
      is_repaired[id] = true;
    }
  }
}

void DeoptReader::PlaceSlowPaths(CompiledCode& code, int32_t code_offset, bool is_call) {
  if (code.kind != CompiledCode::Kind::kOptimized || code.are_slow_paths_placed || code.positions.empty())
    return;
  const bool lacks_allocations = !code.is_maglev && !v8_.turbofan_places_allocations;
  // This reads all of the code, and most samples are in its main body.
  if (code_offset <= code.positions.back().code_offset && !(lacks_allocations && is_call)) return;
  code.are_slow_paths_placed = true;
  const std::vector<cpu::Branch> branches =
      cpu::FindBranches(heap_.Bytes(code.instructions.start, code.instructions.size));
  const PositionTable original = code.positions;
  PlaceTrailingCode(branches, FirstExit(code), &code.positions);
  if (lacks_allocations) PlaceAllocationPaths(branches, original, code.inlined_calls, &code.positions);
}

const MaglevPositions* DeoptReader::InferredPositions(CompiledCode& code) {
  if (code.is_maglev && !code.maglev_positions) {
    code.maglev_positions =
        std::make_unique<MaglevPositions>(heap_.Bytes(code.instructions.start, code.instructions.size),
                                          MaglevSafepoints(code), Exits(code), code.inlined_calls);
  }
  return code.maglev_positions.get();
}

}  // namespace profiler
