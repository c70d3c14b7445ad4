#ifndef PROFILER_STREAM_STACK_TABLE_H_
#define PROFILER_STREAM_STACK_TABLE_H_

#include <vector>

#include "stream/records.h"

namespace profiler {

// Gives each distinct stack an id, from 1. A stack is stored as its innermost frame and the id of the rest.
class StackTable {
 public:
  struct Row {
    Id parent;
    Id frame;
  };

  // The id that the next new stack will get.
  size_t end() const { return rows_.size(); }
  const Row& operator[](size_t id) const { return rows_[id]; }

  // Returns the stack's id. Returns 0 for a new stack if `end` has reached `limit`.
  Id Intern(Id parent, Id frame, size_t limit = ~size_t{0}) {
    if (4 * rows_.size() > 3 * index_.size()) GrowIndex();
    Id& id = index_[Slot({parent, frame})];
    if (id != 0 || rows_.size() >= limit) return id;
    // Grow by an eighth. Doubling would need three times the table's memory while it is copied.
    if (rows_.size() == rows_.capacity()) rows_.reserve(rows_.size() + rows_.size() / 8 + 1024);
    rows_.push_back({parent, frame});
    return id = static_cast<Id>(rows_.size() - 1);
  }

 private:
  // Returns the slot of `index_` that holds the row, or the empty slot where it belongs.
  size_t Slot(Row row) const {
    const size_t mask = index_.size() - 1;
    size_t slot = (((uint64_t{row.parent} << 32 | row.frame) * 0x9e3779b97f4a7c15) >> 36) & mask;
    for (; index_[slot] != 0; slot = (slot + 1) & mask) {
      const Row& found = rows_[index_[slot]];
      if (found.parent == row.parent && found.frame == row.frame) break;
    }
    return slot;
  }

  void GrowIndex() {
    const size_t size = 2 * index_.size();
    index_ = {};
    index_.resize(size);
    for (size_t id = 1; id < rows_.size(); id++) index_[Slot(rows_[id])] = static_cast<Id>(id);
  }

  // The index uses open addressing to save memory, since this table is what grows in a long run. A stack
  // costs 12 to 16 bytes.
  std::vector<Row> rows_ = {{0, 0}};
  std::vector<Id> index_ = std::vector<Id>(1024);
};

}  // namespace profiler

#endif  // PROFILER_STREAM_STACK_TABLE_H_
