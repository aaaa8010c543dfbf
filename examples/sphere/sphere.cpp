// A bump is carried once round a cubed sphere, over four of its corners, by winds on the edges of
// the cells. What leaves a panel enters the next, so the mass stays the same to rounding error.
//
// It checks the mass and the bump's shape, and prints the same bits on any number of ranks.
#include <selvage/comm.hpp>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <numbers>

namespace sphere {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = selvage::Field<double, 2>;
using Region = selvage::Region<2>;
using Vector = Kokkos::Array<double, 3>;
using selvage::cell_centred;
using selvage::node_centred;

constexpr double pi = std::numbers::pi;

/// An equiangular grid on the unit sphere. Coordinates count cells, so node i is at i.
struct Grid {
  selvage::CubedSphere cube;

  /// Where a coordinate falls on its panel's plane, from -1 to 1.
  KOKKOS_FUNCTION double on_plane(double cells) const {
    return Kokkos::tan(pi / 2 * (cells / cube.cells - 0.5));
  }

  KOKKOS_FUNCTION Vector point(int panel, double i, double j) const {
    auto const frame = selvage::CubedSphere::frame(panel);
    double const x = on_plane(i - cube.panel(panel).lo[0]);
    double const y = on_plane(j);
    Vector point{};
    for (int d = 0; d < 3; ++d)
      point[d] = (frame.outward[d] + x * frame.along_x[d] + y * frame.along_y[d]) /
                 Kokkos::sqrt(1 + x * x + y * y);
    return point;
  }

  KOKKOS_FUNCTION double area(int i, int j) const {
    int const first = cube.panel(cube.panel_at(i)).lo[0];
    auto const from_centre = [&](int node_i, int node_j) {
      double const x = on_plane(node_i - first);
      double const y = on_plane(node_j);
      return Kokkos::atan(x * y / Kokkos::sqrt(1 + x * x + y * y));
    };
    return from_centre(i + 1, j + 1) - from_centre(i, j + 1) - from_centre(i + 1, j) +
           from_centre(i, j);
  }

  /// The stream function of one turn per unit of time, about an axis that is tilted by 45 degrees.
  KOKKOS_FUNCTION double stream(int i, int j) const {
    Vector const at = point(cube.panel_at(i), i, j);
    return 2 * pi * (at[2] - at[0]) / std::numbers::sqrt2;
  }

  KOKKOS_FUNCTION double bump(int i, int j) const {
    return Kokkos::exp(10 * (point(cube.panel_at(i), i + 0.5, j + 0.5)[1] - 1));
  }
};

/// Third order, and upwind of the edge between the middle two of four cells.
KOKKOS_FUNCTION double flux(double wind, double a, double b, double c, double d) {
  return wind * (wind > 0 ? 5 * b + 2 * c - a : 5 * c + 2 * b - d) / 6;
}

struct Model {
  Exec exec;
  Grid grid;
  selvage::Halo<2> halo;
  Field area = field("area");
  Field u =
      field("u", {node_centred, cell_centred});  // the area that crosses an edge per unit of time
  Field v = field("v", {cell_centred, node_centred});

  Field field(char const* label,
              selvage::PerAxis<selvage::Centring, 2> const& centring = {}) const {
    return {exec,
            label,
            halo.layout(),
            halo.communicator().rank(),
            {.ghosts = 2, .centring = centring}};
  }

  template <class Function>
  void set(Field const& to, Function const& value) const {
    auto const boxes = to.boxes();
    selvage::parallel_for(
        "set", exec, halo.own(exec, to),
        KOKKOS_LAMBDA(int i, int j, Region const& tag) { boxes[tag.slot](i, j) = value(i, j); });
  }

  void start(Field const& q) const {
    Grid const g = grid;
    set(q, KOKKOS_LAMBDA(int i, int j) { return g.bump(i, j); });
    set(area, KOKKOS_LAMBDA(int i, int j) { return g.area(i, j); });
    set(u, KOKKOS_LAMBDA(int i, int j) { return g.stream(i, j + 1) - g.stream(i, j); });
    set(v, KOKKOS_LAMBDA(int i, int j) { return g.stream(i, j) - g.stream(i + 1, j); });
    // Two panels have rounded the winds on their common edge differently.
    halo.agree(exec, selvage::Agreement::owner_wins, selvage::as_vector(u, v));
  }

  /// A stage of a Runge-Kutta step: `to` is `base`, moved on by `dt` at the rate that `rated` has.
  void advance(Field const& to, Field const& base, Field const& rated, double dt) const {
    halo.fill(exec, rated);
    auto const next = to.boxes();
    auto const old = base.boxes();
    auto const qs = rated.boxes();
    auto const us = u.boxes();
    auto const vs = v.boxes();
    auto const areas = area.boxes();
    selvage::parallel_for(
        "advance", exec, halo.own(exec, to), KOKKOS_LAMBDA(int i, int j, Region const& tag) {
          auto const q = qs[tag.slot];
          auto const along_x = [&](int k) {
            return flux(us[tag.slot](k, j), q(k - 2, j), q(k - 1, j), q(k, j), q(k + 1, j));
          };
          auto const along_y = [&](int k) {
            return flux(vs[tag.slot](i, k), q(i, k - 2), q(i, k - 1), q(i, k), q(i, k + 1));
          };
          double const gain = along_x(i) - along_x(i + 1) + along_y(j) - along_y(j + 1);
          next[tag.slot](i, j) = old[tag.slot](i, j) + dt * gain / areas[tag.slot](i, j);
        });
  }
};

bool simulate(selvage::Communicator const& comm, int cells) {
  Exec const exec;
  selvage::CubedSphere const cube{cells};
  selvage::Halo const halo(comm, selvage::cubed_sphere(cube.layout(16, comm.size()), cube),
                           {.ghosts = 2, .faces_only = true});

  Model const model{exec, {cube}, halo};
  Field const q = model.field("q");
  Field const third = model.field("third");
  Field const half = model.field("half");
  model.start(q);
  Field const first = q.clone(exec);

  int const steps = 8 * cells;
  double overlap_half_way = 0;
  for (int step = 1; step <= steps; ++step) {
    model.advance(third, q, q, 1.0 / steps / 3);
    model.advance(half, q, third, 1.0 / steps / 2);
    model.advance(q, q, half, 1.0 / steps);
    if (step == steps / 2) overlap_half_way = halo.exact_dot(exec, q, first);
  }

  double const mass = halo.exact_dot(exec, q, model.area);
  double const drift = mass / halo.exact_dot(exec, first, model.area) - 1;
  double const size = halo.exact_dot(exec, first, first);
  double const error =
      std::sqrt(1 + (halo.exact_dot(exec, q, q) - 2 * halo.exact_dot(exec, q, first)) / size);
  if (comm.rank() == 0)
    std::printf(
        "6 x %d^2 cells, %d steps: mass %.17g, changed by %.1e of itself\nthe shape is off by "
        "%.17g\n",
        cells, steps, mass, drift, error);
  return std::abs(drift) < 1e-14 && error < 0.03 && overlap_half_way < 0.01 * size;
}

}  // namespace sphere

// NOLINTNEXTLINE(bugprone-exception-escape): ending one rank ends the job, as an error should
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  bool const is_right = sphere::simulate(selvage::Communicator::world(), 32);
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
