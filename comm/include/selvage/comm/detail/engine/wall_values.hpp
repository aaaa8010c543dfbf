#pragma once

#include <selvage/comm/detail/engine/edge_blocks.hpp>
#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/core/parallel_for.hpp>

#include <type_traits>

namespace selvage::detail {

/// Writes a user's values where the blocks of the walls read them.
template <int Dim, class Function>
struct TabulateWall {
  using Value = std::invoke_result_t<Function const&, WallPoint<Dim> const&>;
  static constexpr bool is_complex = !std::is_convertible_v<Value, double>;

  Function function;
  std::byte* scratch;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, int l, WallPatch const& patch) const {
    int const index[] = {i, j, k, l};
    WallPoint<Dim> point{{}, patch.face, patch.component};
    std::int64_t place = 0;
    for (int d = Dim - 1; d >= 0; --d) {
      point.position[d] = patch.first[d] + index[d] * patch.steps[d];
      place = place * patch.extents[d] + index[d];
    }

    Kokkos::complex<double> const value(
        std::conditional_t<is_complex, Value, double>(function(point)));
    int const parts = patch.is_complex ? 2 : 1;
    double* to = reinterpret_cast<double*>(scratch + patch.offset) + place * patch.scalars * parts;
    for (int s = 0; s < patch.scalars; ++s, to += parts) {
      to[0] = value.real();
      if (patch.is_complex) to[1] = value.imag();
    }
  }
};

template <class Exec, int Dim, class Function>
WallFunction erase_wall_function(Function const& function) {
  static_assert(std::is_invocable_v<Function const&, WallPoint<Dim> const&>,
                "a function for the values of walls takes a selvage::WallPoint<Dim>");
  using Kernel = TabulateWall<Dim, Function>;
  auto const tabulate = [](void const* erased, void const* exec, void const* patches,
                           std::byte* scratch) {
    selvage::parallel_for(
        "selvage::Exchange::wall_values", *static_cast<Exec const*>(exec),
        *static_cast<TagList<WallPatch, typename Exec::memory_space> const*>(patches),
        Kernel{*static_cast<Function const*>(erased), scratch});
  };
  return {&function, tabulate, Kernel::is_complex};
}

}  // namespace selvage::detail
