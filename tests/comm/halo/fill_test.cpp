#include "support/reference.hpp"

#include <span>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Fill);

/// An element whose size is no power of two.
struct ThreeBytes {
  std::array<std::uint8_t, 3> bytes{};

  ThreeBytes() = default;
  explicit ThreeBytes(int value) {
    for (int b = 0; b < 3; ++b) bytes[b] = static_cast<std::uint8_t>(value >> 8 * b);
  }
  bool operator==(ThreeBytes const&) const = default;
};

/// A field with random options that the halo can serve, and the contents that a fill should leave.
template <class T, int Dim, class Exec>
struct RandomField {
  RandomField(Halo<Dim> const& halo, Random& random)
      : options(random_options(halo, random)),
        field(Exec{}, halo.layout(), options, random.between(0, 1000)) {
    Reference<Dim> const reference{halo.layout(), halo.options(), options.centring};
    auto const before = reference.unfilled(distinct_values<T, Dim>(random.between(0, 99)));
    field.set(before);
    expected = reference.filled(before);
  }

  static FieldOptions<Dim> random_options(Halo<Dim> const& halo, Random& random) {
    FieldOptions<Dim> chosen{halo.options().ghosts, random.between(1, 3)};
    if (random.one_in(3)) chosen.ghosts.low = chosen.ghosts.low + random.point<Dim>(0, 1);
    if (random.one_in(3))
      for (int d = 0; d < Dim; ++d)
        chosen.centring[d] = random.one_in(2) ? node_centred : cell_centred;
    return chosen;
  }

  FieldOptions<Dim> options;
  TestField<T, Dim, Exec> field;
  Contents<T, Dim> expected;
};

TYPED_TEST(Fill, AgreesWithTheReferenceOnRandomLayouts) {
  for_dimensions_and_seeds(25, []<class Dimension>(Dimension, Random& random) {
    constexpr int dim = Dimension::value;
    constexpr int widest[] = {40, 7, 3, 2};
    HaloOptions<dim> const options{
        .ghosts = {random.point<dim>(0, widest[dim - 1]), random.point<dim>(0, widest[dim - 1])},
        .faces_only = random.one_in(4)};
    Halo const halo(world(), random_layout<dim>(random, world().size()), options);
    RandomField<ThreeBytes, dim, TypeParam> const odd(halo, random);
    RandomField<double, dim, TypeParam> const real(halo, random);
    halo.fill(TypeParam{}, odd.field, real.field);
    EXPECT_TRUE(odd.field.holds(odd.expected));
    EXPECT_TRUE(real.field.holds(real.expected));
  });
}

TYPED_TEST(Fill, CopiesRowsOfEveryLength) {
  for (int const length : {1, 2, 3, 4, 5, 6, 8, 11, 16, 21, 22, 42, 43, 64, 65, 300, 683, 5000}) {
    Reference<2> const reference{dealt(tile(Box<2>{{}, {length, 6}}, {length, 2}, 1, periodic)),
                                 {.ghosts = {1, 2}}};
    auto const odd_values = reference.unfilled(distinct_values<ThreeBytes, 2>());
    auto const real_values = reference.unfilled(distinct_values<double, 2>());
    TestField<ThreeBytes, 2, TypeParam> odd({}, reference.layout, {.ghosts = {1, 2}});
    TestField<double, 2, TypeParam> real({}, reference.layout, {.ghosts = {1, 2}});
    odd.set(odd_values);
    real.set(real_values);
    Halo(world(), reference.layout, reference.options).fill(TypeParam{}, odd, real);
    EXPECT_TRUE(odd.holds(reference.filled(odd_values))) << length;
    EXPECT_TRUE(real.holds(reference.filled(real_values))) << length;
  }
}

TYPED_TEST(Fill, TakesMoreFieldsThanOneLaunchDoes) {
  Random random(1);
  Halo const halo(world(), dealt(tile(Box<2>{{}, {8, 8}}, 4, 1, periodic)), {.ghosts = 1});
  std::vector<RandomField<double, 2, TypeParam>> fields;
  std::vector<FieldRef> refs;
  fields.reserve(40);
  while (fields.size() < 40) refs.push_back(fields.emplace_back(halo, random).field);
  halo.fill(TypeParam{}, refs);
  for (auto const& each : fields) EXPECT_TRUE(each.field.holds(each.expected));
}

