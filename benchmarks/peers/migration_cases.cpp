#include "amrex_particles.hpp"
#include "amrex_peer.hpp"
#include "bench.hpp"
#include "hand_swaps.hpp"
#include "particle_arrays.hpp"
#include "petsc_peer.hpp"

#include <selvage/comm.hpp>

#include <memory>

namespace selvage::bench {
namespace {

constexpr int cells_a_side = 64;

/// A rank has a cube of cells, in boxes of one size, with particles in no order.
struct Swarm {
  Swarm(int count, int edge, int percent)
      : slabs{comm.rank(),
              comm.size(),
              {cells_a_side * comm.size(), cells_a_side, cells_a_side},
              1},
        layout(make_layout(edge)),
        each(count),
        push{edge, percent} {
    own.reserve(count);
    for (int i = 0; i < count; ++i) own.push_back(particle(std::int64_t{comm.rank()} * count + i));
  }

  Layout<3> make_layout(int edge) const {
    Box<3> const domain{{0, 0, 0}, {slabs.cells[0], slabs.cells[1], slabs.cells[2]}};
    Layout<3> const tiles = tile(domain, edge, 1, periodic);
    std::vector<int> owners;
    for (Box<3> const& box : tiles.boxes()) owners.push_back(box.lo[0] / cells_a_side);
    return {domain, {tiles.boxes().begin(), tiles.boxes().end()}, owners, comm.size(), periodic};
  }

  Particle particle(std::int64_t id) const {
    Particle made{{}, {}, id};
    for (int d = 0; d < 3; ++d) {
      made.x[d] = static_cast<double>(scramble(3 * id + d) % (cells_a_side << 16U)) / 65536;
      made.v[d] = static_cast<double>(id % 1000 + d);
    }
    std::int64_t const rank = id / each;
    made.x[0] += static_cast<double>(cells_a_side * rank);
    return made;
  }

  /// Of this rank's particles after two steps.
  std::uint64_t right_digest() const {
    std::uint64_t digest = 0;
    for (std::int64_t id = 0; id < std::int64_t{each} * comm.size(); ++id) {
      Particle p = particle(id);
      for (Push step = push; step.step < 2; ++step.step) {
        step(id, {p.x.data(), &p.x[1], &p.x[2]}, p.v);
        for (int d = 0; d < 3; ++d)
          p.x[d] -= std::floor(p.x[d] / slabs.length(d)) * slabs.length(d);
      }
      if (p.x[0] >= slabs.lo(0) && p.x[0] < slabs.hi(0)) digest += digest_of(p);
    }
    return digest;
  }

  std::size_t room() const { return own.size() * 5 / 4; }

  Communicator comm = Communicator::world();
  Slabs slabs;
  Layout<3> layout;
  int each;
  Push push;
  std::vector<Particle> own;
};

Migrating migrating_by_selvage(Swarm const& swarm, bool groups) {
  auto const p = std::make_shared<ParticleArrays>(swarm.own, swarm.room());
  Geometry const geometry(swarm.layout, 0.0,
                          {swarm.slabs.length(0), swarm.slabs.length(1), swarm.slabs.length(2)});
  Migration const migration(swarm.comm, geometry, {.reach = 1});
  auto const boxes = swarm.layout.boxes_of(swarm.comm.rank());
  Kokkos::View<int*, Kokkos::HostSpace> const slots("slots", swarm.room());
  Kokkos::deep_copy(slots, boxes.size() > 1 ? -1 : 0);

  auto const migrate = [=, has_slots = boxes.size() > 1] {
    ParticleArrays::Host const exec;
    ParticleSet set{.count = p->n};
    if (has_slots) set.slots = slots;
    set.count = p->n = migration.migrate(exec, set, positions(p->x), p->v, p->ids);
    if (groups) migration.group_by_box(exec, set, p->x, p->v, p->ids);
  };
  migrate();
  return {[p](Push const& push) { p->push(push); }, migrate,
          [=](ParticleVisitor const& visit) {
            for (int i = 0; i < p->n; ++i)
              if (boxes[slots(i)].contains({int(p->x(i, 0)), int(p->x(i, 1)), int(p->x(i, 2))}) &&
                  (!groups || i == 0 || slots(i - 1) <= slots(i)))
                visit(p->get(i));
          }};
}

void run_migration_case(Bench& bench, int count, int edge, int percent) {
  Swarm const swarm(count, edge, percent);
  int const boxes = swarm.layout.size() / swarm.comm.size();
  Case work{detail::concatenate("migrate ", count, " in ", boxes, boxes > 1 ? " boxes " : " box ",
                                percent, "% moving"),
            {},
            {}};
  std::uint64_t const right = swarm.right_digest();
  auto const checked = [&](std::string const& name, Migrating const& way) {
    auto const push = std::make_shared<Push>(swarm.push);
    Peer peer{name, way.migrate, [push, way] {
                way.push(*push);
                ++push->step;
              }};
    for (int step = 0; step < 2; ++step) {
      peer.before();
      peer.task();
    }
    std::uint64_t digest = 0;
    way.visit([&](Particle const& particle) { digest += digest_of(particle); });
    require_right(digest == right, work.name, name);
    return peer;
  };

  [[maybe_unused]] auto const fastest = [&](std::vector<Peer> const& ways) {
    std::vector<tool::TimedTask> timed;
    timed.reserve(ways.size());
    for (Peer const& way : ways) timed.push_back({way.task, way.before});
    return ways[bench.fastest_of(timed)];
  };

#ifdef SELVAGE_BENCH_AMREX_PARTICLES
  if (swarm.comm.size() == 1 || AmrexRuntime::has_mpi()) {
    std::vector<Peer> ways;
    for (int const tiles : boxes == 1 ? thread_counts() : std::vector{1})
      for (AmrexStorage const storage : {AmrexStorage::arrays, AmrexStorage::structs})
        ways.push_back(checked("AMReX", amrex_migrating(swarm.layout, swarm.own, storage, tiles)));
    work.peers.push_back(fastest(ways));
    work.peers.back().use_threads = AmrexRuntime::use_threads;
  }
#endif
#ifdef SELVAGE_BENCH_PETSC
  work.peers.push_back(
      fastest({checked("PETSc", petsc_migrating(swarm.slabs, edge, swarm.own, 32)),
               checked("PETSc", petsc_migrating(swarm.slabs, edge, swarm.own, 4))}));
#endif
  // Swaps are for one box a rank.
  if (boxes == 1) {
    work.peers.push_back(
        checked("hand-written", migrating_by_swaps(swarm.slabs, swarm.own, swarm.room())));
    work.peers.back().use_threads = use_threads_in_swaps;
  }
  if (work.peers.empty())
    return Bench::skip(work.name, "it needs PETSc, or an AMReX with particles and MPI");

  Peer const ours = checked("Selvage", migrating_by_selvage(swarm, false));
  work.selvage = ours.task;
  work.before = ours.before;
  if (boxes > 1) work.variant = checked("grouped", migrating_by_selvage(swarm, true));
  work.variant.name = "grouped";
  bench.run(work);
}

}  // namespace

void run_particle_cases(Bench& bench) {
  for (int const edge : {cells_a_side, 16})
    for (int const count : {10'000, 200'000, 2'000'000})
      for (int const percent : {1, 10}) run_migration_case(bench, count, edge, percent);
  run_ghost_cases(bench);
}

}  // namespace selvage::bench
