#include "support/reference.hpp"

#include <thread>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Sums);

TYPED_TEST(Sums, AddInTheOrderOfTheBoxesWhoeverIsLate) {
  auto const layout = dealt(tile(Box<1>{{0}, {5}}, 1, 1, open));
  Halo const halo(world(), layout, {.ghosts = 4});
  TestField<double, 1, TypeParam> field({}, layout, {.ghosts = 4});
  constexpr double terms[] = {1e16, 1, 0, -1e16, 1};
  Random random(world().rank());
  for (int run = 0; run < 100; ++run) {
    field.set([&](int id, Point<1> const& /*point*/, int /*c*/) { return terms[id]; });
    std::this_thread::sleep_for(std::chrono::microseconds(random.between(0, 100)));
    halo.sum(TypeParam{}, field);
    if (layout.owner(2) != world().rank()) continue;
    EXPECT_EQ(field.at(layout.slot(2), {{2}})[0], 1.0);
  }
}

TYPED_TEST(Sums, HaveTheSameBitsOnOneRankAsOnMany) {
  auto const layout = dealt(tile(Box<2>{{}, {90, 70}}, {13, 9}, 1, periodic));
  Reference<2> const reference{layout, {.ghosts = 6}};
  auto const whole = distinct_values<float, 2>();
  Contents<float, 2> const inexact = [&](int id, Point<2> const& point, int c) {
    return 1 / (1 + whole(id, point, c));
  };
  TestField<float, 2, TypeParam> field({}, layout, {.ghosts = 6, .components = 2});
  field.set(inexact);
  Halo(world(), layout, reference.options).sum(TypeParam{}, field);
  EXPECT_TRUE(field.holds(reference.combined<float>(inexact, 2, std::plus{})));
}

TYPED_TEST(Sums, MakeTheCopiesOfASharedNodeAgree) {
  auto const layout = dealt(tile(Box<2>{{}, {4, 4}}, 2, 1, periodic));
  Halo const halo(world(), layout, {.ghosts = 1});
  TestField<double, 2, TypeParam> field({}, layout, {.ghosts = 1, .centring = node_centred});
  for (auto const& [how, at_corners, on_side] : {std::tuple{Agreement::owner_wins, 1.0, 3.0},
                                                 {Agreement::sum, 10, 7},
                                                 {Agreement::average, 2.5, 3.5}}) {
    field.set([](int id, Point<2> const& /*point*/, int /*c*/) { return id + 1; });
    halo.fill(TypeParam{}, field);
    halo.agree(TypeParam{}, how, field);
    for (int const id : layout.ids_of(world().rank())) {
      Point<2> const corner{id % 2 * 4, id / 2 * 4};
      Point<2> const centre{id % 2 * 2 + 1, id / 2 * 2 + 1};
      EXPECT_THAT(field.at(layout.slot(id), {{2, 2}, corner, centre}),
                  testing::ElementsAre(at_corners, at_corners, id + 1));
      EXPECT_TRUE(id < 2 || field.at(layout.slot(id), {{2, 3}})[0] == on_side);
    }
  }
}

TYPED_TEST(Sums, KeepTheSignOfAnAntiperiodicNode) {
  auto const layout = dealt(tile(Box<1>{{0}, {4}}, 4, 1, periodic));
  TestField<double, 1, TypeParam> field({}, layout,
                                        {.centring = node_centred, .factors = {antiperiodic(0)}});
  field.set([](int /*id*/, Point<1> const& point, int /*c*/) { return 10 + point[0]; });
  Halo(world(), layout, {}).agree(TypeParam{}, Agreement::sum, field);
  if (world().rank() != 0) return;
  EXPECT_THAT(field.at(0, {{0}, {4}}), testing::ElementsAre(10 - 14, 14 - 10));
}

TYPED_TEST(Sums, AndMinimaAndMaximaKeepANanWhereverItIs) {
  Halo const halo(world(), split(Box<1>{{0}, {world().size()}}, world().size(), periodic),
                  {.ghosts = 1});
  for (Operation const operation : {Operation::min, Operation::max}) {
    for (int position = 0; position < 3; ++position) {
      std::vector values{1.0F, 2.0F, 3.0F};
      values[position] = std::nanf("");
      auto const data = upload(TypeParam{}, values);
      halo.start(TypeParam{}, operation, data).finish();
      EXPECT_TRUE(std::isnan(download(TypeParam{}, data)[1])) << position;
    }
  }
}

