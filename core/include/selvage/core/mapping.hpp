#pragma once

#include <cstdint>

namespace selvage {

/// How cells are dealt to threads.
enum class Mapping : std::uint8_t {
  rows,  ///< a thread walks whole rows; the default on a host
  lanes  ///< consecutive threads take consecutive cells; the default on a device
};

/// One of the `count` threads that share a region. A host thread has its regions to itself.
struct Lane {
  int index = 0;
  int count = 1;
};

}  // namespace selvage
