// A particle-in-cell code on a staggered, periodic grid of many boxes. Electrons migrate between
// boxes and ranks while their currents are summed, and the field update overlaps with an exchange.
//
// The deposit conserves charge, so Gauss's law must go on holding to rounding error. It does only
// if every contribution reaches its owner once, and no electron is lost or doubled.

#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cstdio>
#include <vector>

namespace pic {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = selvage::Field<double, 2>;
using Region = selvage::Region<2>;
using selvage::cell_centred;
using selvage::node_centred;

constexpr int ghosts = 2;
constexpr double dt = 0.4;  // in which light crosses 0.4 cells

/// Of an electron in each cell, and with the other sign of the ion that rests where that began.
constexpr double electron_charge = -0.05;

/// What one box holds of the fields that electrons feel and make.
struct Patch {
  selvage::BoxView<double, 2> ex, ey, bz, jx, jy;
};

struct Electrons {
  int n = 0;
  Kokkos::View<double* [2]> x{"x", 0};
  Kokkos::View<double* [2]> u{"momentum", 0};
  Kokkos::View<int*> slot{"slot", 0};

  void reserve(int count) {
    if (count <= x.extent_int(0)) return;
    Kokkos::resize(x, count + count / 8);
    Kokkos::resize(u, x.extent(0));
    Kokkos::resize(slot, x.extent(0));
  }
};

/// One at the centre of each cell. They drift together, so that all cross several boxes.
Electrons electrons_in(Exec const& exec, std::vector<selvage::Box<2>> const& boxes) {
  Electrons electrons;
  for (int s = 0; s < std::ssize(boxes); ++s) {
    selvage::Box<2> const box = boxes[s];
    int const first = electrons.n;
    electrons.n += static_cast<int>(box.size());
    electrons.reserve(electrons.n);
    Kokkos::parallel_for(
        "start", Kokkos::RangePolicy<Exec>(exec, first, electrons.n), KOKKOS_LAMBDA(int p) {
          int const i = box.lo[0] + (p - first) % box.extent(0);
          int const j = box.lo[1] + (p - first) / box.extent(0);
          for (int d = 0; d < 2; ++d) {
            electrons.x(p, d) = (d == 0 ? i : j) + 0.5;
            electrons.u(p, d) = 10 * (1 + Kokkos::sin(0.7 * i + 1.3 * j + 1.5 * d));
          }
          electrons.slot(p) = s;
        });
  }
  return electrons;
}

/// A node's share of a particle.
KOKKOS_FUNCTION double share(double x, int node) {
  return Kokkos::max(0.0, 1 - Kokkos::abs(x - node));
}

/// Moves an electron that is in cell (i, j), and deposits the current that moves exactly the charge
/// that each node gains or loses (Esirkepov, 2001).
KOKKOS_FUNCTION void push(Electrons const& e, int p, int i, int j, Patch const& on) {
  auto const time_a_step = [&] { return dt / Kokkos::hypot(1.0, e.u(p, 0), e.u(p, 1)); };
  double const turn = on.bz(i, j) * time_a_step();
  double const kick[] = {dt * on.ex(i, j) + turn * e.u(p, 1), dt * on.ey(i, j) - turn * e.u(p, 0)};
  for (int d = 0; d < 2; ++d) e.u(p, d) -= kick[d];
  double const x[] = {e.x(p, 0), e.x(p, 0) + time_a_step() * e.u(p, 0)};
  double const y[] = {e.x(p, 1), e.x(p, 1) + time_a_step() * e.u(p, 1)};
  e.x(p, 0) = x[1];
  e.x(p, 1) = y[1];

  for (int across = -1; across <= 2; ++across) {
    double flow_x = 0;
    double flow_y = 0;
    for (int along = -1; along <= 2; ++along) {
      flow_x -= (share(x[1], i + along) - share(x[0], i + along)) *
                (share(y[0], j + across) + share(y[1], j + across)) / (2 * dt);
      flow_y -= (share(y[1], j + along) - share(y[0], j + along)) *
                (share(x[0], i + across) + share(x[1], i + across)) / (2 * dt);
      Kokkos::atomic_add(&on.jx(i + along, j + across), electron_charge * flow_x);
      Kokkos::atomic_add(&on.jy(i + across, j + along), electron_charge * flow_y);
    }
  }
}

/// Sets the electrons' charge at the nodes of the boxes that they are in.
void deposit_charge(Exec const& exec, selvage::Geometry<2> const& geometry, Electrons const& e,
                    Field const& charge) {
  auto const q = charge.boxes();
  Kokkos::parallel_for(
      "charge", Kokkos::RangePolicy<Exec>(exec, 0, e.n), KOKKOS_LAMBDA(int p) {
        for (int corner = 0; corner < 4; ++corner) {
          int const i = geometry.cell(0, e.x(p, 0)) + corner % 2;
          int const j = geometry.cell(1, e.x(p, 1)) + corner / 2;
          Kokkos::atomic_add(&q[e.slot(p)](i, j),
                             electron_charge * share(e.x(p, 0), i) * share(e.x(p, 1), j));
        }
      });
}

/// Returns the norms of the charge, and of the error in Gauss's law.
std::pair<double, double> simulate(selvage::Communicator const& comm, int steps) {
  Exec const exec;
  auto const layout =
      selvage::tile(selvage::Box<2>{{0, 0}, {64, 48}}, 16, comm.size(), selvage::periodic);
  selvage::Halo const halo(comm, layout, {.ghosts = ghosts});
  auto const near = halo.only({.width = 1, .faces_only = true});
  selvage::Geometry const geometry(layout, 0.0, {64.0, 48.0});
  selvage::Migration const migration(comm, geometry, {.reach = 1});
  Electrons e = electrons_in(exec, layout.boxes_of(comm.rank()));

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
    for (Field const* current : {&jx, &jy}) Kokkos::deep_copy(exec, current->view(), 0.0);
    Kokkos::parallel_for(
        "push", Kokkos::RangePolicy<Exec>(exec, 0, e.n), KOKKOS_LAMBDA(int p) {
          int const s = e.slot(p);
          push(e, p, geometry.cell(0, e.x(p, 0)), geometry.cell(1, e.x(p, 1)),
               {e_x[s], e_y[s], b[s], j_x[s], j_y[s]});
        });

    auto moving =
        migration.start(exec, {.count = e.n, .slots = e.slot}, selvage::positions(e.x), e.u);
    halo.sum(exec, jx, jy);
    halo.agree(exec, selvage::Agreement::sum, jx, jy);
    e.reserve(moving.size());
    e.n = moving.finish({.slots = e.slot}, selvage::positions(e.x), e.u);

    selvage::parallel_for("b", exec, halo.own(exec, bz), advance_b);
    auto pending = near.start_fill(exec, bz);
    selvage::parallel_for("ex inside", exec, near.interior(exec, ex), advance_ex);
    selvage::parallel_for("ey inside", exec, near.interior(exec, ey), advance_ey);
    pending.finish();
    selvage::parallel_for("ex rim", exec, near.rim(exec, ex), advance_ex);
    selvage::parallel_for("ey rim", exec, near.rim(exec, ey), advance_ey);
  }

  deposit_charge(exec, geometry, e, charge);
  halo.agree(exec, selvage::Agreement::sum, charge);
  selvage::parallel_for(
      "ions", exec, halo.own(exec, charge),
      KOKKOS_LAMBDA(int i, int j, Region const& tag) { q[tag.slot](i, j) -= electron_charge; });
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
  auto const [charge, error] = pic::simulate(comm, 100);
  if (comm.rank() == 0)
    std::printf("norm of the charge %.3f, and of the error in Gauss's law %.1e\n", charge, error);
  Kokkos::finalize();
  MPI_Finalize();
  return charge > 1 && error < 1e-11 ? 0 : 1;
}
