#include "comm/particles/tracer_arrays.hpp"

#include <map>
#include <numeric>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(GhostParticles);

/// `cutoff` is in eighths of a cell.
template <class Exec, class Real, int Dim>
void expect_reference_ghosts(Random& random, Levels<Dim> const& levels, int particles, int cutoff) {
  using Arrays = TracerArrays<Exec, Real>;
  Exec const exec = new_stream<Exec>();
  ParticleReference reference(Terrain(levels), std::is_integral_v<Real>);
  reference.scatter(random, particles);
  Tracers all = reference.own();
  int const count = static_cast<int>(all.size());
  Tracers const expected = reference.ghosts_of(world().rank(), cutoff);
  int const total = count + static_cast<int>(expected.size());

  ParticleHalo const halo(
      world(), geometry_in_quarters<Real>(levels),
      {cutoff / (std::is_integral_v<Real> ? 8.0 : 32.0),
       {random.one_in(2) ? direct_if_possible() : Buffers::staged, false, random.one_in(2)}});
  Arrays const a(exec, all, Dim, total + 1, typename Arrays::Arrangement(random.between(0, 2)));
  auto const ghosts = halo.find(exec, count, positions(a.x));
  EXPECT_EQ(ghosts.size(), std::ssize(expected));
  if (world().any(ghosts.size() != std::ssize(expected))) return;

  auto first = ghosts.start_fill(exec, a.tags, positions(a.x));
  auto second = ghosts.start_fill(exec, a.v, a.ids, a.slots);
  (world().rank() % 2 == 0 ? first : second).finish();
  (world().rank() % 2 == 0 ? second : first).finish();
  all.insert(all.end(), expected.begin(), expected.end());
  EXPECT_EQ(a.read(total), all);

  // Each particle gets what all its ghosts hold, which makes a sum the adjoint of a fill.
  std::vector<std::int64_t> terms(total);
  std::vector<std::array<std::int64_t, 2>> by_id;
  Random own_random(world().rank());
  for (int i = 0; i < total; ++i) {
    terms[i] = own_random.between(-1000, 1000);
    if (i >= count) by_id.push_back({all[i].id, terms[i]});
  }
  std::map<std::int64_t, std::int64_t> sums;
  for (auto const [id, term] : world().all_gather(by_id)) sums[id] += term;
  auto const summed = upload(exec, terms);
  ghosts.sum(exec, summed, a.v);
  for (int i = 0; i < count; ++i) terms[i] += sums[all[i].id];
  EXPECT_EQ(download(exec, summed), terms);

  std::map<std::int64_t, int> copies;
  for (auto const [id, term] : world().all_gather(by_id)) ++copies[id];
  for (int i = 0; i < count; ++i)
    for (int& component : all[i].v) component *= 1 + copies[all[i].id];
  EXPECT_EQ(a.read(total), all);
}

TYPED_TEST(GhostParticles, EqualABruteForceSetAndAreSummedBack) {
  for_position_types(8, [](auto dimension, auto zero, Random& random) {
    expect_reference_ghosts<TypeParam, decltype(zero)>(random, random_terrain<dimension()>(random),
                                                       random.between(0, 240 / dimension()),
                                                       random.between(1, 20));
  });
}

TYPED_TEST(GhostParticles, DoSoForCutoffsBeyondTheDomain) {
  Random random(2);
  Levels<3> const levels(
      {tile(Box<3>{{-1, 0, 0}, {2, 2, 2}}, {1, 2, 1}, world().size(), periodic)});
  expect_reference_ghosts<TypeParam, double>(random, levels, 10, 37);
}

TYPED_TEST(GhostParticles, DoSoWithEnoughParticlesForEveryThread) {
  Random random(4);
  Levels<3> const levels({split(Box<3>{{0, 0, 0}, {2, 2, 2}}, world().size(), periodic)});
  expect_reference_ghosts<TypeParam, double>(random, levels, 3000 * world().size(), 3);
}

// A host and a device share out the terms differently, and must add them in one order.
TYPED_TEST(GhostParticles, AreSummedInTheSameOrderEverywhere) {
  constexpr int count = 4000;
  ParticleHalo const halo(world(), unit_ring(), {.cutoff = 2.25});
  auto const sums_on = [&](auto const& exec) {
    std::vector<double> x(count);
    for (int i = 0; i < count; ++i) x[i] = world().rank() + (i * 37 % count) / double(count);
    auto const ghosts = halo.find(exec, count, positions(upload(exec, x)));
    std::vector<double> terms(count + ghosts.size());
    for (int i = 0; i < std::ssize(terms); ++i) terms[i] = 1.0 / (i % 97 + 1);
    auto const sums = upload(exec, terms);
    ghosts.sum(exec, sums);
    return download(exec, sums);
  };
  EXPECT_EQ(sums_on(TypeParam{}), sums_on(HostExec{}));
}

TYPED_TEST(GhostParticles, FollowTheirParticlesAndOutliveALaterSearch) {
  TypeParam const exec;
  ParticleHalo const halo(world(), unit_ring(), {.cutoff = 0.25});
  double const left = world().rank();
  auto const low = halo.find(exec, 1, positions(upload(exec, std::vector{left + 0.125})));
  auto const none = halo.find(exec, 1, positions(upload(exec, std::vector{left + 0.5})));
  auto const x = upload(exec, std::vector{left - 0.5, 0.0});
  none.fill(exec, positions(x));
  EXPECT_EQ(download(exec, x)[1], 0);
  low.fill(exec, positions(x));
  EXPECT_EQ(download(exec, x)[1], left + 0.5);
}

}  // namespace
}  // namespace selvage::test
