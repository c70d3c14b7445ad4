#include "platform/standard_library.h"

namespace profiler {

// libstdc++.
const StdLayout kStdLayout = {/*node_parent=*/8,  /*node_left=*/16,  /*node_right=*/24,
                              /*node_key=*/32,    /*node_value=*/40, /*header_to_map_end=*/40,
                              /*vector_begin=*/0, /*vector_end=*/8};

}  // namespace profiler
