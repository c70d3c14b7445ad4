#include "holders/roots.h"

#include <algorithm>

#include "holders/object_kinds.h"
#include "platform/cpu.h"

namespace profiler {

std::vector<Address> StronglyHeldObjects(HeapReader& heap, Address any_handle) {
  using namespace global_handle;  // NOLINT(google-build-using-namespace): nearly every line uses it.
  constexpr size_t kMostBlocks = size_t{1} << 16;
  const auto word_at = [&](Address address) {
    Address word = 0;
    return heap.Read(address, &word, sizeof word) ? word : 0;
  };
  const Address own_block = any_handle - Load<uint8_t>(any_handle + kIndexInBlock) * kSize;
  const Address owner = word_at(own_block + kBlockOwner);

  std::vector<Address> objects;
  size_t blocks = 0;
  const auto take_blocks = [&](Address block, size_t link) {
    for (; block != 0 && blocks++ < kMostBlocks; block = word_at(block + link)) {
      const std::string handles = heap.Bytes(block, kPerBlock * kSize);
      if (handles.empty() || word_at(block + kBlockOwner) != owner) return false;
      for (size_t i = 0; i < kPerBlock; i++) {
        const Address handle = AddressOf(handles.data()) + i * kSize;
        if (Load<uint8_t>(handle + kIndexInBlock) != i) return false;
        if ((Load<uint8_t>(handle + kFlags) & kStateMask) == kStrong) objects.push_back(Load(handle));
      }
    }
    return true;
  };
  if (!take_blocks(own_block, kNextBlock) ||
      !take_blocks(word_at(own_block + kPreviousBlock), kPreviousBlock))
    objects.clear();
  return objects;
}

std::vector<RunningCall> RunningCalls(const Layout& layout, HeapReader& heap) {
  const ObjectKinds kinds(layout.v8);
  const AddressRange& stack = layout.isolate.stack;
  std::vector<RunningCall> calls;
  Address callee = AddressOf(__builtin_frame_address(0));
  while (stack.Contains(callee) && stack.Contains(callee + field::kFrameArguments)) {
    const Address fp = Load(callee);
    const Address slots = callee + field::kFrameArguments;
    if (fp < slots || fp % kWordSize != 0 || !stack.Contains(fp)) break;
    if (layout.isolate.IsV8Code(cpu::WithoutSignature(Load(callee + field::kFrameCallerPc)))) {
      const Address function = Load(fp + field::kFrameFunction);
      const Address context = Load(fp + field::kFrameContextOrMarker);
      if (kinds.IsContext(heap.TypeOf(context)) && kinds.IsFunction(heap.TypeOf(function)))
        calls.push_back({function, context, {slots, fp - slots}});
    }
    callee = fp;
  }
  std::reverse(calls.begin(), calls.end());
  return calls;
}

}  // namespace profiler
