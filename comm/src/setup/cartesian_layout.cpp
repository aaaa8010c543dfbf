#include <selvage/comm/cartesian_layout.hpp>
#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace selvage {
namespace {

constexpr char const* cartesian_call = "selvage::cartesian_layout: ";

template <int Dim>
struct CartesianRank {
  Point<Dim> position;
  Point<Dim> cells;
};

void require_cartesian(MPI_Comm comm, int dimension) {
  int topology = MPI_UNDEFINED;
  MPI_Topo_test(comm, &topology);
  if (topology != MPI_CART)
    detail::fail(cartesian_call,
                 "the communicator is not from MPI_Cart_create; use selvage::gather_layout");
  int axes = 0;
  MPI_Cartdim_get(comm, &axes);
  if (axes != dimension)
    detail::fail(cartesian_call, "the communicator has ", axes,
                 " dimensions, but cells are given for ", dimension,
                 "; give an axis that is not split a dimension of size 1");
}

/// Where each of the `slabs` of ranks along an axis begins, and where the last ends.
template <int Dim>
std::vector<int> cuts_along(int axis, int slabs, std::vector<CartesianRank<Dim>> const& ranks) {
  // A rank with no box may give 0 along any axis, so a slab is as thick as its thickest rank.
  std::vector<int> thickest(slabs, -1);
  for (int r = 0; r < std::ssize(ranks); ++r) {
    int const cells = ranks[r].cells[axis];
    if (cells < 0)
      detail::fail(cartesian_call, "rank ", r, " has ", cells, " cells along axis ", axis);
    int& known = thickest[ranks[r].position[axis]];
    if (known < 0 || cells > ranks[known].cells[axis]) known = r;
  }
  std::vector<int> cuts(slabs + 1);
  for (int s = 0; s < slabs; ++s) {
    int const cells = ranks[thickest[s]].cells[axis];
    if (cells > max_coordinate - cuts[s])
      detail::fail(cartesian_call, "axis ", axis, " has more than ", max_coordinate, " cells");
    cuts[s + 1] = cuts[s] + cells;
  }
  return cuts;
}

/// Throws unless the rank has the cells of the box that its place gives it.
template <int Dim>
void check_level(int rank, Box<Dim> const& box, std::vector<CartesianRank<Dim>> const& ranks) {
  CartesianRank<Dim> const& own = ranks[rank];
  for (int d = 0; d < Dim; ++d) {
    if (own.cells[d] == box.extent(d)) continue;
    auto const other = std::ranges::find_if(ranks, [&](CartesianRank<Dim> const& each) {
      return each.position[d] == own.position[d] && each.cells[d] == box.extent(d);
    });
    detail::fail(cartesian_call, "ranks ", rank, " and ", other - ranks.begin(),
                 " are level along axis ", d, ", but have ", own.cells[d], " and ", box.extent(d),
                 " cells along it");
  }
}

template <int Dim>
Layout<Dim> stack_boxes(Communicator const& comm, int const (&cells)[Dim]) {
  require_cartesian(comm.native(), Dim);
  int slabs[Dim];
  int periods[Dim];
  CartesianRank<Dim> own{};
  MPI_Cart_get(comm.native(), Dim, slabs, periods, own.position.coordinates);
  std::ranges::copy(cells, own.cells.coordinates);
  auto const ranks = comm.all_gather(std::array{own});

  Box<Dim> domain;
  Boundaries<Dim> boundaries;
  std::array<std::vector<int>, Dim> cuts;
  for (int d = 0; d < Dim; ++d) {
    cuts[d] = cuts_along(d, slabs[d], ranks);
    domain.hi[d] = cuts[d].back();
    boundaries[d] = periods[d] != 0 ? periodic : open;
  }
  std::vector<Box<Dim>> boxes;
  std::vector<int> owners;
  for (int r = 0; r < comm.size(); ++r) {
    Box<Dim> box;
    for (int d = 0; d < Dim; ++d) {
      box.lo[d] = cuts[d][ranks[r].position[d]];
      box.hi[d] = cuts[d][ranks[r].position[d] + 1];
    }
    if (box.empty()) continue;
    check_level(r, box, ranks);
    boxes.push_back(box);
    owners.push_back(r);
  }
  return {domain, std::move(boxes), std::move(owners), comm.size(), boundaries};
}

}  // namespace

template <int Dim>
Layout<Dim> cartesian_layout(Communicator const& comm, int const (&cells)[Dim]) {
  return detail::on_all_or_none(comm, [&] { return stack_boxes(comm, cells); });
}

template Layout<1> cartesian_layout(Communicator const&, int const (&)[1]);
template Layout<2> cartesian_layout(Communicator const&, int const (&)[2]);
template Layout<3> cartesian_layout(Communicator const&, int const (&)[3]);
template Layout<4> cartesian_layout(Communicator const&, int const (&)[4]);

}  // namespace selvage
