// Where the C++ library that Node is built with keeps the parts of its containers, in bytes.
#ifndef PROFILER_PLATFORM_STANDARD_LIBRARY_H_
#define PROFILER_PLATFORM_STANDARD_LIBRARY_H_

#include <cstddef>

namespace profiler {

struct StdLayout {
  // In a node of a std::map with keys and values of one word. The map's header is laid out as a node too:
  // its parent is the root, and its left child is the first node.
  size_t node_parent;
  size_t node_left;
  size_t node_right;
  size_t node_key;
  size_t node_value;
  // From that header to the end of the map.
  size_t header_to_map_end;

  size_t vector_begin;
  size_t vector_end;
};

extern const StdLayout kStdLayout;

}  // namespace profiler

#endif  // PROFILER_PLATFORM_STANDARD_LIBRARY_H_
