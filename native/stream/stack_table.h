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

    bool operator==(const Row& other) const { return parent == other.parent && frame == other.frame; }
  };

  // The id that the next new stack will get.
  size_t end() const { return rows_.size(); }
  const Row& operator[](size_t id) const { return rows_[id]; }

  // Returns the stack's id. Returns 0 for a new stack if `end` has reached `limit`.
  Id Intern(Id parent, Id frame, size_t limit = ~size_t{0}) {
    const size_t after_parent = size_t{parent} + 1;
    if (after_parent >= rows_.size()) return Append({parent, frame}, limit);
    if (rows_[after_parent] == Row{parent, frame}) return static_cast<Id>(after_parent);

    if (4 * indexed_ > 3 * index_.size()) GrowIndex();
    Id& id = index_[Slot({parent, frame})];
    if (id == 0 && (id = Append({parent, frame}, limit)) != 0) indexed_++;
    return id;
  }

 private:
  Id Append(Row row, size_t limit) {
    if (rows_.size() >= limit) return 0;
    // Grow by an eighth. Doubling would need three times the table's memory while it is copied.
    if (rows_.size() == rows_.capacity()) rows_.reserve(rows_.size() + rows_.size() / 8 + 1024);
    rows_.push_back(row);
    return static_cast<Id>(rows_.size() - 1);
  }

  // Returns the slot of `index_` that holds the row, or the empty slot where it belongs.
  size_t Slot(Row row) const {
    const size_t mask = index_.size() - 1;
    size_t slot = (((uint64_t{row.parent} << 32 | row.frame) * 0x9e3779b97f4a7c15) >> 36) & mask;
    while (index_[slot] != 0 && !(rows_[index_[slot]] == row)) slot = (slot + 1) & mask;
    return slot;
  }

  void GrowIndex() {
    const size_t size = 2 * index_.size();
    index_ = {};
    index_.resize(size);
    for (Id id = 1; id < rows_.size(); id++) {
      if (rows_[id].parent + 1 != id) index_[Slot(rows_[id])] = id;
    }
  }

  // This table is what grows in a long run.
  std::vector<Row> rows_ = {{0, 0}};
  // Most rows come right after their parent's, and are found there. The index holds only the others.
  std::vector<Id> index_ = std::vector<Id>(1024);
  size_t indexed_ = 0;
};

}  // namespace profiler

#endif  // PROFILER_STREAM_STACK_TABLE_H_
