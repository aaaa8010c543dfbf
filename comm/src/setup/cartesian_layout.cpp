#include <selvage/comm/cartesian_layout.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <array>
#include <numeric>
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
  std::vector<int> first_rank(slabs, -1);
  for (int r = 0; r < std::ssize(ranks); ++r) {
    int& first = first_rank[ranks[r].position[axis]];
    if (first < 0) first = r;
    int const cells = ranks[r].cells[axis];
    if (cells < 1)
      detail::fail(cartesian_call, "rank ", r, " has ", cells, " cells along axis ", axis,
                   ", but needs at least 1");
    if (cells != ranks[first].cells[axis])
      detail::fail(cartesian_call, "ranks ", first, " and ", r, " are level along axis ", axis,
                   ", but have ", ranks[first].cells[axis], " and ", cells, " cells along it");
  }
  std::vector<int> cuts(slabs + 1);
  for (int s = 0; s < slabs; ++s) {
    int const cells = ranks[first_rank[s]].cells[axis];
    if (cells > max_coordinate - cuts[s])
      detail::fail(cartesian_call, "axis ", axis, " has more than ", max_coordinate, " cells");
    cuts[s + 1] = cuts[s] + cells;
  }
  return cuts;
}

}  // namespace

template <int Dim>
Layout<Dim> cartesian_layout(Communicator const& comm, int const (&cells)[Dim]) {
  require_cartesian(comm.native(), Dim);
  int slabs[Dim];
  int periods[Dim];
  CartesianRank<Dim> own{};
  MPI_Cart_get(comm.native(), Dim, slabs, periods, own.position.coordinates);
  std::ranges::copy(cells, own.cells.coordinates);
  // From here on all ranks know the same, and so throw alike.
  auto const ranks = comm.all_gather(std::array{own});

  Box<Dim> domain;
  Boundaries<Dim> boundaries;
  std::vector<Box<Dim>> boxes(ranks.size());
  for (int d = 0; d < Dim; ++d) {
    std::vector<int> const cuts = cuts_along(d, slabs[d], ranks);
    domain.hi[d] = cuts.back();
    boundaries[d] = periods[d] != 0 ? periodic : open;
    for (std::size_t r = 0; r < ranks.size(); ++r) {
      boxes[r].lo[d] = cuts[ranks[r].position[d]];
      boxes[r].hi[d] = cuts[ranks[r].position[d] + 1];
    }
  }
  std::vector<int> owners(ranks.size());
  std::iota(owners.begin(), owners.end(), 0);
  return {domain, std::move(boxes), std::move(owners), comm.size(), boundaries};
}

template Layout<1> cartesian_layout(Communicator const&, int const (&)[1]);
template Layout<2> cartesian_layout(Communicator const&, int const (&)[2]);
template Layout<3> cartesian_layout(Communicator const&, int const (&)[3]);
template Layout<4> cartesian_layout(Communicator const&, int const (&)[4]);

}  // namespace selvage
