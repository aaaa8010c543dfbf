#include "comm/particles/tracer_arrays.hpp"

#include <sys/mman.h>

#include <bit>
#include <cmath>
#include <numeric>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Migrations);

template <int Dim>
MigrationOptions random_migration(Random& random, Levels<Dim> const& levels) {
  MigrationOptions options;
  if (!random.one_in(3)) options.reach = random.between(1, 3);
  for (int d = 0; d < Dim; ++d)
    for (Side const side : {Side::low, Side::high})
      if (!levels[0].is_periodic(d) && !random.one_in(3)) options.reflecting.push_back({d, side});
  options.absorbing = random.one_in(2);
  options.messages.buffers = random.one_in(2) ? direct_if_possible() : Buffers::staged;
  options.messages.shared_memory = !random.one_in(3);
  return options;
}

/// Three steps, in which the rarity of movers alternates so that busy and idle ones meet.
template <class Exec, class Real, int Dim>
void expect_reference_steps(Random& random, Levels<Dim> const& levels, int particles) {
  using Arrays = TracerArrays<Exec, Real>;
  Exec const exec = new_stream<Exec>();
  MigrationOptions const options = random_migration(random, levels);
  Migration const migration(world(), geometry_in_quarters<Real>(levels), options);
  ParticleReference reference(Terrain(levels), std::is_integral_v<Real>);
  reference.scatter(random, particles);
  bool const has_slots = !random.one_in(4);
  auto const seen = [&](Tracers const& tracers) {
    return has_slots ? tracers : without_slots(tracers);
  };

  for (int const rarity : {3, 1'000'000, 1, 20}) {
    auto const marks = upload(exec, reference.push(random, options.reach.value_or(70), rarity));
    Arrays const a(exec, seen(reference.own()), Dim, particles + 1,
                   typename Arrays::Arrangement(random.between(0, 2)));
    ParticleSet set{.count = reference.own().size()};
    if (has_slots) set.slots = a.slots;
    if (random.one_in(3)) set.marks = marks;
    auto const lost = reference.migrate(options.reflecting);

    int count = 0;
    if (options.absorbing) {
      count = migration.migrate(exec, set, a.tags, positions(a.x), velocities(a.v), a.ids);
    } else {
      auto moving = migration.start(exec, set, a.tags, positions(a.x), velocities(a.v), a.ids);
      auto const listed = moving.lost();
      EXPECT_EQ(std::vector(listed.data(), listed.data() + listed.size()), lost);
      count = moving.size();
      EXPECT_EQ(moving.finish(set, a.tags, positions(a.x), velocities(a.v), a.ids), count);
    }
    EXPECT_EQ(seen(a.read(count)), seen(reference.own()));

    set = {.count = count, .slots = set.slots};
    EXPECT_EQ(migration.migrate(exec, set, a.tags, positions(a.x), velocities(a.v), a.ids), count);
    EXPECT_EQ(seen(a.read(count)), seen(reference.own())) << "a second migration changes nothing";
  }
}

TYPED_TEST(Migrations, EqualTheReferenceInItsOrder) {
  for_position_types(14, [](auto dimension, auto zero, Random& random) {
    expect_reference_steps<TypeParam, decltype(zero)>(random, random_terrain<dimension()>(random),
                                                      random.between(0, 400));
  });
}

TYPED_TEST(Migrations, DoSoWithEnoughParticlesForEveryThread) {
  Random random(5);
  for (int const edge : {12, 4}) {
    Levels<3> const levels(
        {tile(Box<3>{{0, 0, 0}, {12, 12, 12}}, {3, edge, edge}, world().size(), periodic)});
    expect_reference_steps<TypeParam, double>(random, levels, 9000 * world().size());
  }
}

