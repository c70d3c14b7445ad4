#include "holders/heap_search.h"

#include <algorithm>
#include <utility>

#include "layout/v8_strings.h"

namespace profiler {
namespace {

constexpr size_t kRecentShapes = 4096;
constexpr uint32_t kStepsBetweenChecks = 4096;
// How far ahead of the search objects are fetched into the CPU's cache.
constexpr uint32_t kPrefetchDistance = 8;
// A WeakMap's value can be the key in another. Each further link takes one pass over all objects.
constexpr int kLongestWeakMapChain = 8;
// The length of a table of properties shares its word with the object's hash.
constexpr uint32_t kPropertyCountMask = 1023;
constexpr uint32_t kLongestTable = 1U << 27;
constexpr uint32_t kFirstElementSlot = SlotAt(field::kArrayData);

void PrefetchObject(Address object) { __builtin_prefetch(reinterpret_cast<const void*>(object)); }

}  // namespace

HeapSearch::HeapSearch(const V8Layout& v8, HeapReader& heap, Nanos deadline, size_t most_bytes)
    : v8_(v8),
      kinds_(v8),
      heap_(heap),
      deadline_(deadline),
      most_bytes_(std::min<size_t>(most_bytes, size_t{Reached::kCall / 2} * sizeof(Reached))),
      recent_shapes_(kRecentShapes),
      memory_(most_bytes_ + kStepsBetweenChecks * sizeof(Reached)),
      reached_(static_cast<Reached*>(memory_.data())) {
  if (reached_ == nullptr) limit_ = Limit::kMemory;
}

// 0 if it cannot be read.
inline Address HeapSearch::Word(Address object, int offset) {
  if (may_meet_garbage_) return heap_.Field(object, offset);
  const Address address = FieldAddress(object, static_cast<size_t>(offset));
  return IsHeapObject(object) && marks_.IsReadable(address) ? Load(address) : 0;
}

HeapSearch::Body HeapSearch::BodyOf(int type) const {
  if (IsStringType(type)) {
    const int shape = type & string_type::kShapeMask;
    return shape == string_type::kSequential || shape == string_type::kExternal ? Body::kLeaf : Body::kFixed;
  }
  if (kinds_.IsObject(type)) return Body::kObject;
  if (kinds_.IsContext(type)) return Body::kContext;
  if (kinds_.IsTable(type)) return Body::kTable;
  // A symbol can be the key in a WeakMap, so it needs an index.
  if (kinds_.IsStruct(type) || type == v8_.types.symbol) return Body::kFixed;
  if (kinds_.ValueOffsetInCell(type) != 0) return Body::kCell;
  return type == v8_.types.map ? Body::kMap : Body::kLeaf;
}

HeapSearch::Shape HeapSearch::ReadShape(Address map) {
  // The map of every map is the meta map, which is its own map.
  const Address meta_map = Word(map, field::kMap);
  if (meta_map == 0 || Word(meta_map, field::kMap) != meta_map) return {map};
  const Address word = Word(map, field::kMapInstanceWords);
  const auto bits_at = [&](int offset) { return word >> (8 * (offset - field::kMapInstanceWords)); };
  const auto type = static_cast<uint16_t>(bits_at(field::kMapInstanceType));
  return {map, type, static_cast<uint8_t>(word), static_cast<uint8_t>(bits_at(field::kMapFirstFieldWord)),
          BodyOf(type)};
}

inline HeapSearch::Shape HeapSearch::ShapeOf(Address object) {
  const Address map = Word(object, field::kMap);
  Shape& recent = recent_shapes_[map / kWordSize % kRecentShapes];
  if (recent.map != map) recent = ReadShape(map);
  return recent;
}

// Call it at least once for each object that is added.
inline bool HeapSearch::CanGoOn() {
  if (steps_++ % kStepsBetweenChecks == 0 && limit_ == Limit::kNone) {
    if (size_ * sizeof(Reached) + marks_.bytes() >= most_bytes_) limit_ = Limit::kMemory;
    if (os::Now() >= deadline_) limit_ = Limit::kTime;
  }
  return limit_ == Limit::kNone;
}

// A weak reference has another tag, so it is no heap object here.
void HeapSearch::Reach(Address object, uint32_t holder, uint32_t slot) {
  if (!CanGoOn() || !IsHeapObject(object)) return;
  uint8_t marks = marks_.Get(object);
  if ((marks & HeapMarks::kVisited) != 0) return;
  Shape shape = ShapeOf(object);
  if (shape.body == Body::kCell) {
    object = Word(object, kinds_.ValueOffsetInCell(shape.type));
    if (!IsHeapObject(object) || ((marks = marks_.Get(object)) & HeapMarks::kVisited) != 0) return;
    shape = ShapeOf(object);
  }
  if (shape.body == Body::kInvalid) return;
  marks_.Set(object, HeapMarks::kVisited);
  if ((marks & HeapMarks::kWanted) != 0) {
    if (const auto wanted = wanted_objects_.extract(object)) found_.push_back({wanted.mapped(), size_});
  } else if (shape.body == Body::kLeaf) {
    return;
  }
  reached_[size_++] = {object, holder, slot};
}

void HeapSearch::ReachSlot(uint32_t holder, int offset) {
  Reach(Word(reached_[holder].object, offset), holder, SlotAt(offset));
}

void HeapSearch::ReachSlots(uint32_t holder, uint32_t from, uint32_t to) {
  const Address object = reached_[holder].object;
  for (uint32_t slot = from; slot < to && limit_ == Limit::kNone; slot++) {
    if (slot + kPrefetchDistance < to) PrefetchObject(Word(object, OffsetOfSlot(slot + kPrefetchDistance)));
    Reach(Word(object, OffsetOfSlot(slot)), holder, slot);
  }
}

void HeapSearch::ScanObject(uint32_t index, const Shape& shape) {
  const Address object = reached_[index].object;
  const HolderTypes& types = v8_.holder_types;
  constexpr uint32_t kHeaderSlots = SlotAt(field::kObjectElements) + 1;
  // The words between the header and the properties are V8's own. Some are raw, and some are weak.
  uint32_t rest = shape.first_field;
  if (kinds_.IsFunction(shape.type)) {
    scripts_.insert(Word(Word(object, v8_.function_shared), v8_.shared_script));
    ReachSlot(index, v8_.function_context);
    if (rest > SlotAt(field::kFunctionPrototypeOrMap)) ReachSlot(index, field::kFunctionPrototypeOrMap);
  } else if (kinds_.IsView(shape.type)) {
    ReachSlot(index, v8_.view_buffer);
  } else if (shape.type == types.array_buffer) {
    if (const auto wanted = wanted_buffers_.extract(Word(object, v8_.buffer_data)))
      found_.push_back({wanted.mapped(), index});
  } else if (kinds_.IsWeakCollection(shape.type)) {
    if (shape.type == types.weak_map) weak_tables_.push_back(Word(object, field::kCollectionTable));
  } else if (shape.type != types.weak_ref) {
    rest = kHeaderSlots;
  }
  if (kinds_.IsGenerator(shape.type))
    generators_[Word(Word(object, field::kGeneratorFunction), v8_.function_shared)]++;
  ReachSlots(index, 0, kHeaderSlots);
  ReachSlots(index, std::max(rest, kHeaderSlots), shape.words);
}

void HeapSearch::ScanMap(uint32_t index) {
  const Address map = reached_[index].object;
  ReachSlot(index, field::kMapPrototype);
  ReachSlot(index, field::kMapConstructorOrParent);
  const Address descriptors = Word(map, field::kMapDescriptors);
  const auto count = static_cast<int>(Word(map, field::kMapBits3) & descriptor::kCountMask);
  // Each map in a chain of transitions lists the descriptors of those before it again.
  if (const uint32_t holder = reached_[index].holder;
      !reached_[index].is_root() && ShapeOf(reached_[holder].object).body == Body::kMap) {
    return;
  }
  for (int i = 0; i < count >> descriptor::kCountShift; i++) {
    const int offset = v8_.first_descriptor + OffsetOfSlot(i * descriptor::kWords + descriptor::kValue);
    Reach(Word(descriptors, offset), index, Reached::kAccessor);
  }
}

void HeapSearch::Scan(uint32_t index) {
  const Address object = reached_[index].object;
  const Shape shape = ShapeOf(object);
  switch (shape.body) {
    case Body::kObject:
      return ScanObject(index, shape);
    case Body::kMap:
      return ScanMap(index);
    case Body::kFixed: {
      if (shape.type == v8_.holder_types.source_text_module) modules_.push_back(index);
      const bool starts_with_hash = IsStringType(shape.type) || shape.type == v8_.types.symbol;
      return ReachSlots(index, starts_with_hash ? SlotAt(field::kConsStringFirst) : 1, shape.words);
    }
    case Body::kContext:
      scopes_.try_emplace(Word(object, field::kContextScopeInfo), Scope{index, 0}).first->second.contexts++;
      [[fallthrough]];
    case Body::kTable: {
      auto length = static_cast<uint32_t>(SmiValue(Word(object, field::kArrayLength)));
      if (shape.type == v8_.types.property_array) length &= kPropertyCountMask;
      if (length <= kLongestTable) ReachSlots(index, kFirstElementSlot, kFirstElementSlot + length);
      return;
    }
    default:
      return;
  }
}

// A WeakMap keeps a value only while something else keeps its key. So the key counts as the holder.
void HeapSearch::ReachWeakMapValues() {
  using Entry = std::pair<Address, Address>;
  std::vector<Entry> entries;
  // The rest wait for the next pass. The vector may take twice the room of its entries.
  const size_t most_entries = most_bytes_ / 16 / sizeof(Entry);
  for (const Address table : weak_tables_) {
    const int length = std::min<int>(SmiValue(Word(table, field::kArrayLength)), kLongestTable);
    for (int i = hash_table::kFirstPair; i + 1 < length && entries.size() < most_entries && CanGoOn();
         i += 2) {
      const Address key = Word(table, OffsetOfSlot(kFirstElementSlot + i));
      const Address value = Word(table, OffsetOfSlot(kFirstElementSlot + i + 1));
      if (!IsHeapObject(value) || (marks_.Get(value) & HeapMarks::kVisited) != 0) continue;
      if (!IsHeapObject(key) || (marks_.Get(key) & HeapMarks::kVisited) == 0) continue;
      marks_.Set(key, HeapMarks::kWanted);
      entries.emplace_back(key, value);
    }
  }
  if (entries.empty()) return;
  std::sort(entries.begin(), entries.end());
  for (uint32_t index = 0, end = size_; index < end && CanGoOn(); index++) {
    const Address key = reached_[index].object;
    if ((marks_.Get(key) & HeapMarks::kWanted) == 0) continue;
    auto entry = std::lower_bound(entries.begin(), entries.end(), Entry{key, 0});
    for (; entry != entries.end() && entry->first == key; ++entry)
      Reach(entry->second, index, Reached::kWeakMapValue);
  }
}

void HeapSearch::ScanAll() {
  for (int pass = 0; pass <= kLongestWeakMapChain && scanned_ < size_; pass++) {
    for (; scanned_ < size_ && CanGoOn(); scanned_++) {
      if (scanned_ + kPrefetchDistance < size_) PrefetchObject(reached_[scanned_ + kPrefetchDistance].object);
      Scan(scanned_);
    }
    if (pass < kLongestWeakMapChain) ReachWeakMapValues();
  }
}

void HeapSearch::Run(const std::vector<Survivor>& survivors, const std::vector<Address>& handles,
                     const std::vector<RunningCall>& calls) {
  for (const Survivor& survivor : survivors) {
    (survivor.is_off_heap ? wanted_buffers_ : wanted_objects_)[survivor.address] = survivor.number;
    if (!survivor.is_off_heap) marks_.Set(survivor.address, HeapMarks::kWanted);
  }
  for (const Address object : handles) Reach(object, Reached::kHandle, 0);
  ScanAll();

  // What a running call holds comes last, as it is the least likely to last.
  for (uint32_t i = 0; i < calls.size(); i++) {
    Reach(calls[i].context, Reached::kCall, i);
    Reach(calls[i].function, Reached::kCall, i);
  }
  ScanAll();
  may_meet_garbage_ = true;
  for (uint32_t i = 0; i < calls.size(); i++) {
    for (Address slot = calls[i].slots.start; slot < calls[i].slots.end(); slot += kWordSize)
      Reach(Load(slot), Reached::kCall, i);
  }
  ScanAll();
}

}  // namespace profiler
