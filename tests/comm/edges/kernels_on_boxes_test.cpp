#include "support/reference.hpp"

#include <cmath>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(OnBoxes);

template <class Order>
struct AddNeighbours {
  BoxViews<double, 2, Order> to;
  BoxViews<double const, 2, Order> from;

  KOKKOS_FUNCTION void operator()(int i, int j, int c, Region<2> const& tag) const {
    to[tag.slot](i, j, c) = from[tag.slot](i - 1, j, c) + from[tag.slot](i, j + 1, c);
  }
};

TYPED_TEST(OnBoxes, AKernelIndexesFieldsAndWrappedViewsBySlot) {
  TypeParam const exec;
  Random random(3);
  Halo const halo(world(), random_layout<2>(random, world().size()), {.ghosts = 1});
  FieldOptions<2> const options{{{1, 2}, {3, 1}}, 2, {node_centred, cell_centred}};
  TestField<double, 2, TypeParam> wrapped(exec, halo.layout(), options, 8);
  auto const before = distinct_values<double, 2>();
  wrapped.set(before);

  using Right = Kokkos::LayoutRight;
  using Any = Kokkos::LayoutStride;
  Field<double, 2, typename TypeParam::memory_space, Right> first(exec, "first", halo.layout(),
                                                                  world().rank(), options);
  auto second = first.clone(exec);
  parallel_for("in", exec, halo.own(exec, wrapped), 2,
               AddNeighbours<Any>{boxes_of<double, 2, Any>(exec, first),
                                  boxes_of<double const, 2, Any>(exec, wrapped)});
  std::swap(first, second);
  parallel_for("again", exec, halo.interior(exec, first), 2,
               AddNeighbours<Right>{first.boxes(), boxes_of<double const, 2, Right>(exec, second)});
  Redistribution(world(), halo.layout(), halo.layout(), {.whole_boxes = true})
      .copy(exec, wrapped, first);

  EXPECT_TRUE(wrapped.holds([&](int id, Point<2> const& p, int c) {
    Box<2> const own = points_of(halo.layout().box(id), options.centring);
    if (!own.grow(-1).contains(p)) return own.contains(p) ? 0 : before(id, p, c);
    return before(id, p - Point<2>{2, 0}, c) + 2 * before(id, p + Point<2>{-1, 1}, c) +
           before(id, p + Point<2>{0, 2}, c);
  }));
  EXPECT_EQ(heap_allocations_of([&] {
              boxes_of<double, 2, Any>(exec, wrapped);
              first.boxes();
              halo.own(exec, wrapped);
            }),
            0);
}

TEST(OnBoxes, AListLoopsInItsFieldsOrder) {
  HostExec const exec;
  Layout<2> const layout = dealt(split(Box<2>{{}, {5, 3}}, 1, open));
  Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> const square("square", 5, 3);
  Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> const turned("turned", 3, 5);
  Field<double, 2, Kokkos::HostSpace, Kokkos::LayoutRight> const field(exec, "field", layout,
                                                                       world().rank());
  Halo const halo(world(), layout, {});
  Halo const by_rows(world(), layout, {.axes = "yx"});

  auto const second_point = [&](auto const& tags) {
    std::vector<Point<2>> visited;
    parallel_for("visit", exec, tags,
                 [&](int i, int j, Region<2> const&) { visited.push_back({i, j}); });
    return visited.at(1);
  };
  if (world().rank() != 0) return;
  EXPECT_EQ(second_point(halo.own(exec)), (Point<2>{1, 0}));
  EXPECT_EQ(second_point(halo.own(exec, field)), (Point<2>{0, 1}));
  EXPECT_EQ(second_point(halo.own(exec, square)), (Point<2>{0, 1}));
  EXPECT_EQ(second_point(by_rows.own(exec, turned)), (Point<2>{1, 0}));
}

TEST(OnBoxes, ViewsOfTheWrongKindAreRefused) {
  HostExec const exec;
  Layout<2> const layout = split(Box<2>{{}, {5, 3}}, 1, open);
  Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> const view("u", 5, 3);
  FieldRef const u = wrap(exec, layout, 0, view, {});
  EXPECT_ERROR((boxes_of<double, 2>(exec, u)), "\"u\" lacks unit stride along axis 0");
  EXPECT_ERROR((boxes_of<float, 2>(exec, u)), "another element type");
  EXPECT_ERROR((boxes_of<double, 3>(exec, u)), "has 2 axes");
  EXPECT_ERROR((boxes_of<double, 2>(exec, view)), "has no boxes");
  EXPECT_EQ((&boxes_of<double, 2, Kokkos::LayoutRight>(exec, u)[0](4, 1)), &view(4, 1));

  Kokkos::View<double****, Kokkos::LayoutLeft, Kokkos::HostSpace> const tensor("t", 5, 3, 2, 2);
  EXPECT_ERROR((boxes_of<double, 2>(exec, wrap(exec, layout, 0, tensor, {.axes = "xycc"}))),
               "not at equal steps");
}

