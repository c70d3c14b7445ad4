#include "engine/buffer_observer.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

namespace profiler {
namespace {

// The sampled buffers of all threads that are still alive. A buffer can be sent to another thread, and V8
// frees most of them on its helper threads.
class SampledBuffers {
 public:
  void Add(void* data, uint64_t number, MemoryLog* log) {
    const std::lock_guard guard(lock_);
    buffers_.emplace(data, Sampled{number, log});
    CountFor(data)++;
  }

  void NoteFreed(void* data) {
    if (CountFor(data).load(std::memory_order_relaxed) == 0) return;
    const std::lock_guard guard(lock_);
    while (const auto buffer = buffers_.extract(data)) {
      CountFor(data)--;
      buffer.mapped().log->AddDeath(buffer.mapped().number, os::Now());
    }
  }

  void ListThoseOf(const MemoryLog* log, std::vector<Survivor>& survivors) {
    const std::lock_guard guard(lock_);
    for (const auto& [data, sampled] : buffers_) {
      if (sampled.log == log) survivors.push_back({sampled.number, AddressOf(data), true});
    }
  }

  bool HasAnyOf(const MemoryLog* log) {
    const std::lock_guard guard(lock_);
    return std::any_of(buffers_.begin(), buffers_.end(),
                       [&](const auto& one) { return one.second.log == log; });
  }

  void ForgetThoseOf(const MemoryLog* log) {
    const std::lock_guard guard(lock_);
    for (auto buffer = buffers_.begin(); buffer != buffers_.end();) {
      if (buffer->second.log == log) CountFor(buffer->first)--;
      buffer = buffer->second.log == log ? buffers_.erase(buffer) : std::next(buffer);
    }
  }

 private:
  struct Sampled {
    uint64_t number;
    MemoryLog* log;
  };
  static constexpr int kHashBits = 14;

  std::atomic<uint32_t>& CountFor(void* data) {
    return counts_[(AddressOf(data) * 0x9e3779b97f4a7c15) >> (64 - kHashBits)];
  }

  // How many of the buffers have each hash. Most frees find 0 here, and take no lock.
  std::array<std::atomic<uint32_t>, size_t{1} << kHashBits> counts_{};
  std::mutex lock_;
  std::unordered_multimap<void*, Sampled> buffers_;
};

// Never destroyed, as buffers may be freed during `exit`.
SampledBuffers& AllSampledBuffers() {
  static auto* const buffers = new SampledBuffers();
  return *buffers;
}

// A thread has several if it loads the addon again, as it does after `require.cache` is cleared.
thread_local std::vector<BufferObserver*> buffer_observers;

// Places in the table of an allocator's virtual methods. The two destructors come first.
constexpr size_t kAllocate = 2;
constexpr size_t kAllocateUninitialized = 3;
constexpr size_t kFree = 4;
constexpr size_t kReallocate = 5;
constexpr bool kHasReallocate = V8_MAJOR_VERSION < 13;
// The C++ ABI keeps two words about the class just before its methods.
constexpr size_t kWordsBeforeMethods = 2;
// More than Node's allocator has.
constexpr size_t kMostMethods = 16;

// Every isolate of Node has an allocator of the same class, so one pair of tables serves them all.
const Address* original_methods = nullptr;
std::array<Address, kWordsBeforeMethods + kMostMethods> hooked_table;

template <size_t kMethod, typename Result, typename... Arguments>
Result CallOriginal(Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(original_methods[kMethod])(arguments...);
}

void* Observed(void* data, size_t size) {
  if (data == nullptr) return data;
  for (BufferObserver* observer : buffer_observers) observer->NoteAllocated(data, size);
  return data;
}

template <size_t kMethod>
void* HookedAllocate(void* allocator, size_t size) {
  return Observed(CallOriginal<kMethod, void*>(allocator, size), size);
}

// The death is noted first. Once the memory is free, another thread may be given the same address.
void HookedFree(void* allocator, void* data, size_t size) {
  AllSampledBuffers().NoteFreed(data);
  CallOriginal<kFree, void>(allocator, data, size);
}

// V8's own version of this method calls the other three. Those calls must not count a second time.
void* HookedReallocate(void* allocator, void* data, size_t old_size, size_t size) {
  AllSampledBuffers().NoteFreed(data);
  std::vector<BufferObserver*> observers = std::exchange(buffer_observers, {});
  void* moved = CallOriginal<kReallocate, void*>(allocator, data, old_size, size);
  buffer_observers = std::move(observers);
  return Observed(moved, size);
}

void MakeHookedTable(const Address* methods) {
  original_methods = methods;
  const Address* table = methods - kWordsBeforeMethods;
  for (size_t i = 0; i < hooked_table.size() && os::IsReadable(AddressOf(table + i)); i++)
    hooked_table[i] = table[i];
  Address* hooked = &hooked_table[kWordsBeforeMethods];
  hooked[kAllocate] = reinterpret_cast<Address>(&HookedAllocate<kAllocate>);
  hooked[kAllocateUninitialized] = reinterpret_cast<Address>(&HookedAllocate<kAllocateUninitialized>);
  hooked[kFree] = reinterpret_cast<Address>(&HookedFree);
  if (kHasReallocate) hooked[kReallocate] = reinterpret_cast<Address>(&HookedReallocate);
}

}  // namespace

bool BufferObserver::HookAllocatorOf(v8::Isolate* isolate) {
  // Another copy of this addon may have put its own table over ours since.
  static thread_local bool is_hooked = false;
  if (is_hooked) return true;
  static std::mutex lock;
  const std::lock_guard guard(lock);
  auto& methods = *reinterpret_cast<std::atomic<const Address*>*>(isolate->GetArrayBufferAllocator());
  const Address* hooked = &hooked_table[kWordsBeforeMethods];
  if (original_methods == nullptr) MakeHookedTable(methods);
  if (methods == original_methods) methods = hooked;
  return is_hooked = methods == hooked;
}

BufferObserver::BufferObserver(uint64_t gap, std::shared_ptr<MemoryLog> log, Listener listener)
    : log_(std::move(log)), listener_(std::move(listener)) {
  SetGap(gap);
  buffer_observers.push_back(this);
}

BufferObserver::~BufferObserver() {
  buffer_observers.erase(std::find(buffer_observers.begin(), buffer_observers.end(), this));
  AllSampledBuffers().ForgetThoseOf(log_.get());
}

void BufferObserver::SetGap(uint64_t gap) {
  gap_ = static_cast<double>(gap);
  bytes_until_sample_ = gap_ * random_.Exponential();
}

void BufferObserver::ListSurvivors(std::vector<Survivor>& survivors) const {
  AllSampledBuffers().ListThoseOf(log_.get(), survivors);
}

bool BufferObserver::has_living_samples() const { return AllSampledBuffers().HasAnyOf(log_.get()); }

void BufferObserver::NoteAllocated(void* data, size_t size) {
  if ((bytes_until_sample_ -= static_cast<double>(size)) > 0) return;
  bytes_until_sample_ = gap_ * random_.Exponential();
  if (const uint64_t number = listener_(size); number != 0) AllSampledBuffers().Add(data, number, log_.get());
}

}  // namespace profiler
