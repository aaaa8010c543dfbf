#pragma once

#include <selvage/core/detail/chunk_cutter.hpp>

#include <array>
#include <vector>

namespace selvage::detail {

/// One end of a copy of entries.
struct IndexCopy {
  int peer;
  int part;  ///< what a selection goes by
  std::vector<int> indices{};
  std::array<int, max_dimension> wraps{};
};

/// Both sides are by rising peer, this rank included, and a peer's lists pair up in order.
struct IndexPattern {
  int rank = 0;
  std::vector<IndexCopy> sends{};
  std::vector<IndexCopy> receives{};
};

}  // namespace selvage::detail