TEST(Sums, RefuseAFieldThatIsPassedTwiceInAnyGuise) {
  DefaultExec const exec;
  auto const layout = split(Box<1>{{0}, {world().size()}}, world().size(), periodic);
  Halo const halo(world(), layout, {.ghosts = 1, .axes = "xc"});
  Kokkos::View<int**> const u("u", 3, 4);
  auto const list_of = [&](std::vector<int> const& components) {
    return wrap(exec, layout, world().rank(), std::vector{u},
                {.ghosts = 1, .axes = "xc", .components = components});
  };
  EXPECT_ERROR(halo.sum(exec, list_of({}), list_of({})), "\"u\" is passed twice");
  EXPECT_ERROR(halo.sum(exec, list_of({0, 3}), list_of({1, 3})), "is passed twice");
  EXPECT_ERROR(halo.sum(exec, list_of({2}), Kokkos::subview(u, Kokkos::ALL, 2)), "is passed twice");
  EXPECT_NO_THROW(
      halo.sum(exec, list_of({0, 3}), Kokkos::subview(u, Kokkos::ALL, 2), list_of({1})));
}

/// A device has machine code of its own for each type, with a factor and without.
template <class Exec, class T>
void expect_sums_of_type() {
  SCOPED_TRACE(typeid(T).name());
  auto const layout = split(Box<1>{{0}, {world().size()}}, world().size(), periodic);
  Halo const halo(world(), layout, {.ghosts = 1});
  auto const data = upload(Exec{}, std::vector<T>{T(1), T(20), T(4)});
  halo.sum(Exec{}, data);
  EXPECT_THAT(download(Exec{}, data), testing::ElementsAre(T(1), T(25), T(4)));
  if constexpr (!std::is_unsigned_v<T>) {
    halo.sum(Exec{}, wrap(Exec{}, layout, world().rank(), std::vector{data},
                          {.ghosts = 1, .factors = {antiperiodic(0)}}));
    int const from_below = world().rank() == 0 ? -4 : 4;
    int const from_above = world().rank() == world().size() - 1 ? -1 : 1;
    EXPECT_EQ(download(Exec{}, data)[1], T(25 + from_below + from_above));
  }
}

TYPED_TEST(Sums, KnowEveryScalarType) {
  []<class... T>(T...) {
    (expect_sums_of_type<TypeParam, T>(), ...);
  }(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{},
    std::uint32_t{}, std::uint64_t{}, float{}, double{}, Kokkos::complex<float>{},
    Kokkos::complex<double>{});
}

TEST(Sums, AndFactorsRefuseTypesThatCannotTakeThem) {
  DefaultExec const exec;
  auto const layout = split(Box<1>{{0}, {8}}, world().size(), periodic);
  Halo const halo(world(), layout, {.ghosts = 1});
  auto const field = [&]<class T>(T, FieldOptions<1> const& options) {
    return Field<T, 1>(exec, "u", layout, world().rank(), options);
  };
  EXPECT_ERROR(halo.sum(exec, field(true, {1})), "\"u\" can only be copied");
  EXPECT_ERROR(halo.max(exec, field(Kokkos::complex<double>(), {1})), "has no min or max");
  EXPECT_ERROR(halo.agree(exec, Agreement::average, field(0, {1, 1, node_centred})), "no average");
  EXPECT_ERROR(halo.agree(exec, Agreement::sum, field(0, {1})), "\"u\" is cell-centred");
  EXPECT_ERROR(field(0U, {.factors = {antiperiodic(0)}}), "its elements are unsigned");
  EXPECT_ERROR(field(0, {.factors = {{0, 2}}}), "integers take only 1 and -1");
  EXPECT_ERROR(field(0.0, {.factors = {{0, {0, 1}}}}), "its elements are not complex");
  EXPECT_ERROR(field(0.0F, {.factors = {{0, 1e-300}}}), "too large for a float");
  EXPECT_ERROR(field(0.0, {.factors = {{0, 0}}}), "it has no inverse");
  EXPECT_ERROR(field(0.0, {.factors = {antiperiodic(1)}}), "for axis 1 of 1");
  EXPECT_ERROR(field(0.0, {.factors = {{0, -1, {1}}}}), "for component 1 of 1");
  EXPECT_ERROR(field(0.0, {.ghosts = 1, .exchanged = 2}), "not within its .ghosts");
}

}  // namespace
}  // namespace selvage::test
