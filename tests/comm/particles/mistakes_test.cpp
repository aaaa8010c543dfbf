// No particle is lost or doubled without a word, and no rank is left waiting.

#include "comm/particles/tracer_arrays.hpp"
#include "support/environment.hpp"

#include <limits>
#include <numeric>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(ParticleMistakes);

using testing::ElementsAre;
using testing::HasSubstr;

/// Particles on a line. Ids are 100 × the first rank, plus the first index.
template <class Exec>
struct Line {
  Line(std::vector<double> const& given, int room) : count(static_cast<int>(given.size())) {
    std::vector<int> numbers(room);
    std::iota(numbers.begin(), numbers.end(), 100 * world().rank());
    x = upload(exec, first_of(given, room));
    ids = upload(exec, numbers);
  }

  void grow(int room) {
    x = upload(exec, first_of(download(exec, x), room));
    ids = upload(exec, first_of(download(exec, ids), room));
  }

  /// Returns the message of any MigrationError.
  std::string migrate(Migration<1> const& migration) {
    try {
      count = migration.migrate(exec, {.count = count}, positions(x), ids);
      return nothing_thrown;
    } catch (MigrationError const& error) {
      count = error.count;
      strays = error.strays;
      return error.what();
    }
  }

  std::vector<int> own_ids() const { return first_of(download(exec, ids), count); }

  void expect_each_once(int each) const {
    std::vector<int> expected(std::size_t(each) * world().size());
    for (int i = 0; i < std::ssize(expected); ++i) expected[i] = 100 * (i / each) + i % each;
    EXPECT_THAT(world().all_gather(own_ids()), testing::UnorderedElementsAreArray(expected));
  }

  Exec exec;
  int count;
  Buffer<double, Exec> x;
  Buffer<int, Exec> ids;
  std::vector<Stray> strays;
};

TYPED_TEST(ParticleMistakes, ViewsThatAreTooSmallGetASecondTry) {
  if (world().size() == 1) GTEST_SKIP() << "needs two ranks";
  for (bool const in_one_call : {true, false}) {
    // All land on rank 0, which has none, and no room for any.
    bool const is_empty = world().rank() == 0;
    Line<TypeParam> line(std::vector(is_empty ? 0 : 7, 0.5), is_empty ? 0 : 7);
    Migration const migration(world(), unit_ring());
    PendingMigration<TypeParam> moving;
    if (!in_one_call)
      moving = migration.start(line.exec, {.count = line.count}, positions(line.x), line.ids);
    auto const attempt = [&] {
      if (in_one_call) return void(line.migrate(migration));
      line.count = moving.finish(positions(line.x), line.ids);
    };
    int const all = 7 * (world().size() - 1);
    if (is_empty) {
      EXPECT_ERROR(attempt(), detail::concatenate("has 0 entries, but with ", all,
                                                  " arrivals rank 0 needs ", all));
      line.grow(all - 1);
      EXPECT_THAT(attempt, testing::Throws<NoRoomError>(testing::Field(&NoRoomError::needed, all)));
      line.grow(all);
    }
    attempt();
    std::vector<int> expected(is_empty ? all : 0);
    for (int i = 0; i < std::ssize(expected); ++i) expected[i] = 100 * (1 + i / 7) + i % 7;
    EXPECT_EQ(line.own_ids(), expected);
    EXPECT_EQ(line.migrate(migration), nothing_thrown) << "the ranks are still in step";
  }
}

// Rank 0 has too little room for the first of two species, while the others go on.
TYPED_TEST(ParticleMistakes, ASecondTryTakesNoOtherSpeciesAndWaitsForNobody) {
  if (world().size() == 1) GTEST_SKIP() << "needs two ranks";
  Migration const migration(world(), unit_ring());
  Line<TypeParam> electrons({0.25}, 1);
  Line<TypeParam> ions({0.75}, world().size());
  auto const both = [&] {
    auto first = migration.start(ions.exec, {.count = 1}, positions(electrons.x), electrons.ids);
    auto second = migration.start(ions.exec, {.count = 1}, positions(ions.x), ions.ids);
    electrons.count = first.finish(positions(electrons.x), electrons.ids);
    ions.count = second.finish(positions(ions.x), ions.ids);
  };
  EXPECT_ERROR(both(), world().rank() == 0 ? "enlarge the Views" : nothing_thrown);
  if (world().rank() == 0) {
    EXPECT_ERROR(ions.migrate(migration), "not seen to repeat it");
    electrons.grow(world().size());
    electrons.migrate(migration);
    EXPECT_ERROR(ions.migrate(migration), "not seen to repeat it");
    ions.exec = new_stream<TypeParam>();
    ions.count = migration.unfinished(ions.exec).finish(positions(ions.x), ions.ids);
    EXPECT_THAT(download(ions.exec, ions.x), testing::Each(0.75));
    EXPECT_THAT(download(ions.exec, electrons.x), testing::Each(0.25));
  }
  electrons.expect_each_once(1);
  ions.expect_each_once(1);
}

