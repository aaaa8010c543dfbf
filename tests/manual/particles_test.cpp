// The code of docs/particles.md that is in no example.

#include "support/testing.hpp"

#include <selvage/comm.hpp>

namespace particles_manual {

using Exec = Kokkos::DefaultExecutionSpace;
using selvage::test::download;
using selvage::test::upload;

struct Drop {
  double x[2];
  double v[2];
  double mass;
};

selvage::Layout<2> tank_of(int ranks) {
  return selvage::tile(selvage::Box<2>{{0, 0}, {16, 16}}, 4, ranks, selvage::open);
}

TEST(ParticlesManual, StructsInAVectorBounceAndLeave) {
  Exec const exec;
  auto const comm = selvage::Communicator::world();
  selvage::Geometry const geometry(tank_of(comm.size()), 0.0, 1.0);
  std::vector<Drop> given{{{0.5, -0.25}, {0, -1}, 2}, {{0.5, 1.25}, {0, 1}, 3}};
  if (comm.rank() > 0) given.clear();

  selvage::DeviceVector<Drop> drops(exec, "drops");
  drops.assign(exec, given);
  selvage::Migration const migration(comm, geometry,
                                     {.reflecting = {{1, selvage::Side::low}}, .absorbing = true});
  migration.migrate(exec, {.count = drops.size()}, selvage::positions(drops, &Drop::x),
                    selvage::velocities(drops, &Drop::v));

  drops.copy_to(exec, given);
  given = comm.all_gather(given);
  ASSERT_EQ(given.size(), 1U);
  EXPECT_EQ(given[0].x[1], 0.25);
  EXPECT_EQ(given[0].v[1], 1);
}

double mass_that_escapes(Exec const& exec, selvage::Migration<1> const& migration, int& n,
                         Kokkos::View<double*> const& x, Kokkos::View<double*> const& mass) {
  double escaped = 0;
  auto moving = migration.start(exec, {.count = n}, selvage::positions(x), mass);
  auto const lost = moving.lost();
  Kokkos::parallel_reduce(
      "escaped", Kokkos::RangePolicy<Exec>(exec, 0, lost.size()),
      KOKKOS_LAMBDA(int k, double& sum) { sum += mass(lost(k)); }, escaped);
  n = moving.finish(selvage::positions(x), mass);
  return escaped;
}

TEST(ParticlesManual, TheLostAreWeighedAndASecondTryFindsRoom) {
  Exec const exec;
  auto const comm = selvage::Communicator::world();
  selvage::Migration const migration(
      comm, selvage::Geometry(
                selvage::split(selvage::Box<1>{{0}, {comm.size()}}, comm.size(), selvage::open),
                0.0, double(comm.size())));
  Kokkos::View<double*> x = upload(exec, std::vector{-1.0, comm.rank() + 0.5});
  Kokkos::View<double*> mass = upload(exec, std::vector{3.0, 4.0});
  int n = 2;
  EXPECT_EQ(mass_that_escapes(exec, migration, n, x, mass), 3);

  Kokkos::deep_copy(exec, x, 0.5);
  try {
    n = migration.migrate(exec, {.count = n}, selvage::positions(x), mass);
  } catch (selvage::NoRoomError const& error) {
    Kokkos::resize(x, error.needed);
    Kokkos::resize(mass, error.needed);
    n = migration.migrate(exec, {.count = n}, selvage::positions(x), mass);
  }
  EXPECT_EQ(n, comm.rank() == 0 ? comm.size() : 0);
}

TEST(ParticlesManual, FieldsAndParticlesAreBalancedTogether) {
  Exec const exec;
  auto const comm = selvage::Communicator::world();
  auto const layout = tank_of(comm.size());
  selvage::Migration const migration(comm, selvage::Geometry(layout, 0.0, 1.0));
  selvage::Field<double, 2> const density(exec, "density", layout, comm.rank());
  Kokkos::deep_copy(exec, density.view(), 1.0);

  // 100 in each of the first rank's boxes.
  std::vector<Drop> given;
  for (selvage::Box<2> const& box : layout.boxes_of(0))
    given.insert(given.end(), comm.rank() == 0 ? 100 : 0,
                 {{box.lo[0] / 16.0, box.lo[1] / 16.0}, {}, 1});
  selvage::DeviceVector<Drop> drops(exec, "drops");
  selvage::DeviceVector<int> slots(exec, "slots", given.size());
  drops.assign(exec, given);
  migration.migrate(exec, {.count = drops.size(), .slots = slots},
                    selvage::positions(drops, &Drop::x));

  std::vector<double> costs = migration.count_by_box(exec, {.count = drops.size(), .slots = slots});
  for (int id = 0; id < layout.size(); ++id) costs[id] += 0.1 * double(layout.box(id).size());
  auto const balanced = selvage::rebalance(layout, costs);

  selvage::Field<double, 2> const new_density(exec, "density", balanced, comm.rank());
  selvage::Redistribution(comm, balanced, layout).copy(exec, new_density, density);
  selvage::Migration const anywhere(comm, selvage::Geometry(balanced, 0.0, 1.0));
  anywhere.migrate(exec, {.count = drops.size(), .slots = slots},
                   selvage::positions(drops, &Drop::x));

  auto const starts = anywhere.group_by_box(exec, {.count = drops.size(), .slots = slots}, drops);

  EXPECT_LE(comm.max(drops.size()) - comm.min(drops.size()), 100U);
  EXPECT_EQ(comm.sum(drops.size()), comm.sum(given.size()));
  auto const ids = balanced.ids_of(comm.rank());
  for (int slot = 0; slot < std::ssize(ids); ++slot)
    EXPECT_EQ(starts[slot + 1] - starts[slot], layout.owner(ids[slot]) == 0 ? 100 : 0);
  EXPECT_EQ(selvage::Halo(comm, balanced, {}).exact_norm(exec, new_density), 16);
}

TEST(ParticlesManual, ItemsGoToTheNamedRanks) {
  Exec const exec;
  auto const comm = selvage::Communicator::world();
  int const left = (comm.rank() + comm.size() - 1) % comm.size();
  int const right = (comm.rank() + 1) % comm.size();
  auto const destination = upload(exec, std::vector{right});
  auto const cell = upload(exec, std::vector{comm.rank()});
  auto const weight = upload(exec, std::vector{0.5F});
  int n = 1;

  selvage::Router const router(comm, {.peers = std::vector{left, right}});
  n = router.route(exec, {.count = n, .ranks = destination}, cell, weight);

  EXPECT_EQ(n, 1);
  EXPECT_EQ(download(exec, cell)[0], left);
}

}  // namespace particles_manual
