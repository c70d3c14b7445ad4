#ifndef PROFILER_STREAM_PACKED_TEXT_H_
#define PROFILER_STREAM_PACKED_TEXT_H_

#include <optional>
#include <string>

#include "base/text.h"

namespace profiler {

// The bytes of a packed text of docs/internals/format.md. Gives nothing if the text is short, would hardly
// shrink or would shrink more than readers allow, or if this Node has no zstd.
std::optional<std::string> PackText(const TextView& text);

}  // namespace profiler

#endif  // PROFILER_STREAM_PACKED_TEXT_H_