TYPED_TEST(ParticleMistakes, StraysAreNamedAndStayWhileTheRestMove) {
  double const infinity = std::numeric_limits<double>::infinity();
  std::vector<std::pair<double, char const*>> const cases{
      {std::numeric_limits<double>::quiet_NaN(), "nan) has a position that is not finite"},
      {infinity, "particle 2 at (inf) has a position that is not finite"},
      {-infinity, "particle 2 at (-inf) has a position that is not finite"},
      {1e30, "particle 2 at (1e+30) is further from its box than the stated reach"},
      {1.25, "particle 2 at (1.25) is further from its box than the stated reach"},
      {-0.125, "particle 2 at (-0.125) has left by an open side or into a hole"}};
  Migration const migration(world(), unit_ring(4, open), {.reach = 1});
  bool const has_stray = world().rank() == 0;
  bool const sends = world().rank() + 1 < world().size();
  for (auto const& [position, message] : cases) {
    Line<TypeParam> line({world().rank() + (sends ? 1.125 : 0.5), middle_of_next(0),
                          has_stray ? position : middle_of_next(0)},
                         4);
    EXPECT_THAT(line.migrate(migration), HasSubstr(has_stray ? message : nothing_thrown));
    line.expect_each_once(3);
    if (!has_stray) continue;
    ASSERT_EQ(line.strays.size(), 1U);
    EXPECT_EQ(line.strays[0].index, 2);
    EXPECT_EQ(line.strays[0].index_now, sends ? 0 : 2);
    EXPECT_EQ(line.own_ids()[line.strays[0].index_now], 2);
    EXPECT_THAT(download(line.exec, line.x)[line.strays[0].index_now],
                testing::NanSensitiveDoubleEq(position));
  }
}

TYPED_TEST(ParticleMistakes, AJumpIsTooFarWhetherOrNotItLeavesTheRank) {
  TypeParam const exec;
  auto const layout = tile(Box<1>{{0}, {16 * world().size()}}, 4, world().size(), periodic);
  Migration const migration(world(), Geometry(layout), {.reach = 2});
  Box<1> const first = layout.boxes_of(world().rank())[0];
  auto const cells = upload(exec, std::vector{first.hi[0] + 1, first.hi[0] + 2, 1'000'000});
  auto const slots = upload(exec, std::vector{0, 0, -1});
  EXPECT_ERROR(migration.migrate(exec, {.count = 3, .slots = slots}, positions(cells)),
               "stated reach, like 1 more");
  EXPECT_THAT(download(exec, slots), ElementsAre(1, 0, -1));
}

TYPED_TEST(ParticleMistakes, ARankThatThrowsOrDisagreesNeitherGivesNorTakes) {
  if (world().size() == 1) GTEST_SKIP() << "needs two ranks";
  bool const is_near_0 = world().rank() == 1 || world().rank() == world().size() - 1;
  for (int variant = 0; variant < 4; ++variant) {
    MigrationOptions options{.messages = {.shared_memory = variant % 2 == 0}};
    if (variant < 2) options.reach = 3;
    Migration const migration(world(), unit_ring(), options);
    bool const is_told = is_near_0 || !options.reach;
    Line<TypeParam> line({middle_of_next(1), middle_of_next(-1)}, 6);
    if (world().rank() == 0) {
      EXPECT_ERROR(migration.migrate(line.exec, {.count = 7}, positions(line.x), line.ids),
                   "has 6 entries, but the count is 7");
      EXPECT_ERROR(migration.migrate(line.exec, {.count = 2}, positions(line.x)),
                   "passed other fields");
    } else {
      EXPECT_THAT(line.migrate(migration),
                  HasSubstr(is_told ? "rank 0 had an error" : nothing_thrown));
      EXPECT_THAT(line.migrate(migration),
                  HasSubstr(is_told ? "rank 0 made another call" : nothing_thrown));
    }
    line.expect_each_once(2);
    EXPECT_EQ(line.migrate(migration), nothing_thrown);
    line.expect_each_once(2);
    EXPECT_THAT(first_of(download(line.exec, line.x), line.count),
                ElementsAre(middle_of_next(0), middle_of_next(0)));
  }
}

