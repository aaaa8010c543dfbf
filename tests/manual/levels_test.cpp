// The manual's code for levels, with checks that it does what the pages say.

#include "support/test_field.hpp"

namespace selvage::test::manual_of_levels {

/// Interpolates the velocity, and not the momentum. Component 0 is the density.
struct InPrimitives {
  static constexpr int reach = 1;

  KOKKOS_FUNCTION void operator()(selvage::CoarseCell<double, 2> const& coarse) const {
    auto const velocity = [&](int di) { return coarse(di, 0, 1) / coarse(di, 0, 0); };
    double const slope = (velocity(1) - velocity(-1)) / 2;
    coarse.for_each_child([&](selvage::Point<2> const& child) {
      coarse.set(child, 0, coarse(0, 0, 0));
      coarse.set(child, 1, coarse(0, 0, 0) * (velocity(0) + slope * coarse.position(0, child[0])));
    });
  }
};

/// Component 0 is 2 on own cells, and component 1 is 2x.
inline void set_flow(DefaultExec const& exec, LevelHalo<2> const& halo, Field<double, 2> const& u) {
  auto const boxes = u.boxes();
  selvage::parallel_for(
      "flow", exec, halo.own(exec), KOKKOS_LAMBDA(int i, int j, selvage::LevelTag<2> const& tag) {
        boxes[tag.slot](i, j, 0) = 2;
        boxes[tag.slot](i, j, 1) = 2 * (i + 0.5) / (1 << tag.level);
      });
}

inline void fill_rings(DefaultExec const& exec, LevelHalo<2> const& halo,
                       Field<double, 2> const& u) {
  auto const radius = KOKKOS_LAMBDA(selvage::LevelPoint<2> const& at) { return at.index[0] + 0.5; };
  halo.fill(exec, selvage::weighted(selvage::minmod, radius), u);
}

TEST(Manual, Patches) {
  DefaultExec const exec;
  auto const comm = world();

  selvage::Box<2> const domain{{0, 0}, {32, 32}};
  auto const base = selvage::tile(domain, 16, comm.size(), selvage::open);
  auto const patches = selvage::balance<2>(
      domain.refine(2), {{{8, 8}, {24, 24}}, {{24, 8}, {40, 16}}}, comm.size(), selvage::open);
  selvage::Levels<2> const levels({base, patches}, /*ratios*/ {2});

  selvage::LevelHalo const halo(comm, levels, {.ghosts = 2});
  selvage::Field<double, 2> const u(exec, "u", levels, comm.rank(), {.ghosts = 2, .components = 2});
  set_flow(exec, halo, u);
  halo.fill(exec, selvage::conservative, {{selvage::Condition::even}}, u);

  auto const momentum_below_the_patch = [&] {
    auto const all = download(exec, u.view());
    if (patches.owner(0) != comm.rank()) return comm.sum(0.0);
    auto const box = u[levels.slot({1, 0})];
    return comm.sum(
        BoxView<double const, 2>(&all[box.data() - u.view().data()], box.box(), 2)(7, 10, 1));
  };
  EXPECT_EQ(momentum_below_the_patch(), 7.5);
  fill_rings(exec, halo, u);
  EXPECT_NEAR(momentum_below_the_patch(), 7.5 - 0.5 / 14, 1e-14);
  halo.fill(exec, InPrimitives{}, u);
  EXPECT_EQ(momentum_below_the_patch(), 7.5);
}

TEST(Manual, Tree) {
  DefaultExec const exec;
  auto const comm = world();
  std::vector<Leaf<3>> my_leaves;
  for (Point<3> const& position : cells_of(Box<3>{{2, 0, 0}, {4, 2, 2}}))
    if (position[2] % comm.size() == comm.rank()) my_leaves.push_back({1, position});
  if (comm.rank() == 0) my_leaves.push_back({0, {0, 0, 0}});
  Kokkos::View<double*****, Kokkos::LayoutRight> const u("u", my_leaves.size(), 1, 12, 12, 12);
  Kokkos::deep_copy(
      exec,
      Kokkos::subview(u, Kokkos::ALL, 0, std::pair(2, 10), std::pair(2, 10), std::pair(2, 10)), 3);

  selvage::Box<3> const root{{0, 0, 0}, {16, 8, 8}};
  auto const levels = selvage::leaves(root, /*block*/ 8, my_leaves, comm, selvage::periodic);
  selvage::LevelHalo const halo(comm, levels, {.ghosts = 2, .axes = "bczyx"});
  halo.fill(exec, selvage::minmod, u);

  EXPECT_THAT(download(exec, Buffer<double, DefaultExec>(u.data(), u.size())), testing::Each(3));
}

}  // namespace selvage::test::manual_of_levels
