#include "support/reference.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Regions);

/// Marks a 6 × 5 array whose box starts at (1, 1).
struct Mark {
  int* data;
  int mark;

  KOKKOS_FUNCTION void operator()(int i, int j, RegionTag<2> const& tag) const {
    data[i - tag.own.lo[0] + 1 + 6 * (j - tag.own.lo[1] + 1)] += mark + tag.beyond[1];
  }
};

Layout<2> channel_of_boxes() {
  return dealt(tile(Box<2>{{}, {4 * world().size(), 3}}, 4, 1, {periodic, open}));
}

TYPED_TEST(Regions, TellTheInteriorFromTheRimAndTheBoundary) {
  TypeParam const exec;
  Halo const halo(world(), channel_of_boxes(), {.ghosts = 1});
  auto const marks = upload(exec, std::vector<int>(30));
  parallel_for("interior", exec, halo.interior(exec), Mark{marks.data(), 1});
  parallel_for("rim", exec, halo.template rim<Kokkos::LayoutRight>(exec), Mark{marks.data(), 2});
  halo.for_each_boundary_ghost(exec, Mark{marks.data(), 8});
  EXPECT_EQ(download(exec, marks), (std::vector{7, 7, 7, 7, 7, 7,  //
                                                0, 2, 2, 2, 2, 0,  //
                                                0, 2, 1, 1, 2, 0,  //
                                                0, 2, 2, 2, 2, 0,  //
                                                9, 9, 9, 9, 9, 9}));
  EXPECT_EQ(halo.only({.axes = {0}}).rim(exec).size(), 2U);
  EXPECT_EQ(heap_allocations_of([&] { halo.only({.axes = {0}}).rim(exec); }), 0);
}

TEST(Regions, MayHaveAxesThatAreKnownOnlyAtRunTime) {
  EXPECT_EQ(AxisSet(std::vector{2, 0}), (AxisSet{0, 2}));
  EXPECT_EQ((Selection{.axes = std::array<std::size_t, 1>{1}}), (Selection{.axes = {1}}));
  EXPECT_ERROR(AxisSet(std::vector{4}), "there is no axis 4");
}

TEST(Regions, ThatMakeNoSenseAreRefused) {
  DefaultExec const exec;
  Halo const halo(world(), channel_of_boxes(), {.ghosts = {{1, 2}, {1, 0}}});
  Field<unsigned, 2> const u(exec, "u", halo.layout(), world().rank(), {.ghosts = 2});
  EXPECT_ERROR(halo.only({.axes = {2}}), "only axes 0 to 1");
  EXPECT_ERROR(halo.only({.width = 3}), "the width is 3");
  EXPECT_ERROR(halo.only({.width = 1}).only({}), "already a selection");
  EXPECT_ERROR(halo.only({.faces_only = true, .with_other_ghosts = true}), "asks for the corners");
  EXPECT_ERROR(halo.only({.components = {1}}).fill(exec, u), "\"u\" has no component 1");
  EXPECT_ERROR(halo.set_boundaries(exec, {{Condition::odd}}, u), "cannot be odd");
  EXPECT_ERROR(halo.set_boundaries(exec, {{Condition::constant, -1}}, u),
               "cannot hold the constant");
  EXPECT_ERROR(halo.only({.parity = Parity::odd}).boundary(exec), "by parity");
}

}  // namespace
}  // namespace selvage::test