TEST(ParticleMistake, OfAHostAmongDevicesLosesNothing) {
  if (world().size() != 2 || !detail::runs_on_host<DefaultExec>)
    GTEST_SKIP() << "needs two ranks, and the mock device";
  for (bool const shared_memory : {true, false}) {
    Migration const migration(world(), unit_ring(),
                              {.reach = 3, .messages = {Buffers::direct, false, shared_memory}});
    auto const expect_refusal = [&](auto line) {
      EXPECT_THAT(line.migrate(migration), HasSubstr("passed other fields"));
      EXPECT_THAT(line.own_ids(), ElementsAre(100 * world().rank()));
    };
    if (world().rank() == 0) expect_refusal(Line<HostExec>({middle_of_next(1)}, 1));
    if (world().rank() == 1) expect_refusal(Line<MockDevice>({middle_of_next(1)}, 1));
    EXPECT_EQ(Line<MockDevice>({middle_of_next(1)}, 1).migrate(migration), nothing_thrown);
  }
}

TYPED_TEST(ParticleMistakes, AMigrationThatIsDroppedKeepsItsArrivals) {
  Migration const migration(world(), unit_ring(), {.reach = 4});
  Line<TypeParam> line({middle_of_next(1)}, 1);
  EXPECT_ERROR((void)migration.unfinished(line.exec), "no migration was left unfinished");
  (void)migration.start(line.exec, {.count = 1}, positions(line.x), line.ids);
  EXPECT_ERROR(line.migrate(migration), "never finished");
  auto moving = migration.unfinished(line.exec);
  EXPECT_ERROR(moving.finish(positions(line.x)), "the same fields as the start");
  EXPECT_ERROR(moving.finish({.slots = line.ids}, positions(line.x), line.ids),
               ".slots if the start did");
  EXPECT_EQ(moving.finish(positions(line.x), line.ids), 1);
  EXPECT_THAT(line.own_ids(), ElementsAre(100 * rank_after(-1)));
}

TEST(ParticleMistake, OfNeverFinishingIsPrinted) {
  if (world().size() == 1) GTEST_SKIP() << "needs two ranks";
  Line<HostExec> const line({middle_of_next(1)}, 1);
  testing::internal::CaptureStderr();
  (void)Migration(world(), unit_ring()).start(line.exec, {.count = 1}, positions(line.x));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("1 arrivals are lost"));
}

TYPED_TEST(ParticleMistakes, ARouterNamesItemsThatHaveNowhereToGo) {
  Line<TypeParam> const line({0, 0, 0}, 3);
  Router const router(world(), {.peers = std::vector<int>()});
  auto const to = upload(line.exec, std::vector{world().rank(), -1, world().rank() + 1});
  std::string const message =
      error_of([&] { router.route(line.exec, {.count = 3, .ranks = to}, line.ids); });
  EXPECT_THAT(message, HasSubstr("item 1 has the rank -1"));
  EXPECT_THAT(message, HasSubstr("item 2 is for a rank that is not among the peers"));
  line.expect_each_once(3);
  EXPECT_ERROR(router.route(line.exec, {.count = 3}, line.ids), "in .ranks");
}

TYPED_TEST(ParticleMistakes, WithGhostsReachTheNeighbours) {
  ParticleHalo const halo(world(), unit_ring(), {.cutoff = 2.75});
  bool const is_wrong = world().rank() == 0;
  Line<TypeParam> line({middle_of_next(0), is_wrong ? -0.5 : middle_of_next(0)}, 7);
  EXPECT_ERROR((void)halo.find(line.exec, 2, positions(line.x)),
               is_wrong ? "particle 1 at (-0.5) is in no box of rank 0" : "rank 0 had an error");

  auto const ghosts = halo.find(line.exec, 1, positions(line.x));
  if (is_wrong) line.grow(6);
  EXPECT_ERROR(
      ghosts.fill(line.exec, line.ids),
      is_wrong ? "has 6 entries, but 1 particles and 6 ghosts need 7" : "rank 0 had an error");
  line.grow(7);
  auto const later = halo.find(line.exec, 1, positions(line.x));
  if (world().size() > 1) {
    EXPECT_ERROR((is_wrong ? ghosts : later).fill(line.exec, line.ids), "made another call");
  }
  later.fill(line.exec, positions(line.x));
  EXPECT_THAT(download(line.exec, line.x), testing::Contains(middle_of_next(-3)));
}

