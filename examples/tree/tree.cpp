// A loop of magnetic field is carried through a tree that refines round it. One View holds all
// blocks of all levels: the field on faces, and the electric field on edges, whose curl moves it.
//
// It checks that no cell ever has a divergence beyond rounding, and that the loop and the finest
// leaves go where the wind does. It prints the same bits on any number of ranks.
#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

namespace tree {

using Exec = Kokkos::DefaultExecutionSpace;
using Centrings = selvage::PerAxis<selvage::Centring, 3>;
using Levels = selvage::Levels<3>;
using Point = selvage::Point<3>;
using Tag = selvage::LevelTag<3>;

constexpr int root = 16;  // cells along each side of a unit cube
constexpr int block = 8;
constexpr int ghosts = 2;
constexpr int finest = 2;
constexpr int most_blocks = 256;

// The components from 0 are the faces across each axis, and these the edges along each.
constexpr int edges = 3;

KOKKOS_FUNCTION double wind(int axis) { return 1.0 / (1 << axis); }
KOKKOS_FUNCTION double spacing(int level) { return 1.0 / (root << level); }

KOKKOS_FUNCTION Point unit(int axis) {
  Point step{};
  step[axis % 3] = 1;
  return step;
}

Centrings centring_of(int component) {
  Centrings centring;
  for (int d = 0; d < 3; ++d)
    centring[d] =
        (d == component % 3) == (component < edges) ? selvage::node_centred : selvage::cell_centred;
  return centring;
}

/// The View, and where each of this rank's leaves is in it.
struct Blocks {
  Kokkos::View<double*****, Kokkos::LayoutRight> u;
  Kokkos::View<int*> places{};

  KOKKOS_FUNCTION double& operator()(Tag const& tag, int c, Point const& point) const {
    Point const at = point - tag.own.lo;
    return u(places(tag.slot), c, at[2] + ghosts, at[1] + ghosts, at[0] + ghosts);
  }

  /// The faces of one axis, as they are half a step later on the low side of `point` along another.
  KOKKOS_FUNCTION double upwind(Tag const& tag, int c, Point const& point, int axis,
                                double dt) const {
    Point const from = point - unit(axis);
    double const here = (*this)(tag, c, from);
    double const a = here - (*this)(tag, c, from - unit(axis));
    double const b = (*this)(tag, c, point) - here;
    double const slope = a * b > 0 ? 2 * a * b / (a + b) : 0;
    return here + slope * (1 - wind(axis) * dt / spacing(tag.level)) / 2;
  }
};

/// All that lasts from one regrid to the next.
struct Mesh {
  Mesh(selvage::Communicator const& comm, Levels const& leaves, std::vector<int> const& chosen,
       Blocks const& old)
      : levels(leaves),
        halo(comm, leaves, {.ghosts = ghosts}),
        slots(chosen),
        blocks{old.u, Kokkos::View<int*>("places", chosen.size())} {
    Kokkos::deep_copy(blocks.places,
                      Kokkos::View<int const*, Kokkos::HostSpace>(slots.data(), slots.size()));
    for (int c = 0; c < 6; ++c)
      parts[c] = selvage::wrap(exec, levels, comm.rank(), blocks.u,
                               {.ghosts = ghosts,
                                .axes = "bczyx",
                                .components = {c},
                                .centring = centring_of(c),
                                .origin = ghosts,
                                .slots = slots});
  }

  auto field() const { return selvage::divergence_free(1.0, parts[0], parts[1], parts[2]); }

  /// Sets the edges to `value(tag, axis, edge)`, and adds their curl times `scale` to the faces.
  template <class Function>
  void add_curl(double scale, Function const& value) const {
    Blocks const u = blocks;
    for (int axis = 0; axis < 3; ++axis)
      selvage::parallel_for(
          "edges", exec, halo.own(exec, centring_of(edges + axis)),
          KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag) {
            Point const edge{i, j, k};
            u(tag, edges + axis, edge) = value(tag, axis, edge);
          });
    halo.match_fluxes(exec, selvage::average, parts[edges], parts[edges + 1], parts[edges + 2]);

