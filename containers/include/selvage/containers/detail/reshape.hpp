#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace selvage::detail {

template <class To, class From>
struct ReshapeKernel {
  To to;
  From from;

  KOKKOS_FUNCTION void operator()(std::int64_t element) const {
    std::size_t source = 0;
    bool kept = from.data() != nullptr;
    if constexpr (To::rank() > 0) {
      for (std::size_t r = 0; r < To::rank(); ++r) {
        std::size_t const index = element / to.stride(r) % to.extent(r);
        kept = kept && index < from.extent(r);
        source += index * from.stride(r);
      }
    }
    to.data()[element] = kept ? from.data()[source] : typename To::value_type{};
  }
};

/// Gives each element of a contiguous View that of another at the same indices, or else zero.
template <class Exec, class To, class From>
void reshape(Exec const& exec, To const& to, From const& from) {
  Kokkos::parallel_for("selvage::DualArray::resize",
                       Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(
                           exec, 0, static_cast<std::int64_t>(to.size())),
                       ReshapeKernel<To, From>{to, from});
}

}  // namespace selvage::detail
