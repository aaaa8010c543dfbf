#include "amrex_peer.hpp"
#include "bench.hpp"
#include "cache_lines.hpp"
#include "hand_written.hpp"
#include "petsc_peer.hpp"
#include "problems.hpp"
#include "selvage_halo/check.hpp"

#include <selvage/comm.hpp>

namespace selvage::bench {
namespace {

/// One box a rank, in a View u(c, k, j, i) that all contenders share.
class SingleBox {
 public:
  SingleBox(int n, int ghosts, int components, int split_axis)
      : layout(OneBoxEach{n, ghosts, components}.layout(comm.size(), split_axis)),
        own(layout.box(comm.rank())),
        view("u", components, n + 2 * ghosts, n + 2 * ghosts, n + 2 * ghosts),
        cells(view.data(), own.grow(ghosts), components) {}

  /// A DMDA has its components interleaved.
  double& at(Point<3> const& cell, int c, bool interleaved) const {
    return interleaved ? view.data()[(&cells(cell) - view.data()) * cells.components() + c]
                       : cells(cell, c);
  }

  /// As a step of a simulation would, which leaves the cache as that does.
  Task rewrite(bool interleaved = false) const {
    return [this, interleaved] {
      int const together = interleaved ? cells.components() : 1;
      for (int c = 0; c < cells.components(); c += together) {
        tool::for_each_point(own.face({0, Side::low}), [&](Point<3> const& start) {
          for (double& value : std::span(&at(start, c, interleaved), own.extent(0) * together))
            value += 1;
        });
      }
    };
  }

  bool is_filled_by(Task const& fill, bool interleaved = false) const {
    auto const for_all = [&](auto const& visit) {
      for (int c = 0; c < cells.components(); ++c)
        tool::for_each_point(
            cells.box(), [&](Point<3> const& cell) { visit(at(cell, c, interleaved), cell, c); });
    };
    for_all([&](double& value, Point<3> const& cell, int c) {
      value = own.contains(cell) ? tool::value(cell, c) : 0;
    });
    fill();
    bool right = true;
    for_all([&](double value, Point<3> const& cell, int c) {
      right &= value == tool::value(wrapped(cell), c);
    });
    return right;
  }

  [[maybe_unused]] std::vector<GhostSource> ghost_sources() const {
    std::vector<GhostSource> sources;
    std::vector<int> found;
    auto const index = [&](Point<3> const& cell, int c) {
      return static_cast<int>(&cells(cell, c) - view.data());
    };
    for (int c = 0; c < cells.components(); ++c) {
      tool::for_each_point(cells.box(), [&](Point<3> const& cell) {
        if (own.contains(cell)) return;
        Point<3> const source = wrapped(cell);
        layout.find_intersecting({source, source + Point<3>{1, 1, 1}}, found);
        sources.push_back(
            {index(cell, c), found[0], index(source - layout.box(found[0]).lo + own.lo, c)});
      });
    }
    return sources;
  }

  Communicator comm = Communicator::world();
  Layout<3> layout;
  Box<3> own;
  Kokkos::View<double****, Kokkos::LayoutRight, Kokkos::HostSpace> view;
  BoxView<double, 3> cells;

 private:
  Point<3> wrapped(Point<3> cell) const {
    for (int d = 0; d < 3; ++d)
      cell[d] = static_cast<int>(tool::modulo(cell[d], layout.domain().extent(d)));
    return cell;
  }
};

void compare_single(Bench& bench, int n, int ghosts, int components, int split_axis) {
  HostExec const exec;
  SingleBox const box(n, ghosts, components, split_axis);
  std::span const memory(box.view.data(), box.view.size());
  Halo const halo(box.comm, box.layout, {.ghosts = ghosts});
  Halo const by_mpi(box.comm, box.layout, {.ghosts = ghosts, .messages = {.shared_memory = false}});
  FieldRef const u =
      wrap(exec, box.layout, box.comm.rank(), box.view, {.ghosts = ghosts, .axes = "czyx"});

  Case work{
      .name = detail::concatenate("fill ", n, "^3 g", ghosts, " c", components,
                                  split_axis == 0 ? " split x" : " split z"),
      .selvage = [&] { halo.fill(exec, u); },
      .peers = {{"26 regions", fill_by_regions(box.cells, ghosts, split_axis)},
                {"sweep", fill_by_sweep(box.cells, ghosts, split_axis)}},
      .limit = read_cache_lines(bench, halo.pattern(), {&box.cells, 1}, memory, box.rewrite()),
      .variant = {"messages", [&] { by_mpi.fill(exec, u); }},
      .before = box.rewrite()};
#ifdef SELVAGE_BENCH_PETSC
  work.peers.push_back({"PetscSF", petsc_ghost_fill(memory, box.ghost_sources())});
  work.peers.push_back({"DMDA", petsc_grid_fill(memory.data(), n, split_axis, ghosts, components),
                        box.rewrite(true)});
#endif
#ifdef SELVAGE_BENCH_HOST_AMREX
  for (auto const& [name, tiles] : amrex_ways()) {
    if (!AmrexRuntime::has_mpi()) break;
    auto const field = std::make_shared<AmrexField>(box.layout, ghosts, components,
                                                    std::vector{memory.data()}, tiles);
    work.peers.push_back({name, [field] { field->fill_boundary(); }});
  }
#endif
  require_right(box.is_filled_by(work.selvage), work.name, "Selvage");
  require_right(box.is_filled_by(work.variant.task), work.name, "Selvage by messages");
  for (Peer const& peer : work.peers)
    require_right(box.is_filled_by(peer.task, peer.name == "DMDA"), work.name, peer.name);
  bench.run(work);
}

}  // namespace

void run_single_cases(Bench& bench) {
  for (int const split_axis : {2, 0})
    for (auto const [n, ghosts, components] : single_boxes)
      compare_single(bench, n, ghosts, components, split_axis);
}

}  // namespace selvage::bench