TYPED_TEST(Fill, RunsSeveralAtOnceAndEndsThemInAnyOrder) {
  Reference<2> const reference{dealt(tile(Box<2>{{}, {16, 16}}, 4, 1, periodic)), {.ghosts = 2}};
  Halo const halo(world(), reference.layout, reference.options);
  std::vector<TestField<double, 2, TypeParam>> fields;
  fields.reserve(3);
  std::vector<PendingExchange> pending;
  auto const values = [&](int f) { return reference.unfilled(distinct_values<double, 2>(f)); };
  for (int f = 0; f < 3; ++f) {
    fields.emplace_back(TypeParam{}, reference.layout, FieldOptions<2>{.ghosts = 2}).set(values(f));
    pending.push_back(halo.start_fill(TypeParam{}, fields.back()));
  }
  pending[2].finish();
  pending[2].finish();
  while (!pending[1].test()) {
  }
  pending.clear();
  for (int f = 0; f < 3; ++f) EXPECT_TRUE(fields[f].holds(reference.filled(values(f)))) << f;
}

TEST(Fill, FollowsItsInstanceWithNoFenceFromTheUser) {
  Reference<3> const reference{dealt(tile(Box<3>{{}, {8, 8, 8}}, 4, 1, periodic)), {.ghosts = 2}};
  Halo const halo(world(), reference.layout, reference.options);
  std::array const streams{MockDevice::on_new_stream(), MockDevice::on_new_stream()};
  std::vector<TestField<double, 3, MockDevice>> fields;
  fields.reserve(streams.size());
  for (MockDevice const& stream : streams)
    fields.emplace_back(stream, reference.layout, FieldOptions<3>{.ghosts = 2});

  // Both streams use one set of buffers, while the other's unpack is still queued.
  for (int step = 0; step < 3; ++step) {
    auto const values = [&](int f) {
      return reference.unfilled(distinct_values<double, 3>(step + 9 * f));
    };
    for (int f = 0; f < 2; ++f) {
      fields[f].set(values(f));
      halo.fill(streams[f], fields[f]);
    }
    EXPECT_FALSE(streams[1].is_idle());
    for (int f = 0; f < 2; ++f) EXPECT_TRUE(fields[f].holds(reference.filled(values(f))));
  }
}

TYPED_TEST(Fill, AllocatesNothingAndFencesOnlyItsInstanceOnceWarm) {
  TypeParam const exec;
  auto const layout = split(Box<3>{{}, {64, 64, 64}}, world().size(), periodic);
  Halo const halo(world(), layout, {.ghosts = 2});
  using Memory = typename TypeParam::memory_space;
  Field<double, 3, Memory> const u(exec, "u", layout, world().rank(), {.ghosts = 2});
  Field<double, 3, Memory> const next(exec, "next", layout, world().rank(), {.ghosts = 2});
  auto const extents = layout.box(world().rank()).grow(2).extents();
  Kokkos::View<float***, Memory> const bare(Kokkos::view_alloc(exec, "a View with a long label"),
                                            extents[0], extents[1], extents[2]);
  halo.fill(exec, u, bare);

  Activity const activity = activity_of([&] { halo.fill(exec, next, bare); });
  EXPECT_THAT(activity.allocations, testing::IsEmpty());
  EXPECT_THAT(activity.arena_allocations, testing::IsEmpty());
  EXPECT_THAT(activity.global_fences, testing::IsEmpty());
  EXPECT_LE(activity.instance_fences.size(), 1U);
  EXPECT_THAT(activity.launches, testing::Each(testing::StartsWith("selvage::")));
  EXPECT_LE(activity.launches.size(), 3U);
  if (detail::runs_on_host<TypeParam>) {
    EXPECT_THAT(activity.copies, testing::IsEmpty());
    EXPECT_EQ(heap_allocations_of([&] { halo.fill(exec, next, bare); }), 0);
  }
}

TEST(Fill, PlansInLessMemoryThanItsGhostsTake) {
  auto const layout = tile(Box<3>{{}, {128, 128, 128}}, 16, world().size(), periodic);
  Field<double, 3> const u(DefaultExec{}, "u", layout, world().rank(), {.ghosts = 2});
  ExchangeCost const cost =
      Halo(world(), layout, {.ghosts = 2}).prepare(DefaultExec{}, Operation::fill, u);
  // A device that receives by MPI also counts the spare room of its inbox.
  std::int64_t const spare = detail::runs_on_host<DefaultExec> || world().size() == 1 ? 0 : 8 << 20;
  EXPECT_THAT(world().sum(cost.memory),
              testing::AllOf(testing::Gt(0),
                             testing::Lt(std::int64_t{8} * 1'998'848 + spare * world().size())));
}

}  // namespace
}  // namespace selvage::test
