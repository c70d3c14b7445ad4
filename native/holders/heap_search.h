#ifndef PROFILER_HOLDERS_HEAP_SEARCH_H_
#define PROFILER_HOLDERS_HEAP_SEARCH_H_

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "holders/heap_marks.h"
#include "holders/object_kinds.h"
#include "holders/roots.h"
#include "holders/survivor.h"

namespace profiler {

// An object, and the first reference by which the search came to it.
struct Reached {
  // Values of `holder`, for an object that no other holds.
  static constexpr uint32_t kHandle = UINT32_MAX;
  static constexpr uint32_t kCall = UINT32_MAX - 1;
  // Values of `slot`, for a reference that is not one of the holder's words. The holder of a WeakMap's value
  // is its key.
  static constexpr uint32_t kWeakMapValue = UINT32_MAX;
  static constexpr uint32_t kAccessor = UINT32_MAX - 1;

  Address object;
  // The index of the object that holds this one, which is always lower than its own.
  uint32_t holder;
  // With `kCall`, this is the index of the running call.
  uint32_t slot;

  bool is_root() const { return holder >= kCall; }
};

// Searches the heap breadth first, along strong references between the program's values. It leaves out code
// and feedback. Run it on the heap's own thread, so that nothing moves. It writes nothing to the heap.
class HeapSearch {
 public:
  enum class Limit : uint8_t { kNone, kTime, kMemory };
  struct Found {
    uint64_t number;
    uint32_t index;
  };
  // The contexts that were made from one scope of the source.
  struct Scope {
    uint32_t first_context;
    uint32_t contexts;
  };

  HeapSearch(const V8Layout& v8, HeapReader& heap, Nanos deadline, size_t most_bytes);

  void Run(const std::vector<Survivor>& survivors, const std::vector<Address>& handles,
           const std::vector<RunningCall>& calls);

  // What ended the search early.
  Limit limit() const { return limit_; }
  const Reached& operator[](uint32_t index) const { return reached_[index]; }
  uint32_t size() const { return size_; }
  const std::vector<Found>& found() const { return found_; }
  // By ScopeInfo.
  const std::unordered_map<Address, Scope>& scopes() const { return scopes_; }
  // How many calls of each generator or async function there are, by SharedFunctionInfo.
  const std::unordered_map<Address, uint32_t>& generators() const { return generators_; }
  // The indexes of the ES modules.
  const std::vector<uint32_t>& modules() const { return modules_; }
  // The scripts of the functions that were reached.
  const std::unordered_set<Address>& scripts() const { return scripts_; }

 private:
  enum class Body : uint8_t { kInvalid, kLeaf, kCell, kFixed, kTable, kContext, kObject, kMap };
  // What a map says about its objects.
  struct Shape {
    Address map = 0;
    uint16_t type = 0;
    uint8_t words = 0;
    uint8_t first_field = 0;
    Body body = Body::kInvalid;
  };

  Address Word(Address object, int offset);
  Shape ShapeOf(Address object);
  Shape ReadShape(Address map);
  Body BodyOf(int type) const;
  bool CanGoOn();

  void Reach(Address object, uint32_t holder, uint32_t slot);
  void ReachSlot(uint32_t holder, int offset);
  void ReachSlots(uint32_t holder, uint32_t from, uint32_t to);
  void Scan(uint32_t index);
  void ScanObject(uint32_t index, const Shape& shape);
  void ScanMap(uint32_t index);
  void ScanAll();
  void ReachWeakMapValues();

  const V8Layout& v8_;
  const ObjectKinds kinds_;
  HeapReader& heap_;
  const Nanos deadline_;
  const size_t most_bytes_;
  Limit limit_ = Limit::kNone;
  uint32_t steps_ = 0;
  // Set once the search may meet dead objects. V8 can unmap those at any time, so only the kernel reads them.
  bool may_meet_garbage_ = false;

  HeapMarks marks_;
  std::vector<Shape> recent_shapes_;
  // Both the queue and the result.
  os::LazyMemory memory_;
  Reached* const reached_;
  uint32_t size_ = 0;
  uint32_t scanned_ = 0;

  // The numbers of the survivors that are still to be found, by address.
  std::unordered_map<Address, uint64_t> wanted_objects_;
  std::unordered_map<Address, uint64_t> wanted_buffers_;
  std::vector<Address> weak_tables_;
  std::vector<Found> found_;
  std::unordered_map<Address, Scope> scopes_;
  std::unordered_map<Address, uint32_t> generators_;
  std::vector<uint32_t> modules_;
  std::unordered_set<Address> scripts_;
};

}  // namespace profiler

#endif  // PROFILER_HOLDERS_HEAP_SEARCH_H_
