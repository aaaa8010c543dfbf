// All that a regrid costs before the next fill: each side goes from a list of boxes, and memory
// for them, to the end of its first fill. The time of a later fill is taken off.

#include "amrex_peer.hpp"
#include "bench.hpp"
#include "cache_lines.hpp"
#include "problems.hpp"

#include <selvage/comm.hpp>

#include <optional>

namespace selvage::bench {
namespace {

/// As AmrexField, it takes only the boxes, owners and sides of the layout that it is given.
class FromBoxes {
 public:
  FromBoxes(Communicator const& comm, Layout<3> const& given, std::span<double* const> memory)
      : layout_(given.domain(), {given.boxes().begin(), given.boxes().end()},
                std::vector<int>(given.size()), 1, given.boundaries()),
        halo_(comm, layout_, {.ghosts = 1}) {
    std::vector<Kokkos::View<double***, Kokkos::LayoutRight, Kokkos::HostSpace>> views;
    views.reserve(memory.size());
    for (Box<3> const& box : layout_.boxes())
      views.emplace_back(memory[views.size()], box.extent(2) + 2, box.extent(1) + 2,
                         box.extent(0) + 2);
    field_ = wrap(exec_, layout_, 0, views, {.ghosts = 1, .axes = "zyx"});
  }

  void fill_boundary() const { halo_.fill(exec_, field_); }

 private:
  HostExec exec_;
  Layout<3> layout_;
  Halo<3> halo_;
  FieldRef field_;
};

/// Ending the last call's objects is not timed.
template <class Side, class... Arguments>
Peer first_fill(char const* name, std::optional<Side>& side, Arguments const&... arguments) {
  return {name, [&] { side.emplace(arguments...).fill_boundary(); }, [&] { side.reset(); },
          [&] {
            if (side) side->fill_boundary();
          }};
}

void compare_plans(Bench& bench, std::string const& boxes, Layout<3> const& layout) {
  auto const comm = Communicator::world();
  HostField const field(HostExec(), "field", layout, 0, {.ghosts = 1});
  std::vector<double*> const memory = addresses_of(field);
  std::optional const borrowed = memory;
  int const one = 1;
  std::optional<FromBoxes> ours;
  std::optional<AmrexField> theirs;
  Peer const selvage = first_fill("Selvage", ours, comm, layout, memory);
  std::vector<Peer> peers;
  auto const ways = amrex_ways(bench.is_quick() && layout.size() > 1000);
  peers.reserve(ways.size());
  for (auto const& [way, tiles] : ways)
    peers.emplace_back(first_fill(way, theirs, layout, one, one, borrowed, tiles)).use_threads =
        AmrexRuntime::use_threads;

  std::vector<BoxView<double, 3>> cells(field.size());
  for (int slot = 0; slot < field.size(); ++slot) cells[slot] = field[slot];
  tool::Check<3> const check(layout, 0, {{.ghosts = 1}});
  Case const work{.name = "plan " + boxes,
                  .selvage = selvage.task,
                  .peers = peers,
                  .before = selvage.before,
                  .less = selvage.less,
                  .also_key = "tables_seconds"};
  check_and_run(bench, work, [&](Task const& task) {
    check.set(cells);
    task();
    return check.examine(cells).wrong == 0;
  });
}

}  // namespace

void run_plan_cases(Bench& bench) {
  for (Grid const& grid : {Grid{16, 8, 1, 1}, {64, 16, 1, 1}, {128, 8, 1, 1}})
    compare_plans(bench, grid.name(), grid.layout(1));
  // The two largest have the same neighbours when coarsened, and then fit in memory.
  for (LayoutFile const& file : {LayoutFile{"Cell_H", 1},
                                 {"ba.60", 1},
                                 {"ba.213", 1},
                                 {"ba.max", 1},
                                 {"ba.3865", 1},
                                 {"ba.15784", 1},
                                 {"ba.25600", 8},
                                 {"ba.95860", 8}})
    if (auto const path = reference_file(file.path()))
      compare_plans(bench, file.name(), file.layout(Communicator::world(), *path));
}

}  // namespace selvage::bench