TEST(ParticleMistake, InTheOptionsIsThrownOnEveryRank) {
  auto const ring = unit_ring();
  EXPECT_ERROR(Migration(world(), ring, {.reach = -1}), "a reach of -1");
  EXPECT_ERROR(Migration(world(), ring, {.reflecting = {{0, Side::low}}}), "axis 0 is periodic");
  EXPECT_ERROR(Migration(world(), ring, {.reflecting = {{1, Side::low}}}), "no axis 1");
  EXPECT_ERROR(Migration(world(), ring, {.messages = {.send_as_floats = true}}), "travel exactly");
  EXPECT_ERROR(Migration(world(), Geometry(split(Box<1>{{0}, {9}}, 9, open))), "is for 9 ranks");
  EXPECT_ERROR(ParticleHalo(world(), ring, {}), "finite and positive");
  EXPECT_ERROR(ParticleHalo(world(), ring, {.cutoff = 1e9}), "over 16 times the length");
  EXPECT_ERROR(Router(world(), {.peers = std::vector{world().rank() * 50 - 1}}), "no rank -1");
  if (world().size() == 1) return;
  EXPECT_ERROR(Migration(world(), ring, {.reach = world().rank()}), "reach 1");
  EXPECT_ERROR(ParticleHalo(world(), ring, {.cutoff = 1.0 + world().rank()}), "cutoff 2");
}

TEST(ParticleMistake, InTheFieldsNamesTheView) {
  HostExec const exec;
  int const ranks = world().size();
  Migration const migration(
      world(), Geometry(tile(Box<2>{{0, 0}, {2 * ranks, 1}}, 1, ranks, open), 0.0, 1.0));
  Kokkos::View<double* [2], Kokkos::HostSpace> const x("x", 3);
  Buffer<double, HostExec> const y("y", 3);
  Buffer<int, HostExec> const slots("slots", 2);
  EXPECT_ERROR(migration.migrate(exec, {}, positions(x)), "\"x\" may hold ghosts or spare entries");
  EXPECT_ERROR(migration.migrate(exec, {.count = -1}, positions(x)), "a count of -1");
  EXPECT_ERROR(migration.migrate(exec, {.count = 3}, positions(y)), "\"y\" gives 1 components");
  EXPECT_ERROR(migration.group_by_box(exec, {.count = 3}, y, Buffer<double, HostExec>(y)),
               "\"y\" is passed twice");
  EXPECT_ERROR(migration.migrate(exec, {.count = 3, .slots = slots}, positions(x)),
               "\"slots\" has 2 entries");
  EXPECT_ERROR(
      migration.migrate(exec, {.count = 1}, positions(x), upload(MockDevice{}, std::vector{1})),
      "cannot reach");
  EXPECT_ERROR(migration.group_by_box(exec, {.count = 2}, y), "needs the .slots");
  slots(1) = 2;
  EXPECT_ERROR(migration.group_by_box(exec, {.count = 2, .slots = slots}, y),
               "gives particle 1 a slot");
  EXPECT_ERROR(ParticleGhosts().fill(exec, y), "it is empty");
}

TEST(ParticleMistake, OfALateRankIsReportedWhenCheckingAndLosesNothing) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  Variable const check("SELVAGE_CHECK", "0.2");
  Migration const migration(world(), unit_ring(), {.reach = 4});
  Line<HostExec> line({middle_of_next(1)}, 1);
  if (world().rank() == 0) {
    EXPECT_ERROR(line.migrate(migration), "to receive from rank 1");
  }
  world().barrier();
  if (world().rank() == 1) {
    EXPECT_EQ(line.migrate(migration), nothing_thrown);
  }
  world().barrier();
  if (world().rank() == 0) {
    EXPECT_EQ(line.migrate(migration), nothing_thrown);
  }
  EXPECT_THAT(line.own_ids(), ElementsAre(100 * rank_after(1)));
}

}  // namespace
}  // namespace selvage::test
