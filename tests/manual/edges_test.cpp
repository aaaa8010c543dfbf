// The manual's code for walls, seams, shifts and reductions, with checks that it does what the
// pages say.

#include "support/reference.hpp"

namespace selvage::test::manual_of_edges {

using Plane = Field<double, 2>;

/// A field that holds `value` in all its points and ghosts.
inline Plane all_of(double value, Layout<2> const& layout, FieldOptions<2> const& options = {1}) {
  Plane field(DefaultExec{}, "field", layout, world().rank(), options);
  Kokkos::deep_copy(field.view(), value);
  return field;
}

/// What the first box that stores a point holds there, on every rank.
inline double stored_at(Plane const& field, Layout<2> const& layout, Point<2> const& point,
                        int c = 0) {
  auto const all = download(DefaultExec{}, field.view());
  for (int id = 0;; ++id) {
    if (!points_of(layout.box(id), field.options().centring)
             .grow(field.options().ghosts)
             .contains(point))
      continue;
    if (layout.owner(id) != world().rank()) return world().sum(0.0);
    auto const box = field[layout.slot(id)];
    return world().sum(BoxView<double const, 2>(&all[box.data() - field.view().data()], box.box(),
                                                box.components())(point, c));
  }
}

inline Layout<2> square_of(int cells, Boundaries<2> const& boundaries) {
  return tile(Box<2>{{}, {cells, cells}}, 4, world().size(), boundaries);
}

inline void set_inflow(DefaultExec const& exec, Halo<2> const& halo, Plane const& u, double h) {
  using enum Condition;
  auto const inflow = KOKKOS_LAMBDA(selvage::WallPoint<2> const& at) {
    double const y = at.position[1] * h;
    return at.face == selvage::Face{0, selvage::Side::low} ? 4 * y * (1 - y) : 0;
  };
  halo.fill(exec, selvage::with_walls(u, {{dirichlet}}, inflow));
}

inline void halve_outwards(DefaultExec const& exec, Halo<2> const& halo, Plane const& u) {
  auto const boxes = u.boxes();
  halo.for_each_boundary_ghost_by_axis(
      exec,
      KOKKOS_LAMBDA(int i, int j, selvage::Region<2> const& tag) {
        int const axis = tag.face().axis;
        selvage::Point<2> last{i, j};
        last[axis] = tag.beyond[axis] < 0 ? tag.own.lo[axis] : tag.own.hi[axis] - 1;
        auto const box = boxes[tag.slot];
        box(i, j) = box(last) / 2;
      },
      u);
}

TEST(ManualOfEdges, SetsWalls) {
  DefaultExec const exec;
  Halo const halo(world(), square_of(8, open), {.ghosts = 1});
  Plane const pressure = all_of(3, halo.layout());
  Plane const velocity = all_of(2, halo.layout(), {1, 2});
  double const lid_speed = 5;

  using enum selvage::Condition;
  std::vector<selvage::BoundaryRule> rules{
      {odd},  // at rest on every wall, but the lid moves along x
      {.condition = dirichlet, .axes = {1}, .sides = selvage::Sides::high, .components = {0}}};

  rules[1].value = lid_speed;
  halo.fill(exec, selvage::with_walls(velocity, rules), selvage::with_walls(pressure, {{even}}));

  EXPECT_EQ(stored_at(velocity, halo.layout(), {3, 8}), 8);
  EXPECT_EQ(stored_at(velocity, halo.layout(), {3, 8}, 1), -2);
  EXPECT_EQ(stored_at(pressure, halo.layout(), {-1, 8}), 3);

  set_inflow(exec, halo, pressure, 1.0 / 8);
  EXPECT_EQ(stored_at(pressure, halo.layout(), {-1, 1}), 2 * 4 * 1.5 * 6.5 / 64 - 3);
  halve_outwards(exec, halo, pressure);
  EXPECT_EQ(stored_at(pressure, halo.layout(), {-1, 8}), 0.75);

  Plane const charge = all_of(1, halo.layout());
  halo.sum(exec, selvage::with_walls(charge, {{even}}));
  EXPECT_EQ(halo.exact_sum(exec, charge), 4 * 6 * 6);
}

TEST(ManualOfEdges, GluesFaces) {
  DefaultExec const exec;
  Communicator const comm = world();

  using selvage::Side;
  selvage::Box<2> const left{{0, 0}, {8, 6}};
  selvage::Box<2> const right{{20, 0}, {26, 8}};
  auto const layout = selvage::balance(left.hull(right), {left, right}, comm.size(), selvage::open);
  auto const glued = selvage::seams(layout).glue({left, {0, Side::high}}, {right, {1, Side::low}},
                                                 {.axes = {1, 0}, .reversed = {false, true}});
  selvage::Halo const halo(comm, glued, {.ghosts = 1});

  Plane const depth = all_of(1, layout);
  Plane const u = all_of(2, layout, {1, 1, {node_centred, cell_centred}});
  Plane const v = all_of(3, layout, {1, 1, {cell_centred, node_centred}});
  Plane const dx = all_of(4, layout);
  Plane const dy = all_of(5, layout);
  halo.fill(exec, depth, selvage::as_vector(u, v), selvage::as_pair(dx, dy));
  EXPECT_EQ(stored_at(u, layout, {9, 2}), 3);
  EXPECT_EQ(stored_at(v, layout, {8, 2}), -2);
  EXPECT_EQ(stored_at(dy, layout, {8, 2}), 4);
}

TEST(ManualOfEdges, ShearsAndSlides) {
  DefaultExec const exec;
  Halo const halo(world(), square_of(8, periodic), {.ghosts = 1});
  Plane const density = all_of(1, halo.layout());
  Plane const velocity = all_of(2, halo.layout(), {1, 2});
  double const jump = 1.5;
  double const time = 3;
  double const dy = 0.25;

  halo.fill(exec, selvage::shear(jump * time / dy, selvage::LimitedRemap()), density,
            selvage::with_offset(velocity, -jump, /*component*/ 1));
  EXPECT_EQ(stored_at(velocity, halo.layout(), {8, 2}, 1), 0.5);

  Halo const window(world(), square_of(8, open), {.ghosts = 1});
  window.slide(exec, /*axis*/ 0, /*cells*/ 3,
               selvage::with_walls(density, {{selvage::Condition::constant, 0}}));
  EXPECT_EQ(window.exact_sum(exec, density), 5 * 8);
}

inline double diffuse_and_measure(DefaultExec const& exec, Halo<2> const& halo, Plane const& u,
                                  Plane const& next) {
  auto const from = u.boxes();
  auto const to = next.boxes();
  selvage::parallel_for(
      "diffuse", exec, halo.own(exec, u),
      KOKKOS_LAMBDA(int i, int j, selvage::Region<2> const& tag) {
        auto const old = from[tag.slot];
        to[tag.slot](i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1)) / 4;
      });