TYPED_TEST(Migrations, FindBoxesOfVeryDifferentSizes) {
  std::vector<Box<2>> boxes{{{64, 0}, {4096, 4096}}, {{0, 64}, {64, 4096}}};
  for (Point<2> const& cell : cells_of(Box<2>{{0, 0}, {9, 9}}))
    boxes.push_back(Box<2>{cell, cell + Point<2>{1, 1}}.refine({3, 5}));
  Levels<2> const levels({balance(Box<2>{{0, 0}, {4096, 4096}}, boxes, world().size(), periodic)});
  Random random(1);
  for (int run = 0; run < 3; ++run) expect_reference_steps<TypeParam, double>(random, levels, 500);
}

TYPED_TEST(Migrations, BringDyadicVelocitiesBackToTheirFirstBits) {
  TypeParam const exec;
  Migration const migration(world(), unit_ring(), {.reach = 2});
  std::vector<double> first(16);
  for (int i = 0; i < 8; ++i) first[i] = world().rank() + (i * i + 1) / 128.0;
  auto x = upload(exec, first);
  int count = 8;
  for (int step = 0; step < 8 * world().size(); ++step) {
    auto moved = download(exec, x);
    for (double& each : moved) each -= 0.375;
    x = upload(exec, moved);
    count = migration.migrate(exec, {.count = count}, positions(x));
  }
  EXPECT_THAT(first_of(download(exec, x), count),
              testing::UnorderedElementsAreArray(first_of(first, 8)));
}