    for (int axis = 0; axis < 3; ++axis)
      selvage::parallel_for(
          "curl", exec, halo.own(exec, centring_of(axis)),
          KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag) {
            Point const face{i, j, k};
            auto const rise = [&](int c, int along) {
              return u(tag, edges + c % 3, face + unit(along)) - u(tag, edges + c % 3, face);
            };
            u(tag, axis, face) +=
                scale / spacing(tag.level) * (rise(axis + 2, axis + 1) - rise(axis + 1, axis + 2));
          });
    halo.fill(exec, selvage::minmod, field());
  }

  /// From a potential that is 0 outside a ball.
  void set_loop() const {
    Kokkos::deep_copy(exec, blocks.u, 0);
    add_curl(
        1, KOKKOS_LAMBDA(Tag const& tag, int axis, Point const& edge) {
          double inside = 1;
          for (int d = 0; d < 3; ++d)
            inside -= Kokkos::pow(
                ((edge[d] + (d == axis ? 0.5 : 0)) * spacing(tag.level) - 0.375) / 0.12, 2);
          return inside > 0 ? 0.02 * (1 + axis) * inside * inside : 0;
        });
  }

  void step(double dt) const {
    Blocks const u = blocks;
    add_curl(
        dt, KOKKOS_LAMBDA(Tag const& tag, int axis, Point const& edge) {
          int const a = (axis + 1) % 3;
          int const b = (axis + 2) % 3;
          return wind(a) * u.upwind(tag, b, edge, a, dt) - wind(b) * u.upwind(tag, a, edge, b, dt);
        });
  }

  /// Leaves with some of the loop are refined, and the others merge.
  Mesh adapted() const {
    Blocks const u = blocks;
    Kokkos::View<int*> const is_strong("is_strong", slots.size());
    selvage::parallel_for(
        "flag", exec, halo.own(exec), 3, KOKKOS_LAMBDA(int i, int j, int k, int c, Tag const& tag) {
          Point const face{i, j, k};
          if (Kokkos::abs(u(tag, c, face)) > 0.02) Kokkos::atomic_store(&is_strong(tag.slot), 1);
        });
    auto const flags = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), is_strong);
    std::vector<selvage::Wish> wishes(slots.size());
    for (std::size_t slot = 0; slot < slots.size(); ++slot)
      wishes[slot] = flags(slot) != 0 ? selvage::Wish::refine : selvage::Wish::coarsen;

    auto const& comm = halo.communicator();
    Levels const leaves = selvage::adapt(comm, levels, wishes, {.finest = finest});
    Mesh next(comm, leaves, selvage::slots_after_move(leaves, levels, comm.rank(), slots), blocks);
    selvage::Regrid(comm, leaves, levels).copy(exec, selvage::minmod, next.field(), field());
    next.halo.fill(exec, selvage::minmod, next.field());
    return next;
  }

  /// The most that leaves any cell, on the scale of a face's value.
  double divergence() const {
    Blocks const u = blocks;
    double most = 0;
    selvage::parallel_reduce(
        "divergence", exec, halo.own(exec),
        KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag, double& so_far) {
          Point const cell{i, j, k};
          double outflow = 0;
          for (int d = 0; d < 3; ++d) outflow += u(tag, d, cell + unit(d)) - u(tag, d, cell);
          so_far = Kokkos::max(so_far, Kokkos::abs(outflow));
        },
        Kokkos::Max<double>(most));
    return halo.communicator().max(most);
  }

  /// The magnetic energy on levels from `first`, weighted with x to a power.
  double energy(int first, int power) const {
    Blocks const u = blocks;
    auto const sum = selvage::exact_sum(
        "energy", exec, halo.own(exec), KOKKOS_LAMBDA(int i, int j, int k, Tag const& tag) {
          Point const cell{i, j, k};
          double squares = 0;
          for (int d = 0; d < 3 && tag.level >= first; ++d)
            squares += Kokkos::pow(u(tag, d, cell) + u(tag, d, cell + unit(d)), 2) / 8;
          return squares * Kokkos::pow(spacing(tag.level), 3) *
                 Kokkos::pow((i + 0.5) * spacing(tag.level), power);
        });
    return halo.communicator().sum(sum).value();
  }

  Exec exec;
  Levels levels;
  selvage::LevelHalo<3> halo;
  std::vector<int> slots;
  Blocks blocks;
  std::array<selvage::FieldRef, 6> parts;
};

bool simulate(selvage::Communicator const& comm) {
  std::vector<selvage::Leaf<3>> own;
  for (int n = comm.rank(); n < 8; n += comm.size())
    own.push_back({.level = 0, .position = {n % 2, n / 2 % 2, n / 4}});
  Levels const roots =
      selvage::leaves<3>({{0, 0, 0}, {root, root, root}}, block, own, comm, selvage::periodic);

  int const side = block + 1 + 2 * ghosts;
  Blocks const blocks{decltype(Blocks::u)("u", most_blocks, 6, side, side, side)};
  Mesh mesh(comm, roots, selvage::slots_after_move(roots, roots, comm.rank()), blocks);
  for (int level = 0; level <= finest; ++level) {
    if (level > 0) mesh = mesh.adapted();
    mesh.set_loop();
  }
  double const first_energy = mesh.energy(0, 0);

  int const steps = 48;
  double const time = 0.25;
  double divergence = mesh.divergence();
  for (int n = 1; n <= steps; ++n) {
    mesh.step(time / steps);
    if (n % 6 == 0) mesh = mesh.adapted();
    divergence = std::max(divergence, mesh.divergence());
  }

  double const energy = mesh.energy(0, 0);
  double const moved = mesh.energy(0, 1) / energy - 0.375;
  double const on_finest = mesh.energy(finest, 0) / energy;
  if (comm.rank() == 0)
    std::printf(
        "%d leaves of level %d hold %.4f of the energy, which is %.17g of the first\nthe loop "
        "moved by %.17g, with a divergence of %.1e at most\n",
        mesh.levels[finest].size(), finest, on_finest, energy / first_energy, moved, divergence);
  return divergence < 1e-14 && std::abs(moved - wind(0) * time) < 0.01 && on_finest > 0.99 &&
         energy > 0.5 * first_energy && energy < first_energy;
}

}  // namespace tree

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  bool const is_right = tree::simulate(selvage::Communicator::world());
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
