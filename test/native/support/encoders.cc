#include "support/encoders.h"

#include <algorithm>

namespace profiler::test {
namespace {

std::string Zigzag(int64_t value) { return Varint(value < 0 ? -2 * value - 1 : 2 * value); }

// From the lowest bit: is external (1), script offset (30), inlining id (16).
int64_t Pack(SourcePosition position) {
  return int64_t{position.script_offset + 1} << 1 | int64_t{position.inlining_id + 1} << 31;
}

size_t BytesFor(size_t value) {
  size_t bytes = 0;
  for (; value != 0; value >>= 8) bytes++;
  return bytes;
}

std::string Sized(const std::string& bytes) { return Varint(bytes.size()) + bytes; }

std::string SignLast(int64_t value) { return Varint(value < 0 ? 1 - 2 * value : 2 * value); }

// A frame holds many values or few. The two kinds of interpreter frame take turns.
std::vector<std::string> Operations(const std::vector<TranslatedFrame>& frames,
                                    std::string_view operand_counts) {
  std::vector<std::string> operations;
  for (size_t i = 0; i < frames.size(); i++) {
    const size_t opcode = operand_counts.find_first_of("56") + i % 2;
    std::string frame =
        LittleEndian(opcode, 1) + SignLast(frames[i].bytecode_offset) + SignLast(frames[i].literal_index);
    operations.push_back(frame.append(operand_counts[opcode] - '2', '\2'));
    operations.insert(operations.end(), frames[i].literal_index % 2 == 0 ? 100 : 2,
                      LittleEndian(operand_counts.size() - 3, 1) + SignLast(-1));
  }
  return operations;
}

}  // namespace

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value > 127; value /= 128) bytes += static_cast<char>(128 + value % 128);
  return bytes + static_cast<char>(value);
}

std::string LittleEndian(uint64_t value, size_t size) {
  std::string bytes;
  for (; bytes.size() < size; value /= 256) bytes += static_cast<char>(value % 256);
  return bytes;
}

std::string EncodePositions(const PositionTable& table, bool has_unsigned_code_offsets) {
  std::string bytes;
  PositionEntry last{kFunctionEntry, {}};
  int kind = 0;
  for (const PositionEntry& entry : table) {
    const int64_t step = entry.code_offset - last.code_offset;
    kind = (kind + 1) % 4;
    bytes += has_unsigned_code_offsets ? Varint(4 * step + kind) : Zigzag(kind % 2 != 0 ? step : -step - 1);
    bytes += Zigzag(Pack(entry.position) - Pack(last.position));
    last = entry;
  }
  return bytes;
}

std::string EncodeInlinedCalls(const std::vector<InlinedCall>& calls) {
  std::string bytes;
  for (const InlinedCall& call : calls) {
    bytes += LittleEndian(Pack(call.position), 8) + LittleEndian(call.literal_index, 4) + "junk";
  }
  return bytes;
}

std::string EncodeDeoptExits(const PositionTable& exits, int first_deopt_mode) {
  constexpr int kCodeTargetTag = 1;
  constexpr int kExternalReferenceMode = 8;
  std::string bytes;
  int32_t last = 0;
  const auto mode_byte = [](int mode) { return static_cast<char>(mode << 2 | 3); };
  const auto small_step_to = [&](int32_t offset) {
    const int32_t step = offset - std::exchange(last, offset);
    if (step >= 64) bytes += mode_byte(first_deopt_mode + 5) + Varint(step / 64);
    return static_cast<char>(step % 64);
  };
  const auto write = [&](int mode, int32_t offset, const std::string& data) {
    const char step = small_step_to(offset);
    bytes += std::string{mode_byte(mode), step} + data;
  };
  for (const auto& [offset, position] : exits) {
    const char step = small_step_to(last + (offset - last) / 3);
    bytes += static_cast<char>(step << 2 | kCodeTargetTag);
    write(kExternalReferenceMode, last + (offset - last) / 2, "");
    write(first_deopt_mode, offset, LittleEndian(position.script_offset, 4));
    write(first_deopt_mode + 1, offset, LittleEndian(position.inlining_id, 4));
    write(first_deopt_mode + 2, offset, "\x07");
    write(first_deopt_mode + 3, offset, LittleEndian(bytes.size(), 4));
  }
  return {bytes.rbegin(), bytes.rend()};
}

