// Selvage's objects are destroyed after Kokkos and MPI have ended, which must do no harm. Kokkos
// and MPI abort if they are called then.

#include "common/runtime.hpp"
#include "support/mock_device.hpp"

#include <selvage/comm.hpp>

#include <chrono>
#include <cstdio>
#include <optional>
#include <thread>

namespace {

using namespace selvage;

std::int64_t live_allocations = 0;
DualVector<double> empty_and_static;
DeviceVector<int> live_and_static;

template <class Exec>
struct Objects {
  using Memory = typename Exec::memory_space;

  Objects(Exec const& exec, Layout<1> const& layout, Communicator const& comm)
      : arena(Memory()),
        vector(exec, "vector", 100),
        field(exec, "field", layout, comm.rank(), {.ghosts = 1}),
        tags(exec, {{nullptr, 1}}),
        event(exec),
        graph(exec, "graph", [](Exec const&, int const*) {}),
        halo(comm, layout, {.ghosts = 1}),
        levels({layout,
                Layout<1>(layout.domain().refine(2), {{{4}, {8}}}, {0}, comm.size(), periodic)}),
        on_levels(exec, "on levels", levels, comm.rank(), {.ghosts = 1}),
        level_halo(comm, levels, {.ghosts = 1}),
        store(level_halo.level(1).gather(exec, on_levels)),
        never_freed(arena.allocate(exec, "never freed", 100)) {
    vector.dual_view(exec);
    graph.replay(exec, 1);
    pending = halo.start_fill(exec, field);
  }

  Arena arena;
  StreamPool<Exec> pool;
  DualVector<int, Memory> vector;
  Field<double, 1, Memory> field;
  TagList<VectorTag<int>, Memory> tags;
  Event event;
  Graph<int, Exec> graph;
  Halo<1> halo;
  Levels<1> levels;
  Field<double, 1, Memory> on_levels;
  LevelHalo<1> level_halo;
  CoarseStore store;
  PendingExchange pending;
  void* never_freed;
};

struct ParticleObjects {
  using Exec = Kokkos::DefaultExecutionSpace;

  ParticleObjects(Geometry<1, int> const& where, Communicator const& comm)
      : geometry(where), migration(comm, geometry, {.reach = 1}) {
    Kokkos::View<int*> const cells("cells", 0);
    ghosts = ParticleHalo(comm, geometry, {.cutoff = 1}).find(Exec(), 0, positions(cells));
    moving = migration.start(Exec(), {.count = 0}, positions(cells));
  }

  Geometry<1, int> geometry;
  Migration<1, int> migration;
  ParticleGhosts ghosts;
  PendingMigration<Exec> moving;
};

/// Rank 0 sends what rank 1, which has gone on to end, never takes.
void leave_a_message_behind(Communicator const& comm) {
  Box<1> const line{{0}, {100'000}};
  auto const on = [&](int rank) { return Layout<1>(line, {line}, {rank}, comm.size(), open); };
  Redistribution const one_way(comm, on(comm.size() - 1), on(0), {.shared_memory = false});
  if (comm.rank() != 0) return;
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  Kokkos::View<int*> const from("from", line.extent(0));
  Kokkos::View<int*> const to("to", comm.size() == 1 ? line.extent(0) : 0);
  one_way.copy(Kokkos::DefaultExecutionSpace(), to, from);
}

void count_allocations_by(char const* label, int change) {
  if (std::string_view(label) == "selvage::Arena::block") live_allocations += change;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main() {
  std::optional<Objects<Kokkos::DefaultExecutionSpace>> real;
  std::optional<Objects<test::MockDevice>> mock;
  std::optional<ParticleObjects> particles;
  std::int64_t held = 0;
  {
    Runtime const runtime;
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, char const* label, void const*,
                                         std::uint64_t) { count_allocations_by(label, 1); });
    tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, char const* label,
                                           void const*,
                                           std::uint64_t) { count_allocations_by(label, -1); });
    auto const comm = Communicator::world();
    auto const layout = split(Box<1>{{0}, {8}}, comm.size(), periodic);
    real.emplace(Kokkos::DefaultExecutionSpace(), layout, comm);
    mock.emplace(test::MockDevice(), layout, comm);
    particles.emplace(Geometry(layout), comm);
    live_and_static.resize(Kokkos::DefaultExecutionSpace(), 10);
    leave_a_message_behind(comm);
    held = live_allocations;
  }
  std::printf("arena blocks: %d before Kokkos::finalize, %d after\n", static_cast<int>(held),
              static_cast<int>(live_allocations));
  return held > 0 && live_allocations == 0 && empty_and_static.empty() ? 0 : 1;
}
