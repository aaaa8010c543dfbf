// How the benchmarks' exchanges would fill a GPU, worked out without one.

#include "halo/halo_planner.hpp"
#include "peers/problems.hpp"
#include "support/testing.hpp"

#include <selvage/comm.hpp>

#include <filesystem>

namespace selvage::test {
namespace {

void expect_lanes_for_all(std::vector<detail::BlockCopy> const& blocks, DeviceInfo const& device) {
  int const threads = device.compute_units * device.max_threads_per_unit;
  auto const tags = detail::batch_blocks(blocks, threads).groups;
  auto const [groups, shift] = detail::deal_lanes(
      static_cast<int>(tags.size()),
      [&](int tag) { return detail::work_of<Kokkos::LayoutLeft>(tags[tag]); }, threads,
      detail::most_cells_per_lane<detail::BatchedBlock>);
  std::int64_t words = 0;
  for (auto const& tag : tags) words += tag.block.box().size() * (tag.block.mirrored ? 2 : 1);
  std::int64_t busy_lanes = 0;
  for (auto const& group : groups)
    busy_lanes += std::clamp(tags[group.tag].batches - group.first, 0, 1 << shift);
  EXPECT_GE(2 * busy_lanes, std::min<std::int64_t>(words, threads)) << "on an " << device.name;
  EXPECT_LE(std::ssize(groups) << shift, std::max<std::int64_t>(2 * busy_lanes, threads))
      << "on an " << device.name;
}

void expect_full_gpus(Layout<3> const& layout, int ghosts, int components) {
  SCOPED_TRACE(detail::concatenate(layout.size(), " boxes in ", layout.domain(), ", ", components,
                                   " components"));
  int const rank = Communicator::world().rank();
  double never_read = 0;
  std::vector<Kokkos::View<double****, Kokkos::LayoutLeft, Kokkos::HostSpace>> views;
  for (Box<3> const& box : layout.boxes_of(rank)) {
    Point<3> const size = box.grow(ghosts).extents();
    views.emplace_back(&never_read, size[0], size[1], size[2], components);
  }
  FieldRef const field = wrap(HostExec{}, layout, rank, views, {.ghosts = ghosts, .axes = "xyzc"});
  detail::HaloPlanner<3> planner(seams(layout), rank, {.ghosts = ghosts});
  for (Operation const operation : {Operation::fill, Operation::sum}) {
    auto const tables = planner.ghosts({{&field, 1}}, {}, operation, {.header_bytes = 32}).tables;
    for (auto const* const stage : {&tables.pack, &tables.local, &tables.unpack}) {
      for (auto const& blocks : *stage) {
        expect_lanes_for_all(blocks,
                             {.name = "H100", .compute_units = 132, .max_threads_per_unit = 2048});
        expect_lanes_for_all(
            blocks, {.name = "MI250X", .compute_units = 110, .max_threads_per_unit = 2048});
      }
    }
  }
}

TEST(GpuLanes, AreAsManyAsWordsOrThreadsOnGrids) {
  int const ranks = Communicator::world().size();
  for (auto const& grid : bench::halo_grids)
    expect_full_gpus(grid.layout(ranks), grid.ghosts, grid.components);
  for (auto const& box : bench::single_boxes)
    for (int const axis : {0, 2})
      expect_full_gpus(box.layout(ranks, axis), box.ghosts, box.components);
}

TEST(Scale, GpuLanesAreAsManyAsWordsOrThreadsOnRealLayouts) {
  for (auto const& file : bench::halo_files) {
    std::string const path = SELVAGE_REFERENCE_DATA "/" + file.path();
    if (!std::filesystem::exists(path)) GTEST_SKIP() << "there is no " << path;
    expect_full_gpus(file.layout(Communicator::world(), path), 1, 1);
  }
}

}  // namespace
}  // namespace selvage::test
