#include "engine/watched_objects.h"

#include <algorithm>
#include <cstring>

#include "resolve/heap_reader.h"

namespace profiler {
namespace {

// V8 promotes an object at its second collection. The margin is for pages that it could not move.
constexpr uint8_t kCollectionsUntilOld = 4;

// A handle is a pointer to a slot that holds the object's tagged address.
template <typename Handle>
Address ObjectIn(const Handle& handle) {
  static_assert(sizeof handle == sizeof(Address));
  return Load(Load(AddressOf(&handle)));
}

}  // namespace

bool WatchedObjects::FindMaps(const Layout& layout) {
  HeapReader heap(layout.v8);
  if (!heap.is_allocated()) return false;
  const InstanceTypes& types = layout.v8.types;
  std::vector<Address> maps;
  for (Address slot = layout.isolate.roots.start; slot < layout.isolate.roots.end(); slot += kWordSize) {
    if (heap.TypeOf(Load(slot)) == types.map) maps.push_back(Load(slot));
  }
  const auto type_of = [&](Address map) { return heap.Field<uint16_t>(map, field::kMapInstanceType); };
  const auto words_of = [&](Address map) { return heap.Field<uint8_t>(map, field::kMapInstanceWords); };
  for (size_t i = 0; i < maps.size(); i++) {
    if (type_of(maps[i]) == types.fixed_array || type_of(maps[i]) == types.fixed_double_array)
      array_maps_.push_back(maps[i]);
    // The fillers of any size, of one word and of two words stand side by side. The last two share a type.
    if (filler_maps_[0] == 0 && i >= 2 && words_of(maps[i - 2]) == 0 && words_of(maps[i - 1]) == 1 &&
        words_of(maps[i]) == 2 && type_of(maps[i - 1]) == type_of(maps[i])) {
      filler_maps_ = {maps[i - 2], maps[i - 1], maps[i]};
    }
  }
  return filler_maps_[0] != 0 && !array_maps_.empty();
}

bool WatchedObjects::IsFiller(Address map) const {
  return std::find(filler_maps_.begin(), filler_maps_.end(), map) != filler_maps_.end();
}

bool WatchedObjects::IsArray(Address map) const {
  return std::find(array_maps_.begin(), array_maps_.end(), map) != array_maps_.end();
}

void WatchedObjects::Hold(Watched& watched, Address object) {
  const Address tagged = object + kHeapObjectTag;
  const Address* slot = &tagged;
  v8::Local<v8::Value> local;
  static_assert(sizeof local == sizeof slot);
  std::memcpy(static_cast<void*>(&local), static_cast<const void*>(&slot), sizeof local);
  watched.handle.Reset(isolate_, local);
  watched.handle.SetWeak();
}

void WatchedObjects::Add(uint64_t number, Address object, size_t size, bool may_be_folded) {
  young_.push_back({{}, number, size, may_be_folded});
  Hold(young_.back(), object);
}

void WatchedObjects::Clear() {
  young_.clear();
  old_.clear();
}

Address WatchedObjects::FirstArrayIn(Address start, Address end) const {
  while (start < end && !IsArray(Load(start))) start += kWordSize;
  return std::min(start, end);
}

// V8's builtins put an Array and its first elements in one block, and the Array may outlive those. This picks
// one of the two to stand for the block, each with the chance of its share of the bytes.
Address WatchedObjects::PickPart(Address start, Address end) {
  // It is 0 for a type whose objects vary in size.
  const size_t own_size = kWordSize * Load<uint8_t>(FieldAddress(Load(start), field::kMapInstanceWords));
  if (own_size == 0 || random_() % (end - start) < own_size) return start;
  const Address elements = FirstArrayIn(start + own_size, end);
  return elements < end ? elements : start;
}

// `Array.prototype.shift` moves the start of an array's elements, and leaves fillers behind. V8 does not
// update handles for that, and a handle to a filler would dangle after a full collection. So this moves the
// handle on to the new start.
void WatchedObjects::Look(Watched& watched) {
  if (watched.handle.IsEmpty() || (watched.is_map_logged && !watched.is_array)) return;
  Address start = FieldAddress(ObjectIn(watched.handle), field::kMap);
  const Address end = start + watched.size;
  if (IsFiller(Load(start))) {
    start = FirstArrayIn(start, end);
  } else if (!watched.is_map_logged && !watched.may_be_folded) {
    start = PickPart(start, end);
  }
  if (start == end) return watched.handle.Reset();
  if (end - start != watched.size) {
    watched.size = end - start;
    Hold(watched, start);
  }
  if (std::exchange(watched.is_map_logged, true)) return;
  watched.is_array = IsArray(Load(start));
  log_.AddMap(watched.number, Load(start));
}

void WatchedObjects::Look(bool includes_old) {
  for (Watched& watched : young_) Look(watched);
  if (!includes_old) return;
  for (Watched& watched : old_) Look(watched);
}

void WatchedObjects::ListSurvivors(std::vector<Survivor>& survivors) {
  Look(true);
  for (const auto* generation : {&old_, &young_}) {
    for (const Watched& watched : *generation) {
      if (!watched.handle.IsEmpty()) survivors.push_back({watched.number, ObjectIn(watched.handle), false});
    }
  }
}

void WatchedObjects::LogDeaths(bool includes_old) {
  const Nanos now = os::Now();
  const auto has_died = [&](const Watched& watched) {
    if (watched.handle.IsEmpty()) log_.AddDeath(watched.number, now);
    return watched.handle.IsEmpty();
  };
  if (includes_old) old_.erase(std::remove_if(old_.begin(), old_.end(), has_died), old_.end());
  size_t kept = 0;
  for (Watched& watched : young_) {
    if (has_died(watched)) continue;
    if (++watched.collections_survived >= kCollectionsUntilOld) {
      old_.push_back(std::move(watched));
    } else if (Watched& place = young_[kept++]; &place != &watched) {
      place = std::move(watched);
    }
  }
  young_.resize(kept);
}

}  // namespace profiler