std::string EncodeMaglevSafepoints(const std::vector<Safepoint>& safepoints, size_t register_bytes,
                                   bool starts_with_slots) {
  int32_t last_pc = -1;
  size_t exits = 0;
  for (const Safepoint& safepoint : safepoints) {
    last_pc = std::max({last_pc, safepoint.return_offset, safepoint.deopt_exit_offset});
    exits = std::max<size_t>(exits, safepoint.deopt_point + 1);
  }
  const size_t pc_bytes = BytesFor(last_pc + 1);
  const size_t index_bytes = BytesFor(exits);
  const size_t configuration = (exits > 0 ? 1 : 0) | register_bytes << 1 | pc_bytes << 4 | index_bytes << 7;
  std::string bytes =
      LittleEndian(safepoints.size(), 4) + LittleEndian(configuration, 4) + LittleEndian(3, 4);
  bytes.insert(starts_with_slots ? 0 : bytes.size(), LittleEndian(9, 4));
  for (const Safepoint& safepoint : safepoints) {
    bytes += LittleEndian(safepoint.return_offset, pc_bytes);
    if (exits > 0)
      bytes += LittleEndian(safepoint.deopt_point + 1, index_bytes) +
               LittleEndian(safepoint.deopt_exit_offset + 1, pc_bytes);
    bytes += std::string(1 + register_bytes, '\x55');
  }
  return bytes;
}

std::string EncodeTranslation(const std::vector<TranslatedFrame>& frames, std::string_view operand_counts,
                              const std::vector<TranslatedFrame>& basis, size_t lookback) {
  const size_t begin_opcode = operand_counts.find("033") + 1;
  const auto count = static_cast<int64_t>(frames.size());
  std::string bytes = LittleEndian(begin_opcode, 1) + Varint(lookback) + SignLast(count) + SignLast(count);
  size_t run = 0;
  const auto end_run = [&] {
    const size_t short_form = operand_counts.size() + run;
    if (run > 0)
      bytes += short_form < 256 ? LittleEndian(short_form, 1)
                                : LittleEndian(operand_counts.size() - 1, 1) + Varint(run);
    run = 0;
  };
  const std::vector<std::string> own = Operations(frames, operand_counts);
  const std::vector<std::string> copied = Operations(basis, operand_counts);
  for (size_t i = 0; i < own.size(); i++) {
    if (i < copied.size() && own[i] == copied[i]) {
      run++;
    } else {
      end_run();
      bytes += own[i];
    }
  }
  end_run();
  return bytes;
}

std::string WasmSection(char id, const std::string& body) { return id + Sized(body); }

std::string WasmNameSection(const WasmNameMap& names) {
  std::string map = Varint(names.size());
  for (const auto& [index, name] : names) map += Varint(index) + Sized(name);
  return WasmSection(
      0, Sized("name") + WasmSection(0, Sized("module")) + WasmSection(1, map) + WasmSection(2, Varint(0)));
}

std::string WasmExportSection(const WasmNameMap& functions) {
  std::string exports = Varint(3 * functions.size());
  for (const auto& [index, name] : functions) {
    exports += Sized("global") + '\3' + Varint(index);
    exports += Sized(name) + '\0' + Varint(index);
    exports += Sized("memory") + '\2' + Varint(index);
  }
  return WasmSection(7, exports);
}

std::string WasmBinary(const std::string& sections) { return std::string("\0asm\1\0\0\0", 8) + sections; }

}  // namespace profiler::test
