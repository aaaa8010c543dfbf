// A particle-in-cell step on a staggered, periodic grid of many boxes: deposit, sum, and a field
// update that overlaps with an exchange. The deposit conserves charge, so Gauss's law must go on
// holding to rounding error, which it does only if every contribution reaches its owner once.
//
// Particles circle on given orbits, and so stay within reach of the box that they start in.

#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cstdio>
#include <vector>

namespace pic {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = selvage::Field<double, 2>;
using Region = selvage::RegionTag<2>;
using selvage::cell_centred;
using selvage::node_centred;

constexpr int ghosts = 3;
constexpr double dt = 0.4;

/// One box's part of every field.
struct Patch {
  selvage::BoxView<double, 2> charge, jx, jy, ex, ey, bz;
  selvage::Box<2> cells;

  KOKKOS_FUNCTION selvage::Box<2> box() const { return cells; }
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
KOKKOS_FUNCTION void deposit(int i, int j, Patch const& patch, double time) {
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
      Kokkos::atomic_add(&patch.jx(i + along, j + across), flow_x);
      Kokkos::atomic_add(&patch.jy(i + across, j + along), flow_y);
      Kokkos::atomic_add(&patch.charge(i + along, j + across),
                         share(x[1], i + along) * share(y[1], j + across) -
                             share(x[2], i + along) * share(y[2], j + across));
    }
  }
}

/// Returns the largest charge, and the largest error in Gauss's law.
std::pair<double, double> simulate(selvage::Communicator const& comm, int steps) {
  Exec const exec;
  auto const layout =
      selvage::tile(selvage::Box<2>{{0, 0}, {64, 48}}, 16, comm.size(), selvage::periodic);
  selvage::Halo const halo(comm, layout, {.ghosts = ghosts});
  auto const near = halo.only({.width = 1, .faces_only = true});

  selvage::PerAxis<selvage::Centring, 2> const x_edges{cell_centred, node_centred};
  selvage::PerAxis<selvage::Centring, 2> const y_edges{node_centred, cell_centred};
  auto const field = [&](char const* name, selvage::PerAxis<selvage::Centring, 2> centring) {
    return Field(exec, name, layout, comm.rank(), {.ghosts = ghosts, .centring = centring});
  };
  Field const charge = field("charge", node_centred);
  Field const jx = field("jx", x_edges);
  Field const jy = field("jy", y_edges);
  Field const ex = field("ex", x_edges);
  Field const ey = field("ey", y_edges);
  Field const bz = field("bz", cell_centred);

  std::vector<Patch> list(bz.size());
  for (int s = 0; s < bz.size(); ++s)
    list[s] = {charge[s], jx[s], jy[s], ex[s], ey[s], bz[s], bz.box(s)};
  selvage::TagList const boxes(exec, list);
  selvage::DeviceVector<Patch> table(exec, "patches");
  table.assign(exec, list);
  auto const patches = table.device(exec, selvage::read_only);

  auto const advance_b = KOKKOS_LAMBDA(int i, int j, Patch const& p) {
    p.bz(i, j) -= dt * (p.ey(i + 1, j) - p.ey(i, j) - p.ex(i, j + 1) + p.ex(i, j));
  };
  auto const advance_ex = KOKKOS_LAMBDA(int i, int j, Region const& region) {
    Patch const& p = patches(region.slot);
    p.ex(i, j) += dt * (p.bz(i, j) - p.bz(i, j - 1) - p.jx(i, j));
  };
  auto const advance_ey = KOKKOS_LAMBDA(int i, int j, Region const& region) {
    Patch const& p = patches(region.slot);
    p.ey(i, j) += dt * (p.bz(i - 1, j) - p.bz(i, j) - p.jy(i, j));
  };

  for (int step = 0; step < steps; ++step) {
    for (Field const* source : {&charge, &jx, &jy}) Kokkos::deep_copy(exec, source->view(), 0.0);
    selvage::parallel_for(
        "deposit", exec, boxes,
        KOKKOS_LAMBDA(int i, int j, Patch const& p) { deposit(i, j, p, step * dt); });
    halo.sum(exec, charge, jx, jy);
    halo.agree(exec, selvage::Agreement::sum, charge, jx, jy);

    selvage::parallel_for("b", exec, boxes, advance_b);
    auto pending = near.start_fill(exec, bz);
    selvage::parallel_for("ex inside", exec, near.interior(exec, x_edges), advance_ex);
    selvage::parallel_for("ey inside", exec, near.interior(exec, y_edges), advance_ey);
    pending.finish();
    selvage::parallel_for("ex rim", exec, near.rim(exec, x_edges), advance_ex);
    selvage::parallel_for("ey rim", exec, near.rim(exec, y_edges), advance_ey);
  }

  near.fill(exec, ex, ey);
  double largest = 0;
  double error = 0;
  selvage::parallel_reduce(
      "charge", exec, boxes,
      KOKKOS_LAMBDA(int i, int j, Patch const& p, double& most) {
        most = Kokkos::max(most, Kokkos::abs(p.charge(i, j)));
      },
      Kokkos::Max<double>(largest));
  selvage::parallel_reduce(
      "gauss", exec, boxes,
      KOKKOS_LAMBDA(int i, int j, Patch const& p, double& most) {
        double const divergence = p.ex(i, j) - p.ex(i - 1, j) + p.ey(i, j) - p.ey(i, j - 1);
        most = Kokkos::max(most, Kokkos::abs(divergence - p.charge(i, j)));
      },
      Kokkos::Max<double>(error));
  return {comm.max(largest), comm.max(error)};
}

}  // namespace pic

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  auto const comm = selvage::Communicator::world();
  auto const [charge, error] = pic::simulate(comm, 40);
  if (comm.rank() == 0)
    std::printf("largest charge %.3f, largest error in Gauss's law %.1e\n", charge, error);
  Kokkos::finalize();
  MPI_Finalize();
  return charge > 0.1 && error < 1e-12 ? 0 : 1;
}
