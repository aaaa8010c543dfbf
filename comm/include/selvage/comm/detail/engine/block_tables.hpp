#pragma once

#include <selvage/comm/detail/engine/block_copy.hpp>
#include <selvage/comm/detail/engine/edge_blocks.hpp>
#include <selvage/comm/detail/engine/level_blocks.hpp>

#include <cstddef>
#include <vector>

namespace selvage::detail {

/// One stage's blocks: a list for each launch, and so for every `fields_per_launch` fields.
using Launches = std::vector<std::vector<BlockCopy>>;

struct EdgeTables {
  std::vector<std::vector<WallPatch>> patches{};  ///< by field
  std::vector<std::vector<ShearBlock>> shears{};  ///< by launch
  std::vector<RingSegment> segments{};
  std::vector<std::vector<SlideBlock>> slides{};  ///< by launch
};

/// By launch.
struct LevelTables {
  std::vector<std::vector<FamilyBlock>> restrictions{};
  std::vector<std::vector<FamilyBlock>> prolongations{};
  std::vector<std::vector<InnerFaceBlock>> inner_faces{};
};

/// All that an engine runs. The stages are: patches, sweeps, restrictions, pack, local copies,
/// unpack, the walls of stores, prolongations, inner faces, shears, walls and slides.
struct BlockTables {
  std::vector<Launches> sweeps{};  ///< work within a box, one after another, that all others read
  Launches pack{};
  Launches local{};
  Launches unpack{};
  Launches store_walls{};
  Launches walls{};
  EdgeTables edges{};
  LevelTables levels{};

  std::vector<int> indices{};
  std::size_t outbox_bytes = 0;
  std::size_t inbox_bytes = 0;
  std::size_t scratch_bytes = 0;  ///< which any stage may write, and any later one read
};

}  // namespace selvage::detail
