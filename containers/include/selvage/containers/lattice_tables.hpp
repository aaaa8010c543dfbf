#pragma once

#include <selvage/containers/lattice.hpp>
#include <selvage/core/copy.hpp>

#include <Kokkos_Core.hpp>

#include <span>
#include <string>
#include <vector>

namespace selvage {

/// A lattice's neighbours and coordinates as Views, for kernels to capture.
template <int Dim, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct LatticeTables {
  /// By own site, direction and hops - 1. Direction 2 × axis is backward, and the next forward.
  Kokkos::View<int const***, Kokkos::LayoutLeft, MemorySpace> neighbours;
  /// By site, with the halo's, and axis.
  Kokkos::View<int const**, Kokkos::LayoutLeft, MemorySpace> coordinates;

  LatticeTables() = default;

  /// They are ready on every instance when this returns.
  template <detail::ExecutionSpace Exec>
  LatticeTables(Exec const& exec, Lattice<Dim> const& lattice) {
    auto const own = static_cast<int>(lattice.sites().size());
    int const depth = lattice.options().depth;
    std::vector<int> table;
    for (int hops = 1; hops <= depth; ++hops)
      for (int d = 0; d < 2 * Dim; ++d)
        for (int site = 0; site < own; ++site)
          table.push_back(
              lattice.neighbour(site, d % 2 == 0 ? backward(d / 2) : forward(d / 2), hops));
    neighbours = uploaded<int***>(exec, "neighbours", table, own, 2 * Dim, depth);

    table.clear();
    for (int d = 0; d < Dim; ++d)
      for (int site = 0; site < lattice.size(); ++site)
        table.push_back(lattice.coordinates(site)[d]);
    coordinates = uploaded<int**>(exec, "coordinates", table, lattice.size(), Dim);
  }

  KOKKOS_FORCEINLINE_FUNCTION int neighbour(int site, Face direction, int hops = 1) const {
    return neighbours(site, detail::number_of(direction), hops - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION Point<Dim> point(int site) const {
    Point<Dim> result{};
    for (int d = 0; d < Dim; ++d) result[d] = coordinates(site, d);
    return result;
  }

 private:
  template <class Data, class Exec, class... Extents>
  static auto uploaded(Exec const& exec, std::string const& name, std::vector<int> const& values,
                       Extents... extents) {
    Kokkos::View<Data, Kokkos::LayoutLeft, MemorySpace> view(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "selvage::LatticeTables::" + name),
        extents...);
    copy_to_device(exec, std::span(view.data(), view.size()), values);
    return view;
  }
};

template <detail::ExecutionSpace Exec, int Dim>
LatticeTables(Exec const&, Lattice<Dim> const&) -> LatticeTables<Dim, typename Exec::memory_space>;

}  // namespace selvage
