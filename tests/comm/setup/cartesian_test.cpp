#include "support/reference.hpp"

#ifdef SELVAGE_ENABLE_MPI

namespace selvage::test {
namespace {

/// All ranks in a column along axis 1, which is periodic.
Communicator cartesian_column() {
  int const slabs[]{1, world().size()};
  int const periods[]{0, 1};
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, slabs, periods, 0, &cart);
  Communicator const comm(cart);
  MPI_Comm_free(&cart);
  return comm;
}

TEST(CartesianLayout, StacksUnevenBoxes) {
  auto const layout = cartesian_layout(cartesian_column(), {7, 1 + world().rank()});
  auto const below = [](int rank) { return rank * (rank + 1) / 2; };
  EXPECT_EQ(layout.domain(), (Box<2>{{}, {7, below(world().size())}}));
  EXPECT_EQ(layout.boundaries(), (Boundaries<2>{open, periodic}));
  for (int r = 0; r < world().size(); ++r) {
    EXPECT_EQ(layout.box(r), (Box<2>{{0, below(r)}, {7, below(r + 1)}}));
    EXPECT_EQ(layout.owner(r), r);
  }
}

TEST(CartesianLayout, GivesNoBoxToARankWithNoCells) {
  int const rank = world().rank();
  for (int const width_if_empty : {7, 0}) {
    auto const layout =
        cartesian_layout(cartesian_column(), {rank % 2 == 0 ? 7 : width_if_empty, 1 - rank % 2});
    EXPECT_EQ(layout.domain(), (Box<2>{{}, {7, (world().size() + 1) / 2}}));
    EXPECT_EQ(layout.boxes_of(rank),
              std::vector(1 - rank % 2, Box<2>{{0, rank / 2}, {7, rank / 2 + 1}}));

    Kokkos::View<int**, Kokkos::HostSpace> const u("u", 9, 3 - rank % 2);
    u(1, 1) = rank;
    Halo(world(), layout, {.ghosts = 1}).fill(HostExec{}, u);
    if (rank % 2 == 1) continue;
    EXPECT_EQ(u(1, 2), rank + 2 < world().size() ? rank + 2 : 0);
  }
}

TEST(CartesianLayout, RefusesAlikeOnAllRanks) {
  Communicator const comm = cartesian_column();
  int const last = comm.rank() == comm.size() - 1 ? 1 : 0;
  EXPECT_ERROR(cartesian_layout(world(), {4, 4}), "not from MPI_Cart_create");
  EXPECT_ERROR(cartesian_layout(comm, {4, 4, 4}), "has 2 dimensions, but cells are given for 3");
  EXPECT_ERROR(cartesian_layout(comm, {4, -last}), "has -1 cells along axis 1");
  EXPECT_ERROR(cartesian_layout(comm, {4, 2'000'000'000}), "axis 1 has more than");
  if (comm.size() > 1) {
    EXPECT_ERROR(cartesian_layout(comm, {4 + last, 4}), "have 4 and 5 cells");
  }
}

}  // namespace
}  // namespace selvage::test

#endif