struct One {
  template <class... Arguments>
  KOKKOS_FUNCTION double operator()(Arguments const&... /*any*/) const {
    return 1;
  }
};

TYPED_TEST(OnBoxes, ExactSumsCountEachSharedNodeOnce) {
  for_dimensions_and_seeds(5, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    TypeParam const exec;
    Halo const halo(world(), random_layout<dim>(random, world().size()),
                    {.node_owner = random.one_in(2) ? NodeOwner::box_above : NodeOwner::lowest_id});
    Reference<dim> const reference{halo.layout(), halo.options(), random_centring<dim>(random)};
    Contents<double, dim> const x = [all = distinct_values<int, dim>()](int id, Point<dim> const& p,
                                                                        int c) {
      return std::ldexp(all(id, p, c) / 7.0, all(id, p, c) % 200 - 100) * (all(id, p, c) % 3 - 1);
    };
    auto const y = distinct_values<double, dim>(9);
    TestField<double, dim, TypeParam> first(exec, halo.layout(), {1, 2, reference.centring},
                                            random.between(0, 99));
    TestField<double, dim, TypeParam> second(exec, halo.layout(), {0, 2, reference.centring},
                                             random.between(0, 99));
    first.set(x);
    second.set(y);

    std::array<ExactSum, 4> sums;
    for (int id = 0; id < halo.layout().size(); ++id) {
      for (auto const& p : cells_of(reference.points(id))) {
        for (int c = 0; c < 2 && reference.owns(id, p); ++c) {
          sums[0] += 0.5;
          sums[1] += x(id, p, c);
          sums[2] += x(id, p, c) * y(id, p, c);
          sums[3] += c == 1 ? x(id, p, c) * x(id, p, c) : 0;
        }
      }
    }
    EXPECT_EQ(
        world().sum(exact_sum("count", exec, halo.unique(exec, reference.centring), One{})).value(),
        sums[0].value());
    EXPECT_EQ(halo.exact_sum(exec, first), sums[1].value());
    EXPECT_EQ(halo.exact_dot(exec, first, second), sums[2].value());
    EXPECT_EQ(halo.only({.components = {1}}).exact_norm(exec, first), std::sqrt(sums[3].value()));
  });
}

TYPED_TEST(OnBoxes, ANormIsRightWhereItsSquaresAreOutOfRange) {
  TypeParam const exec;
  Halo const halo(world(), dealt(tile(Box<1>{{0}, {4}}, 1, 1, open)), {});
  TestField<std::complex<double>, 1, TypeParam> z(exec, halo.layout(), {});
  for (double const unit : {0.0, 0x1p-1000, 1.0, 0x1p1000}) {
    z.set([&](int, Point<1> const&, int) { return std::complex(3 * unit, -4 * unit); });
    EXPECT_EQ(halo.exact_norm(exec, z), 10 * unit);
  }

  TestField<float, 1, TypeParam> narrow(exec, halo.layout(), {});
  narrow.set(
      [](int id, Point<1> const&, int) { return std::array{1e16F, 1.0F, -1e16F, 1.0F}[id]; });
  EXPECT_EQ(halo.exact_sum(exec, narrow), 2);
  EXPECT_ERROR(halo.exact_sum(exec, z), "is not real");

  auto const sum = [&] {
    return halo.exact_sum(exec, world().rank() == 0 ? FieldRef() : FieldRef(narrow));
  };
  if (world().rank() == 0) {
    EXPECT_ERROR(sum(), "is empty");
  } else {
    EXPECT_TRUE(std::isnan(sum()));
  }
}

TYPED_TEST(OnBoxes, TheBoxAboveMayOwnSharedNodesAsInCabana) {
  Layout<1> const layout = dealt(tile(Box<1>{{0}, {8}}, 4, 1, periodic));
  Halo const halo(
      world(), layout,
      {.ghosts = 1, .node_owner = NodeOwner::box_above, .shared_nodes_are_ghosts = true});
  TestField<int, 1, TypeParam> u({}, layout, {1, 1, node_centred});
  u.set([&](int id, Point<1> const& p, int) {
    return layout.box(id).contains(p) ? 10 + p[0] : sentinel;
  });
  halo.fill(TypeParam{}, u);
  EXPECT_TRUE(u.holds([](int, Point<1> const& p, int) { return 10 + (p[0] + 8) % 8; }));

  int interior = 0;
  parallel_reduce(
      "count", HostExec{}, halo.interior(HostExec{}, node_centred),
      [](int, Region<1> const&, int& count) { ++count; }, interior);
  EXPECT_EQ(world().sum(interior), 2);
}

}  // namespace
}  // namespace selvage::test
