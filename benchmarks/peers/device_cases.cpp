// The group `device`, which runs on the default execution space and needs no other library. Here
// are its fills of a regular cube of boxes, beside kernels that are written for just that.

#include "device_field.hpp"

#include <selvage/comm.hpp>

namespace selvage::bench {
namespace device_cases {

using Exec = Kokkos::DefaultExecutionSpace;
using Boxes = Kokkos::View<double****, Kokkos::LayoutRight>;  // by box, z, y and x

/// A periodic cube of boxes, as a hand-written kernel sees it.
struct Cube {
  Boxes u;
  int boxes;  ///< along an axis
  int edge;
  int ghosts;
  Kokkos::View<Point<3> const*> shell;  ///< where a box's ghosts are

  KOKKOS_FUNCTION double& at(int box, Point<3> const& cell) const {
    return u(box, cell[2], cell[1], cell[0]);
  }

  KOKKOS_FUNCTION double& source_of(int box, Point<3> cell) const {
    int other = 0;
    for (int d = 0, stride = 1; d < 3; ++d, stride *= boxes) {
      int const step = (cell[d] >= ghosts + edge ? 1 : 0) - (cell[d] < ghosts ? 1 : 0);
      other += (box / stride + step + boxes) % boxes * stride;
      cell[d] -= step * edge;
    }
    return at(other, cell);
  }

  KOKKOS_FUNCTION void fill(int box, int ghost) const {
    at(box, shell(ghost)) = source_of(box, shell(ghost));
  }
};

Cube make_cube(Exec const& exec, int boxes, int edge, int ghosts) {
  int const n = edge + 2 * ghosts;
  Box<3> const stored{{}, {n, n, n}};
  std::vector<Point<3>> cells;
  for (int i = 0; i < stored.size(); ++i)
    if (Point<3> const cell{i % n, i / n % n, i / n / n}; !stored.grow(-ghosts).contains(cell))
      cells.push_back(cell);
  Kokkos::View<Point<3>*> const shell("shell", cells.size());
  copy_to_device(exec, std::span(shell.data(), shell.size()), cells);
  return {Boxes("u", boxes * boxes * boxes, n, n, n), boxes, edge, ghosts, shell};
}

void fill_box_by_box(Exec const& exec, Cube const& cube) {
  for (int box = 0; box < cube.u.extent_int(0); ++box)
    Kokkos::parallel_for(
        Kokkos::RangePolicy<Exec>(exec, 0, cube.shell.extent_int(0)),
        KOKKOS_LAMBDA(int ghost) { cube.fill(box, ghost); });
}

void fill_at_once(Exec const& exec, Cube const& cube) {
  int const each = cube.shell.extent_int(0);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, cube.u.extent_int(0) * each),
      KOKKOS_LAMBDA(int i) { cube.fill(i / each, i % each); });
}

bool is_filled_by(Exec const& exec, Cube const& cube, Task const& fill) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, static_cast<int>(cube.u.size())),
      KOKKOS_LAMBDA(int i) { cube.u.data()[i] = i; });
  fill();
  int const each = cube.shell.extent_int(0);
  Kokkos::View<int> const any_is_wrong("wrong");
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, cube.u.extent_int(0) * each), KOKKOS_LAMBDA(int i) {
        int const box = i / each;
        Point<3> const ghost = cube.shell(i % each);
        if (cube.at(box, ghost) != static_cast<double>(&cube.source_of(box, ghost) - cube.u.data()))
          any_is_wrong() = 1;
      });
  int wrong = 0;
  Kokkos::deep_copy(wrong, any_is_wrong);
  return wrong == 0;
}

void compare(Bench& bench, int boxes, int edge, int ghosts) {
  Exec const exec;
  Cube const cube = make_cube(exec, boxes, edge, ghosts);
  auto const layout = tile(Box<3>{{}, {boxes, boxes, boxes}}.refine(edge), edge, 1, periodic);
  Halo const halo(Communicator::world(), layout, {.ghosts = ghosts});
  FieldRef const u = wrap(exec, layout, 0, cube.u, {.ghosts = ghosts, .axes = "bzyx"});
  Task const fill = [&] { halo.fill(exec, u); };
  std::size_t const count = cube.u.extent(0) * cube.shell.size();
  Kokkos::View<double*> const flat("flat", 2 * count);
  Task const copy = [&] {
    copy_on_device_async(exec, flat.data(), flat.data() + count, count * sizeof(double));
  };

  std::string const name = detail::concatenate(layout.size(), 'x', edge, "^3 g", ghosts);
  require_right(is_filled_by(exec, cube, fill), name, "Selvage");
  for (Peer const& peer : {Peer{"boxwise", [&] { fill_box_by_box(exec, cube); }},
                           Peer{"fused", [&] { fill_at_once(exec, cube); }}}) {
    require_right(is_filled_by(exec, cube, peer.task), name, peer.name);
    bench.run({.name = peer.name + ' ' + name, .selvage = fill, .peers = {peer}, .limit = copy});
  }
}

}  // namespace device_cases

void run_device_cases(Bench& bench) {
  run_device_exchanges(bench);
  if (Communicator::world().size() > 1) return;
  run_device_launches(bench);
  for (int const ghosts : {1, 2}) device_cases::compare(bench, 16, 16, ghosts);
}

}  // namespace selvage::bench
