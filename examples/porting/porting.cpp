// Runs one solver before and after its port to Selvage, and fails unless all their bits agree.

#include "after.hpp"
#include "before.hpp"

#include <cstdint>
#include <cstdio>

namespace porting {

bool compare() {
  constexpr int steps = 6;
  Exec const exec;
  Grid grid = make_grid();
  auto const on_host = [](State const& u) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, u);
  };
  auto const by_hand = on_host(before::run(exec, grid, steps));
  auto const ported = on_host(after::run(exec, grid, steps));
  MPI_Comm_free(&grid.cart);

  long unlike = 0;
  for (std::size_t i = 0; i < by_hand.size(); ++i)
    if (Kokkos::bit_cast<std::uint64_t>(by_hand.data()[i]) !=
        Kokkos::bit_cast<std::uint64_t>(ported.data()[i]))
      ++unlike;
  auto const world = selvage::Communicator::world();
  unlike = world.sum(unlike);
  std::size_t const values = world.sum(by_hand.size());
  if (world.rank() == 0)
    std::printf("After %d steps, %ld of %zu values differ, ghosts included\n", steps, unlike,
                values);
  return unlike == 0;
}

}  // namespace porting

int main(int argc, char** argv) {
  auto const settings = selvage::choose_device();  // from the launcher's environment
  MPI_Init(&argc, &argv);
  Kokkos::initialize(settings);
  bool const same = porting::compare();
  Kokkos::finalize();
  MPI_Finalize();
  return same ? 0 : 1;
}
