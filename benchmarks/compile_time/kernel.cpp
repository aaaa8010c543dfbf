#include <Kokkos_Core.hpp>

void launch_a_kernel(Kokkos::View<double***> const& u) {
  Kokkos::parallel_for("one", u.extent(0), KOKKOS_LAMBDA(int i) { u(i, 0, 0) = 1; });
}