/// Every face, with an ulp on either side, in a domain whose cells are no round length.
template <class Exec, class Real>
void expect_one_owner_at_faces() {
  Exec const exec;
  auto const layout = tile(Box<1>{{-3}, {18}}, 3, world().size(), periodic);
  Geometry<1, Real> const geometry(layout, Real(-0.1), Real(0.6));
  Real const period = geometry.hi(0) - geometry.lo(0);
  Real const huge = std::numeric_limits<Real>::max();
  std::vector<Real> given{Real(-0.0), Real(1e30), Real(-1e30), huge, -huge, Real(-0.1 - 1e-17)};
  for (int cell = -3; cell <= 18; ++cell) {
    Real const face = geometry.face(0, cell);
    given.insert(given.end(), {std::nextafter(face, -huge), face, std::nextafter(face, huge)});
  }
  int const count = static_cast<int>(given.size());
  std::vector<int> numbers(given.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  auto const x = upload(exec, given);
  auto const ids = upload(exec, numbers);
  auto const slots = upload(exec, std::vector(given.size(), -1));
  int const kept = Migration(world(), geometry)
                       .migrate(exec, {.count = world().rank() == 0 ? count : 0, .slots = slots},
                                positions(x), ids);
  EXPECT_THAT(world().all_gather(first_of(download(exec, ids), kept)),
              testing::UnorderedElementsAreArray(numbers));

  auto const own = layout.boxes_of(world().rank());
  for (int i = 0; i < kept; ++i) {
    Real const now = download(exec, x)[i];
    Real const before = given[download(exec, ids)[i]];
    EXPECT_TRUE(own.at(download(exec, slots)[i]).contains({geometry.cell(0, now)})) << before;
    if (before >= geometry.lo(0) && before < geometry.hi(0)) {
      EXPECT_TRUE(now == before && std::signbit(now) == std::signbit(before)) << before;
    } else if (std::abs(before) < 1) {
      EXPECT_NEAR(std::abs(now - before), period, 2 * std::numeric_limits<Real>::epsilon());
    }
  }
}

TYPED_TEST(Migrations, GiveEveryFaceOneOwnerAndKeepTheBitsInside) {
  expect_one_owner_at_faces<TypeParam, double>();
  expect_one_owner_at_faces<TypeParam, float>();
}

TYPED_TEST(Migrations, ClampToTheSideOfArrival) {
  TypeParam const exec;
  Box<1> const line{{0}, {4}};
  for (Boundary const sides : {periodic, open}) {
    MigrationOptions options{.reach = 1};
    if (sides == open) options.reflecting = {{0, Side::low}, {0, Side::high}};
    Layout<1> const layout(line, {line}, {0}, world().size(), sides);
    auto const x = upload(exec, std::vector{-1e-17, 1.0});
    int const count = world().rank() == 0 ? 2 : 0;
    Migration(world(), Geometry(layout, 0.0, 1.0), options)
        .migrate(exec, {.count = count}, positions(x));
    std::vector const expected{sides == open ? 1e-17 : std::nextafter(1.0, 0.0),
                               sides == open ? std::nextafter(1.0, 0.0) : 0.0};
    EXPECT_EQ(first_of(download(exec, x), count), first_of(expected, count));
  }
}

TYPED_TEST(Migrations, TakeIntsAsCellsOfAnyGeometry) {
  TypeParam const exec;
  auto const cells = upload(exec, std::vector{4 * world().rank() + 4});
  Migration(world(), unit_ring(), {.reach = 1}).migrate(exec, {.count = 1}, positions(cells));
  EXPECT_EQ(download(exec, cells)[0], 4 * world().rank());
}

TEST(Migration, WritesOnlyWhereItsMoversAre) {
  constexpr int count = 65536;
  constexpr int writable = 8192;  // the largest page
  constexpr std::size_t bytes = count * sizeof(double);
  auto* const memory = static_cast<double*>(
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::fill_n(memory, count, middle_of_next(0));
  std::fill_n(memory, 100, middle_of_next(1));
  ASSERT_EQ(mprotect(memory + writable, bytes - writable * sizeof(double), PROT_READ), 0);
  Buffer<double, HostExec> const x(memory, count);
  EXPECT_EQ(Migration(world(), unit_ring()).migrate(HostExec{}, {.count = count}, positions(x)),
            count);
  EXPECT_EQ(std::count(memory, memory + count, middle_of_next(0)), count);
  munmap(memory, bytes);
}

TYPED_TEST(Migrations, GroupByBoxInAStableOrder) {
  auto const exec = new_stream<TypeParam>();
  using Arrays = TracerArrays<TypeParam, double>;
  for (int seed = 0; seed < 8; ++seed) {
    Random random(seed);
    auto const levels = random_terrain<2>(random);
    Migration const migration(world(), geometry_in_quarters<double>(levels), {.absorbing = true});
    ParticleReference reference(Terrain(levels), false);
    reference.scatter(random, seed % 4 == 0 ? 8000 * world().size() : 300);

    // The second time they are nearly in order, as they are in a run.
    for (int round = 0; round < 3; ++round) {
      Tracers& own = reference.by_rank[world().rank()];
      int const count = static_cast<int>(own.size());
      Arrays const a(exec, own, 2, count + 5, typename Arrays::Arrangement(seed % 3));
      auto const starts = migration.group_by_box(exec, {.count = count, .slots = a.slots},
                                                 positions(a.x), a.v, a.ids, a.tags);
      std::ranges::stable_sort(own, {}, &Tracer::slot);
      EXPECT_EQ(a.read(count), own);
      std::vector<int> expected;
      for (int slot = 0; slot <= std::ssize(levels.ids_of(world().rank())); ++slot)
        expected.push_back(
            static_cast<int>(std::ranges::lower_bound(own, slot, {}, &Tracer::slot) - own.begin()));
      EXPECT_THAT(starts, testing::ElementsAreArray(expected));
      reference.push(random, 3, 10);
      reference.migrate({});
    }
  }
}

TYPED_TEST(Migrations, CountEveryBoxOfAHierarchy) {
  TypeParam const exec;
  Random random(3);
  auto const levels = random_patches<2>(random, world().size());
  ParticleReference reference(Terrain(levels), false);
  reference.scatter(random, 500);
  std::vector<double> expected;
  for (int level = 0; level < levels.size(); ++level)
    for (int id = 0; id < levels[level].size(); ++id)
      expected.push_back(static_cast<double>(std::ranges::count(
          reference.by_rank[levels[level].owner(id)], levels.slot({level, id}), &Tracer::slot)));
  TracerArrays<TypeParam, double> const a(exec, reference.own(), 2, 500, {});
  Migration const migration(world(), geometry_in_quarters<double>(levels));
  EXPECT_EQ(migration.count_by_box(exec, {.count = reference.own().size(), .slots = a.slots}),
            expected);
}

}  // namespace
}  // namespace selvage::test
