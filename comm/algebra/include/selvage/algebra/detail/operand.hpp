#pragma once

#include <selvage/containers/access.hpp>
#include <selvage/containers/detail/owner.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

/// A View, or one of Selvage's vectors or dual arrays.
template <class Values>
concept Operand = Kokkos::is_view_v<std::remove_cvref_t<Values>> || IsOwner<Values>;

template <class Exec, class Values, Access How>
auto view_of(Exec const& exec, Values const& values, AccessMode<How> mode) {
  if constexpr (IsOwner<Values>) {
    return values.device(exec, mode);
  } else {
    return values;
  }
}

}  // namespace selvage::detail
