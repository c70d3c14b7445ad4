// The numbers and encodings of docs/internals/format.md. The enums must agree with src/profile/records.ts.
#ifndef PROFILER_STREAM_RECORDS_H_
#define PROFILER_STREAM_RECORDS_H_

#include <cstdint>
#include <memory>
#include <string>

#include "base/text.h"

namespace profiler {

enum class RecordType : uint8_t {
  kStream = 1,
  kScript,
  kSource,
  kLines,
  kSourceMap,
  kOriginal,
  kFunction,
  kFrame,
  kStacks,
  kSamples,
  kEnd,
  kAwaits = 16,
  kLabels = 18,
  kSpanName,
  kSpan,
  kUsage = 64,
  kNotice,
  kLeftOut,
  kOnDisk,
  kCollection = 72,
  kTypeName,
  kAllocations,
  kTypes,
  kDeaths,
  kHolders,
  kPoolWork,
  kPoolTime,
  kImport = 80,
  kSigns = 82,
  kHelpers = 85,
  kSurvivors,
  kTiming = 90,
};
enum class FunctionKind : uint8_t {
  kJavaScript,
  kBuiltin,
  kNative,
  kRegExp,
  kWasm,
  kGc,
  kOmitted,
  kUnreadable
};
enum class Precision : uint8_t { kNone, kExact, kInferred };
enum class SampleKind : uint8_t {
  kJavaScript,
  kBuiltin,
  kNative,
  kRegExp,
  kWasm,
  kGc,
  kCompile,
  kIdle,
  kOwn,
  kDropped,
  kMissed,
  kAbsent,
};
enum class ThreadState : uint8_t { kUser, kKernel, kBlocked, kWaitingForCpu, kUnknown };
// What ran a JavaScript function.
enum class Tier : uint8_t { kUnknown, kInterpreter, kBaseline, kMaglev, kTurbofan };
// What one sample shows of why V8 is slow. The reader decides when signs add up to a cause.
enum class Sign : uint8_t {
  kNone,
  kLookup,
  kManyShapes,
  kManyKeys,
  kDictionary,
  kSparseArray,
  kStackTrace,
  kThrowing,
  kBuildingFormatter,
  kBuildingRegExp,
  kCompilingString,
  kBacktracking,
  kMatchingForward,
  kRefusedByOptimizer,
  kDiscardedOften,
};

// The id of a script, function, frame, stack, label set or type in a stream. 0 means none.
using Id = uint32_t;

class RecordBody {
 public:
  template <typename Number>
  RecordBody& Uint(Number number) {
    auto value = static_cast<uint64_t>(number);
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<char>(value | 0x80));
    bytes_.push_back(static_cast<char>(value));
    return *this;
  }
  RecordBody& Int(int64_t value) {
    return Uint((static_cast<uint64_t>(value) << 1) ^ (value < 0 ? ~uint64_t{0} : 0));
  }
  RecordBody& BigEndian(uint32_t word) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes_.push_back(static_cast<char>(word >> shift));
    return *this;
  }
  RecordBody& Offset(int32_t offset) { return Uint(offset < 0 ? 0 : 2 * static_cast<uint64_t>(offset) + 1); }
  RecordBody& TextHeader(const TextView& text) {
    return Uint(4 * text.bytes.size() + static_cast<size_t>(text.encoding));
  }
  RecordBody& PackedTextHeader(size_t bytes) { return Uint(4 * bytes + 3); }
  RecordBody& String(const TextView& text) { return TextHeader(text).Raw(text.bytes); }
  RecordBody& Utf8(std::string_view text) { return String({text}); }
  RecordBody& Raw(std::string_view bytes) {
    bytes_.append(bytes);
    return *this;
  }

  const std::string& bytes() const { return bytes_; }
  void Clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

// A script may be megabytes long and go into many streams, so its text is shared and never copied.
using SharedBytes = std::shared_ptr<const std::string>;
inline SharedBytes Share(std::string bytes) { return std::make_shared<const std::string>(std::move(bytes)); }

// Whole records, to be written as one chunk.
struct Payload {
  std::string records;
  // The text that ends the last record, or null.
  SharedBytes tail;

  std::string_view tail_bytes() const { return tail ? std::string_view(*tail) : std::string_view(); }

  void Add(RecordType type, const RecordBody& body, SharedBytes ending = nullptr) {
    tail = std::move(ending);
    records += RecordBody().Uint(type).Uint(body.bytes().size() + tail_bytes().size()).bytes();
    records += body.bytes();
  }
};

}  // namespace profiler

#endif  // PROFILER_STREAM_RECORDS_H_
