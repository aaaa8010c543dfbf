// A particle-in-cell step on a staggered, periodic grid of many boxes: deposit, sum, and a field
// update that overlaps with an exchange. The deposit conserves charge, so Gauss's law must go on
// holding to rounding error, which it does only if every contribution reaches its owner once.
//
// Particles circle on given orbits, and so stay within reach of the box that they start in.

#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cstdio>

namespace pic {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = selvage::Field<double, 2>;
using Region = selvage::Region<2>;
using selvage::cell_centred;
using selvage::node_centred;

constexpr int ghosts = 3;
constexpr double dt = 0.4;

/// What particles deposit on one box.
struct Sources {
  selvage::BoxView<double, 2> charge, jx, jy;
};

/// Where the particle of cell (i, j) is along an axis. An ion of opposite charge rests at its
/// start.
KOKKOS_FUNCTION double position(int axis, int i, int j, double time) {
  double const phase = 0.7 * i + 1.3 * j + 1.5 * axis;
  return (axis == 0 ? i : j) + 0.5 + 0.9 * (Kokkos::sin(phase + 0.5 * time) - Kokkos::sin(phase));
}

/// A node's share of a particle.
KOKKOS_FUNCTION double share(double x, int node) {
  return Kokkos::max(0.0, 1 - Kokkos::abs(x - node));
}

/// The current that moves exactly the charge that each node gains or loses (Esirkepov, 2001).
KOKKOS_FUNCTION void deposit(int i, int j, Sources const& on, double time) {
  double const x[] = {position(0, i, j, time), position(0, i, j, time + dt), position(0, i, j, 0)};
  double const y[] = {position(1, i, j, time), position(1, i, j, time + dt), position(1, i, j, 0)};
  for (int across = -2; across <= 3; ++across) {
    double flow_x = 0;
    double flow_y = 0;
    for (int along = -2; along <= 3; ++along) {
      flow_x -= (share(x[1], i + along) - share(x[0], i + along)) *
                (share(y[0], j + across) + share(y[1], j + across)) / (2 * dt);
      flow_y -= (share(y[1], j + along) - share(y[0], j + along)) *
                (share(x[0], i + across) + share(x[1], i + across)) / (2 * dt);
      Kokkos::atomic_add(&on.jx(i + along, j + across), flow_x);
      Kokkos::atomic_add(&on.jy(i + across, j + along), flow_y);
      Kokkos::atomic_add(&on.charge(i + along, j + across),
                         share(x[1], i + along) * share(y[1], j + across) -
                             share(x[2], i + along) * share(y[2], j + across));
    }
  }
}

/// Returns the norms of the charge, and of the error in Gauss's law.
std::pair<double, double> simulate(selvage::Communicator const& comm, int steps) {
  Exec const exec;
  auto const layout =
      selvage::tile(selvage::Box<2>{{0, 0}, {64, 48}}, 16, comm.size(), selvage::periodic);
  selvage::Halo const halo(comm, layout, {.ghosts = ghosts});
  auto const near = halo.only({.width = 1, .faces_only = true});

  auto const field = [&](char const* name, selvage::PerAxis<selvage::Centring, 2> centring) {
    return Field(exec, name, layout, comm.rank(), {.ghosts = ghosts, .centring = centring});
  };
  Field const charge = field("charge", node_centred);
  Field const jx = field("jx", {cell_centred, node_centred});
  Field const jy = field("jy", {node_centred, cell_centred});
  Field const ex = field("ex", jx.options().centring);
  Field const ey = field("ey", jy.options().centring);
  Field const bz = field("bz", cell_centred);

  // NOLINTNEXTLINE(readability-isolate-declaration): each is the field of that name
  auto const q = charge.boxes(), j_x = jx.boxes(), j_y = jy.boxes(), e_x = ex.boxes(),
             e_y = ey.boxes(), b = bz.boxes();
  auto const advance_b = KOKKOS_LAMBDA(int i, int j, Region const& tag) {
    int const s = tag.slot;
    b[s](i, j) -= dt * (e_y[s](i + 1, j) - e_y[s](i, j) - e_x[s](i, j + 1) + e_x[s](i, j));
  };
  auto const advance_ex = KOKKOS_LAMBDA(int i, int j, Region const& tag) {
    e_x[tag.slot](i, j) += dt * (b[tag.slot](i, j) - b[tag.slot](i, j - 1) - j_x[tag.slot](i, j));
  };
  auto const advance_ey = KOKKOS_LAMBDA(int i, int j, Region const& tag) {
    e_y[tag.slot](i, j) += dt * (b[tag.slot](i - 1, j) - b[tag.slot](i, j) - j_y[tag.slot](i, j));
  };

  for (int step = 0; step < steps; ++step) {
    for (Field const* source : {&charge, &jx, &jy}) Kokkos::deep_copy(exec, source->view(), 0.0);
    selvage::parallel_for(
        "deposit", exec, halo.own(exec), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
          deposit(i, j, {q[tag.slot], j_x[tag.slot], j_y[tag.slot]}, step * dt);
        });
    halo.sum(exec, charge, jx, jy);
    halo.agree(exec, selvage::Agreement::sum, charge, jx, jy);

    selvage::parallel_for("b", exec, halo.own(exec, bz), advance_b);
    auto pending = near.start_fill(exec, bz);
    selvage::parallel_for("ex inside", exec, near.interior(exec, ex), advance_ex);
    selvage::parallel_for("ey inside", exec, near.interior(exec, ey), advance_ey);
    pending.finish();
    selvage::parallel_for("ex rim", exec, near.rim(exec, ex), advance_ex);
    selvage::parallel_for("ey rim", exec, near.rim(exec, ey), advance_ey);
  }

  near.fill(exec, ex, ey);
  double const norm = halo.exact_norm(exec, charge);
  selvage::parallel_for(
      "gauss", exec, halo.own(exec, charge), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
        int const s = tag.slot;
        q[s](i, j) -= e_x[s](i, j) - e_x[s](i - 1, j) + e_y[s](i, j) - e_y[s](i, j - 1);
      });
  return {norm, halo.exact_norm(exec, charge)};
}

}  // namespace pic

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  auto const comm = selvage::Communicator::world();
  auto const [charge, error] = pic::simulate(comm, 40);
  if (comm.rank() == 0)
    std::printf("norm of the charge %.3f, and of the error in Gauss's law %.1e\n", charge, error);
  Kokkos::finalize();
  MPI_Finalize();
  return charge > 1 && error < 1e-11 ? 0 : 1;
}
