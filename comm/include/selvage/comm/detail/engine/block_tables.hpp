#pragma once

#include <selvage/comm/detail/engine/block_copy.hpp>

#include <cstddef>
#include <vector>

namespace selvage::detail {

/// One stage's blocks: a list for each launch, and so for every `fields_per_launch` fields.
using Launches = std::vector<std::vector<BlockCopy>>;

/// All that an engine runs, stage by stage.
struct BlockTables {
  std::vector<Launches> sweeps{};  ///< copies within a box, one after another, that all others read
  Launches pack{};
  Launches local{};  ///< these may read the outbox
  Launches unpack{};
  std::vector<int> indices{};
  std::size_t outbox_bytes = 0;
  std::size_t inbox_bytes = 0;
};

}  // namespace selvage::detail
