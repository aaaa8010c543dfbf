#include "comm/edges/wall_reference.hpp"
#include "support/routes.hpp"

#include <cmath>
#include <limits>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Shifts);

template <class Exec>
TestField<double, 2, Exec> ten_per_row(Layout<2> const& layout) {
  TestField<double, 2, Exec> field({}, layout, {1});
  field.set(Reference<2>{layout, {}}.unfilled<double>(
      [](int, Point<2> const& p, int) { return p[0] + 10 * p[1]; }));
  return field;
}

TYPED_TEST(Shifts, AShearGivesTheValuesWorkedOutOnPaper) {
  Halo const halo(world(), dealt(split(Box<2>{{}, {4, 4}}, 1, periodic)), {.ghosts = 1});
  auto const u = ten_per_row<TypeParam>(halo.layout());
  auto const expect = [&](double high, double low) {
    if (world().rank() == 0) {
      EXPECT_THAT(u.at(0, {{4, 0}, {-1, 0}}), testing::ElementsAre(high, low));
    }
  };
  halo.fill(TypeParam{}, shear(1), u);
  expect(10, 33);
  halo.fill(TypeParam{}, shear(1.25), u);
  expect(12.5, 30.5);
  halo.fill(TypeParam{}, with_offset(u, 100), shear(1));
  expect(110, -67);
  halo.fill(TypeParam{}, shear(-1e-30), u);
  expect(0, 3);
  halo.fill(TypeParam{}, shear(4e14 + 1), u);
  expect(10, 33);
}

/// A remap of the user's, which reads as far as one may.
struct WideRemap {
  double weight;

  KOKKOS_FUNCTION double operator()(CellsAround u, double fraction) const {
    return u[0] + weight * (u[2] - u[-2]) * (fraction - 1);
  }
};

double limited_mean(std::function<double(int)> const& u, double fraction) {
  double const below = u(0) - u(-1);
  double const above = u(1) - u(0);
  double const size =
      std::min({2 * std::abs(below), 2 * std::abs(above), std::abs(below + above) / 2});
  double const slope = below * above > 0 ? std::copysign(size, above) : 0;
  return u(0) + slope * (fraction / 2 - 0.5);
}

/// A fill across a sheared wrap, one point at a time. All values are exact in binary.
template <int Dim>
struct ShearReference {
  Reference<Dim> unwrapped;  ///< on a layout that is open across the shear
  ShearAxes axes;
  double shift;
  int remap;
  double offset;  ///< of component 1

  double filled(Contents<double, Dim> const& before, int id, Point<Dim> const& point, int c) const {
    Box<Dim> const domain = points_of(unwrapped.layout.domain(), unwrapped.centring);
    int const length = unwrapped.layout.domain().extent(axes.across);
    Point<Dim> image = point;
    int wraps = 0;
    for (; image[axes.across] < domain.lo[axes.across]; --wraps) image[axes.across] += length;
    for (; image[axes.across] >= domain.hi[axes.across]; ++wraps) image[axes.across] -= length;
    if (wraps == 0 || !unwrapped.is_exchanged(id, point, c) || !unwrapped.source_of(image))
      return unwrapped.filled(before)(id, point, c);

    double const whole = std::floor(wraps * shift);
    double const fraction = wraps * shift - whole;
    auto const u = [&](int k) {
      Point<Dim> at = image;
      at[axes.along] += static_cast<int>(whole) + k;
      auto const source = unwrapped.source_of(at).value_or(typename Reference<Dim>::Source{});
      return unwrapped.carried(before(source.id, source.point, c), source.point, at, c);
    };
    auto const leaving = [&](int k) {
      if (remap == 1) return fraction * limited_mean([&](int by) { return u(k + by); }, fraction);
      return fraction * (u(k) + (remap == 2 ? 0.125 * (u(k + 2) - u(k - 2)) * (fraction - 1) : 0));
    };
    return unwrapped.carried(u(0) + leaving(1) - leaving(0), image, point, c) +
           (c == 1 ? wraps * offset : 0);
  }
};

template <int Dim>
Layout<Dim> with_boundary(Layout<Dim> const& layout, int axis, Boundary boundary) {
  std::vector<int> owners(layout.size());
  for (int id = 0; id < layout.size(); ++id) owners[id] = layout.owner(id);
  Boundaries<Dim> boundaries = layout.boundaries();
  boundaries[axis] = boundary;
  return {layout.domain(),
          {layout.boxes().begin(), layout.boxes().end()},
          owners,
          layout.ranks(),
          boundaries};
}

template <int Dim>
Layout<Dim> random_layout_with_no_holes(Random& random) {
  for (;;)
    if (auto const layout = random_layout<Dim>(random, world().size());
        layout.cells() == layout.domain().size())
      return layout;
}