  selvage::ExactSum const own = selvage::exact_sum(
      "change", exec, halo.unique(exec, u),
      KOKKOS_LAMBDA(int i, int j, selvage::Region<2> const& tag) {
        return Kokkos::abs(to[tag.slot](i, j) - from[tag.slot](i, j));
      });
  double const change = halo.communicator().sum(own).value();
  return change;
}

TEST(ManualOfEdges, ReducesAlikeOnAnyRanks) {
  DefaultExec const exec;
  Communicator const comm = world();
  Halo const halo(comm, square_of(8, open), {.ghosts = 1});
  Plane const density = all_of(2, halo.layout());
  Plane const volume = all_of(3, halo.layout());
  Plane const residual = all_of(4, halo.layout());

  double const mass = halo.exact_dot(exec, density, volume);
  double const norm = halo.exact_norm(exec, residual);
  EXPECT_EQ(std::pair(mass, norm), std::pair(6.0 * 64, 32.0));

  halo.set_boundaries(exec, {{Condition::constant}}, density);
  EXPECT_EQ(diffuse_and_measure(exec, halo, density, volume), 16);

  double const own_dt = 1.0 / (1 + comm.rank());
  Point<2> const own_cell{comm.rank(), 0};
  auto const [dt, cell, rank] = comm.min_at(own_dt, own_cell);
  auto const pending = comm.start_sum(std::array{mass, norm});
  // Other work goes here.
  auto const totals = pending.finish();
  EXPECT_EQ(std::tuple(dt, cell[0], totals[1]),
            std::tuple(1.0 / comm.size(), rank, 32.0 * comm.size()));
}

TEST(ManualOfEdges, RebalancesAPoolOfBlocks) {
  DefaultExec const exec;
  Communicator const comm = world();
  int const rank = comm.rank();
  Layout<2> const before = square_of(16, periodic);
  std::vector<int> slots(before.ids_of(rank).size());
  std::iota(slots.begin(), slots.end(), 0);
  std::vector<double> const seconds(slots.size(), rank == 0 ? 9 : 1);
  Kokkos::View<double***, Kokkos::LayoutRight> const pool("pool", 16, 6, 6);
  Kokkos::deep_copy(Kokkos::subview(pool, std::pair<std::size_t, std::size_t>(0, slots.size()),
                                    Kokkos::ALL, Kokkos::ALL),
                    1);

  auto const after = selvage::rebalance(comm, before, seconds);  // by slot, on this rank
  auto const new_slots = selvage::slots_after_move(after, before, rank, slots);
  auto const to =
      selvage::wrap(exec, after, rank, pool, {.ghosts = 1, .axes = "byx", .slots = new_slots});
  auto const from =
      selvage::wrap(exec, before, rank, pool, {.ghosts = 1, .axes = "byx", .slots = slots});
  selvage::Redistribution(comm, after, before, {.to_ghosts = 1, .whole_boxes = true})
      .copy(exec, to, from);

  EXPECT_EQ(Halo(comm, after, {}).exact_sum(exec, to), 256);
  EXPECT_EQ(after.hash() != before.hash(), comm.size() > 1);
}

}  // namespace selvage::test::manual_of_edges
