#include "engine/debugger_wakeup.h"

#include <node.h>

#include <vector>

#include "platform/os.h"
#include "platform/symbols.h"

namespace profiler {
namespace {

constexpr size_t kMostAgentBytes = 512;

struct WakeupSearch {
  Address environment;
  std::vector<uv_async_t*> found;
};

void IgnoreWakeup(uv_async_t*) {}

bool HoldsWord(Address address, Address word) { return os::IsReadable(address) && Load(address) == word; }

// The handle's data is the inspector's Agent, whose first field is the Environment. In older releases of Node
// the handle is a static variable. In newer ones it is on the heap, and the Agent points back to it.
bool IsDebuggerWakeup(const uv_async_t& handle, Address environment) {
  const Address agent = AddressOf(handle.data);
  if (agent % kWordSize != 0 || !HoldsWord(agent, environment)) return false;
  if (Symbols::AreInSameFile(AddressOf(&handle), reinterpret_cast<Address>(&node::GetCurrentEnvironment)))
    return true;
  for (Address field = agent; field < agent + kMostAgentBytes; field += kWordSize) {
    if (HoldsWord(field, AddressOf(&handle))) return true;
  }
  return false;
}

}  // namespace

bool DisarmDebuggerWakeup(uv_loop_t* loop) {
  const v8::Local<v8::Context> context = v8::Isolate::GetCurrent()->GetCurrentContext();
  WakeupSearch search{AddressOf(node::GetCurrentEnvironment(context)), {}};
  const auto look_at = [](uv_handle_t* handle, void* data) {
    auto& [environment, found] = *static_cast<WakeupSearch*>(data);
    auto* wakeup = reinterpret_cast<uv_async_t*>(handle);
    if (handle->type == UV_ASYNC && IsDebuggerWakeup(*wakeup, environment)) found.push_back(wakeup);
  };
  uv_walk(loop, look_at, &search);
  if (search.found.size() != 1) return false;
  search.found[0]->async_cb = IgnoreWakeup;
  return true;
}

}  // namespace profiler