template <int Dim, class Exec>
void check_random_shears(Random& random) {
  int const across = random.between(0, Dim - 1);
  ShearAxes const axes{across, (across + random.between(1, Dim - 1)) % Dim};
  auto const unwrapped = with_boundary(
      with_boundary(random_layout_with_no_holes<Dim>(random), axes.along, periodic), across, open);
  Selection const selection = random.one_in(2) ? random_selection<Dim>(random) : Selection();
  HaloOptions<Dim> const options{
      .ghosts = random.point<Dim>(1, 6 - Dim),
      .messages = {.buffers = random.one_in(2) ? direct_if_possible() : Buffers::staged,
                   .send_as_floats = random.one_in(4)},
      .node_owner = random.one_in(3) ? NodeOwner::box_above : NodeOwner::lowest_id};
  auto const halo =
      Halo(world(), with_boundary(unwrapped, across, periodic), options).only(selection);

  Reference<Dim> const plain{unwrapped, options, random_centring<Dim>(random), selection,
                             random_signs<Dim>(random)};
  WallReference<Dim> walls{halo.layout(), plain.centring, {}};
  if (selection.parity == Parity::all)
    walls.rules = random_rules(random, unwrapped.domain(), false);
  TestField<double, Dim, Exec> field(
      {}, unwrapped, {options.ghosts, 3, plain.centring, {}, plain.factors}, random.between(0, 99));
  auto const before = distinct_values<double, Dim>();

  for (int remap = 0; remap < 3; ++remap) {
    ShearReference<Dim> const sheared{plain, axes,
                                      random.between(-200, 200) / (random.one_in(3) ? 1.0 : 8.0),
                                      remap, 1.0 * random.between(-5, 5)};
    SCOPED_TRACE(detail::concatenate("remap ", remap, ", shift ", sheared.shift));
    field.set(before);
    auto const all = with_offset(with_walls(field, walls.rules), sheared.offset, 1);
    if (remap == 0) halo.fill(Exec{}, shear(sheared.shift, {}, axes), all);
    if (remap == 1)
      halo.start_fill(Exec{}, shear(sheared.shift, LimitedRemap{}, axes), all).finish();
    if (remap == 2) {
      auto pending = halo.start_fill(Exec{}, shear(sheared.shift, WideRemap{0.125}, axes), all);
      pending.finish();
    }
    EXPECT_TRUE(field.holds([&](int id, Point<Dim> const& point, int c) {
      if (!plain.is_exchanged(id, point, c)) return before(id, point, c);
      return walls.at(point, c,
                      [&](Point<Dim> const& at) { return sheared.filled(before, id, at, c); });
    }));
  }
}

TYPED_TEST(Shifts, RandomShearsAgreeWithTheReference) {
  for_dimensions_and_seeds({0, 24, 10, 2}, []<class Dimension>(Dimension, Random& random) {
    if constexpr (Dimension::value > 1) check_random_shears<Dimension::value, TypeParam>(random);
  });
}

TYPED_TEST(Shifts, AShearTakesAnyElementByWholeCellsAndComplexOnesByFractions) {
  struct Opaque {
    char letters[3];
    bool operator==(Opaque const&) const = default;
  };
  using Number = std::complex<float>;
  Halo const halo(world(), dealt(tile(Box<2>{{}, {2, 400}}, {1, 170}, 1, periodic)),
                  {.ghosts = {1, 0}});
  auto const check = [&]<class T>(double shift, std::function<T(double)> const& value) {
    TestField<T, 2, TypeParam> field({}, halo.layout(), {{1, 0}});
    field.set([&](int, Point<2> const& p, int) { return value(p[1]); });
    halo.fill(TypeParam{}, shear(shift), field);
    EXPECT_TRUE(field.holds([&](int, Point<2> const& p, int) {
      double const y = std::fmod(p[1] + shift * detail::floor_divide(p[0], 2) + 400, 400);
      return value(y > 399 ? 199.5 : y);
    }));
  };
  check.template operator()<Opaque>(
      7, [](double y) { return Opaque{{static_cast<char>(static_cast<int>(y) % 100), 'a', 'b'}}; });
  check.template operator()<Number>(
      2.5, [](double y) { return Number(static_cast<float>(y), static_cast<float>(-2 * y)); });
  check.template operator()<float>(2.5, [](double y) { return static_cast<float>(y); });
}

TYPED_TEST(Shifts, AShearAllocatesAndUploadsNothingAsItChanges) {
  TypeParam const exec;
  Halo const halo(world(), split(Box<2>{{}, {4, 16}}, world().size(), periodic), {.ghosts = 1});
  auto const u = ten_per_row<TypeParam>(halo.layout());
  auto const run = [&](double first) {
    for (int step = 0; step < 20; ++step)
      halo.fill(exec, shear(first + 0.9 * step, LimitedRemap{}), with_offset(u, step));
  };
  run(0);
  Activity const warm = activity_of([&] { run(0.3); });
  EXPECT_THAT(warm.allocations, testing::IsEmpty());
  EXPECT_THAT(warm.arena_allocations, testing::IsEmpty());
  if (world().size() == 1) {
    EXPECT_THAT(warm.copies, testing::IsEmpty());
  }
  if (detail::is_blocking<TypeParam>) {
    EXPECT_EQ(heap_allocations_of([&] { run(0.7); }), 0);
  }
}

