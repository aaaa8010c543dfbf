// Fills and sums on the default execution space, of the problems in `halo` and `single`.

#include "cache_lines.hpp"
#include "device_field.hpp"
#include "problems.hpp"
#include "search_launch.hpp"

namespace selvage::bench {
namespace device_exchanges {

using Tag = PairTag<double, 3>;

struct CopyGhost {
  KOKKOS_FUNCTION void operator()(Point<3> const& ghost, Tag const& t) const {
    for (int c = 0; c < t.to.components(); ++c) t.to(ghost, c) = t.from(ghost + t.offset, c);
  }
};

/// With atomics, as AMReX does it, so the order of a sum varies.
struct AddGhost {
  KOKKOS_FUNCTION void operator()(Point<3> const& cell, Tag const& t) const {
    for (int c = 0; c < t.to.components(); ++c)
      Kokkos::atomic_add(&t.to(cell, c), t.from(cell + t.offset, c));
  }
};

std::vector<Tag> tags_of(Pattern<3> const& pattern, Operation operation, DeviceField const& field) {
  Layout<3> const& layout = pattern.source_layout();
  std::vector<Tag> tags;
  for (RegionCopy<3> copy : pattern.local()) {
    if (operation == Operation::sum) {
      std::swap(copy.source, copy.destination);
      std::swap(copy.source_region, copy.destination_region);
    }
    tags.push_back({field[layout.slot(copy.destination)], field[layout.slot(copy.source)],
                    copy.destination_region, copy.source_region.lo - copy.destination_region.lo});
  }
  return tags;
}

std::vector<BoxView<double, 3>> boxes_of(DeviceField const& field, double* data) {
  std::vector<BoxView<double, 3>> boxes;
  boxes.reserve(field.size());
  for (int slot = 0; slot < field.size(); ++slot)
    boxes.emplace_back(data + (field[slot].data() - field.view().data()), field[slot].box(),
                       field[slot].components());
  return boxes;
}

/// Half of the 32 bytes that a GPU reads or writes at the least.
struct alignas(16) HalfSector {
  std::uint64_t low;
  std::uint64_t high;
};

/// The limit: a contiguous copy of as many values as there are ghosts to fill.
Task copy_contiguously(Pattern<3> const& pattern, int components) {
  std::int64_t values = 0;
  for (RegionCopy<3> const& copy : pattern.copies())
    if (pattern.source_layout().owner(copy.destination) == pattern.rank())
      values += copy.destination_region.size() * components;
  int const count = static_cast<int>(values / 2);
  Kokkos::View<HalfSector*> const flat("flat", 2 * std::size_t(count));
  auto const copy = KOKKOS_LAMBDA(int i) { flat(i) = flat(count + i); };
  return [=] { Kokkos::parallel_for(count, copy); };
}

/// Reads and writes once, in address order, each sector that the exchange must touch. A face across
/// the unit-stride axis uses only a part of its sectors, which no contiguous copy shows.
Task touch_sectors(Pattern<3> const& pattern, DeviceField const& field) {
  double* const data = field.view().data();
  auto const numbers =
      lines_touched(pattern, boxes_of(field, data), {data, field.view().size()}, 4);
  Kokkos::View<std::uint32_t*> const sectors("sectors", numbers.size());
  copy_to_device(DeviceExec(), std::span(sectors.data(), sectors.size()), numbers);
  auto const halves = static_cast<std::int64_t>(field.view().size() / 2);
  auto const touch = KOKKOS_LAMBDA(int i) {
    std::int64_t const half = std::int64_t{2} * sectors(i / 2) + i % 2;
    if (half >= halves) return;
    auto& place = reinterpret_cast<HalfSector*>(data)[half];
    place = {place.high, place.low};
  };
  return [=] { Kokkos::parallel_for(2 * sectors.size(), touch); };
}

/// Selvage's result is checked cell by cell on the host, and the peers' against that.
void check(Case const& work, Halo<3> const& halo, Operation operation, DeviceField const& field) {
  tool::Check<3> const direct(halo.layout(), halo.communicator().rank(),
                              {halo.options(), operation});
  auto const on_host = Kokkos::create_mirror(Kokkos::WithoutInitializing, field.view());
  auto const boxes = boxes_of(field, on_host.data());
  direct.set(boxes);
  Kokkos::deep_copy(field.view(), on_host);
  DeviceField const before = field.clone(DeviceExec());

  work.selvage();
  Kokkos::deep_copy(on_host, field.view());
  require_right(direct.examine(boxes).wrong == 0, work.name, "Selvage");
  DeviceField const after = field.clone(DeviceExec());

  // SumBoundary leaves its ghosts undefined.
  int const ghosts = operation == Operation::fill ? halo.options().ghosts.low[0] : 0;
  for (Peer const& peer : work.peers) {
    Kokkos::deep_copy(field.view(), before.view());
    peer.task();
    require_right(are_equal(field, after, ghosts), work.name, peer.name);
  }
}

void compare(Bench& bench, std::string const& boxes, Layout<3> const& layout, int ghosts,
             int components) {
  auto const comm = Communicator::world();
  DeviceExec const exec;
  DeviceField const field(exec, "field", layout, comm.rank(), {ghosts, components});
  Halo const halo(comm, layout, {.ghosts = ghosts});
  [[maybe_unused]] auto const amrex = amrex_on(field, layout);
  Task const limit = copy_contiguously(halo.pattern(), components);
  Task const sectors = touch_sectors(halo.pattern(), field);

  for (Operation const operation : {Operation::fill, Operation::sum}) {
    bool const fills = operation == Operation::fill;
    SearchLaunch const search(exec, tags_of(halo.pattern(), operation, field));
    Task const exchange = [&] { halo.start(exec, operation, field).finish(); };
    Case work{.name = detail::concatenate(fills ? "fill " : "sum ", boxes, " g", ghosts, " c",
                                          components),
              .selvage = exchange,
              .peers = {},
              .limit = limit,
              .variant = fenced(exchange),
              .other_limit = {"sectors", sectors}};
    if (comm.size() == 1)
      work.peers.push_back({"search", [&] {
                              fills ? search.run(exec, CopyGhost{}) : search.run(exec, AddGhost{});
                            }});
#ifdef SELVAGE_BENCH_AMREX
    if (amrex)
      work.peers.push_back(
          {"AMReX", [&] { fills ? amrex->fill_boundary() : amrex->sum_boundary(); }});
#endif
    if (work.peers.empty()) return Bench::skip(work.name, "on several ranks its one peer is AMReX");
    check(work, halo, operation, field);
    bench.run(work);
  }
}

}  // namespace device_exchanges

void run_device_exchanges(Bench& bench) {
  using device_exchanges::compare;
  auto const comm = Communicator::world();
  std::vector<Grid> grids(halo_grids.begin(), halo_grids.end());
  std::vector<OneBoxEach> singles(single_boxes.begin(), single_boxes.end());
  if (is_large_device()) {
    grids.insert(grids.end(), {{256, 32, 2, 5}, {512, 64, 2, 1}, {512, 128, 4, 1}});
    singles.push_back({256, 2, 5});
  }

  for (Grid const& grid : grids)
    compare(bench, grid.name(), grid.layout(comm.size()), grid.ghosts, grid.components);
  for (LayoutFile const& file : halo_files)
    if (auto const path = reference_file(file.path()))
      compare(bench, file.name(), file.layout(comm, *path), 1, 1);
  for (OneBoxEach const& box : singles)
    compare(bench, detail::concatenate("one ", box.edge, "^3"), box.layout(comm.size(), 2),
            box.ghosts, box.components);
}

}  // namespace selvage::bench