TEST(Shifts, ThatMakeNoSenseAreRefusedOnEveryRank) {
  DefaultExec const exec;
  Layout<3> const layout =
      split(Box<3>{{}, {4, 16, 2}}, world().size(), {periodic, periodic, open});
  Halo const halo(world(), layout, {.ghosts = 1});
  Field<double, 3> const u(exec, "u", layout, world().rank(), {1});
  Field<int, 3> const flags(exec, "flags", layout, world().rank(), {1});
  double const nan = std::numeric_limits<double>::quiet_NaN();

  EXPECT_ERROR(halo.fill(exec, shear(nan), u), "the shift is nan");
  EXPECT_ERROR(halo.fill(exec, shear(-1 / std::numeric_limits<double>::denorm_min()), u),
               "must be finite");
  EXPECT_ERROR(halo.fill(exec, shear(1), with_offset(u, nan)), "has the offset nan");
  EXPECT_ERROR(halo.fill(exec, shear(0.5), flags), "moves by whole cells");
  EXPECT_ERROR(halo.fill(exec, shear(1), with_offset(flags, 1)), "takes no offset");
  EXPECT_ERROR(halo.fill(exec, shear(1), with_offset(u, 1, 1)), "has no component 1");
  EXPECT_ERROR(halo.fill(exec, with_offset(u, 1)), "the call has no shear");
  EXPECT_ERROR(halo.fill(exec, shear(1, {}, {.along = 2}), u), "needs two periodic axes");
  EXPECT_ERROR(halo.fill(exec, shear(1), u, shear(2)), "takes one shear");
  EXPECT_ERROR(halo.slide(exec, 3, 1, u), "there is no axis 3");
  EXPECT_ERROR(halo.slide(exec, 0, 1, u, u), "is passed twice");
  EXPECT_ERROR(halo.only({.width = 0}).slide(exec, 0, 1, u), "exchanges no ghosts");
  halo.fill(exec, shear(1), u, flags);

  Layout<2> const holed(Box<2>{{}, {4, 4}}, {{{}, {4, 3}}}, {0}, world().size(), periodic);
  EXPECT_ERROR(Halo(world(), holed, {1})
                   .fill(exec, shear(1), Field<double, 2>(exec, "v", holed, world().rank(), {1})),
               "has a hole");
}

#ifdef SELVAGE_ENABLE_MPI
TYPED_TEST(Shifts, ThatAreWrongOnOneRankLeaveNoneWaiting) {
  if (world().size() == 1) return;
  on_every_route([](Communicator const& comm) {
    Halo const halo(comm, split(Box<2>{{}, {4, 16}}, comm.size(), periodic), {.ghosts = 1});
    auto const u = ten_per_row<TypeParam>(halo.layout());
    for (double const wrong : {std::numeric_limits<double>::infinity(), 2.0})
      EXPECT_NE(error_of([&] { halo.fill(TypeParam{}, shear(comm.rank() == 1 ? wrong : 1), u); }),
                nothing_thrown);
    halo.fill(TypeParam{}, shear(1), u);
  });
}
#endif

TYPED_TEST(Shifts, AWindowMovesInPlaceAndLetsInWhatItsRulesSay) {
  for_dimensions_and_seeds({8, 8, 6, 2}, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    Reference<dim> const reference{random_layout_with_no_holes<dim>(random),
                                   {random.between(1, 3)},
                                   {},
                                   {},
                                   random_signs<dim>(random)};
    Halo const halo(world(), reference.layout, reference.options);
    int const axis = random.between(0, dim - 1);
    Point<dim> by{};
    by[axis] = random.between(-7, 7);

    TestField<double, dim, TypeParam> field(
        {}, reference.layout, {reference.options.ghosts, 3, {}, {}, reference.factors},
        random.between(0, 99));
    auto const before = distinct_values<double, dim>();
    field.set(before);
    halo.slide(TypeParam{}, axis, by[axis], with_walls(field, {{Condition::constant, 5}}));

    auto const after = download(TypeParam{}, field.data());
    field.for_each_value([&](int id, Point<dim> const& point, int c, std::int64_t index) {
      if (!reference.points(id).contains(point)) return;
      auto const source = reference.source_of(point + by);
      ASSERT_EQ(after[index], source ? reference.carried(before(source->id, source->point, c),
                                                         source->point, point + by, c)
                                     : 5)
          << point;
    });
  });
}

}  // namespace
}  // namespace selvage::test
