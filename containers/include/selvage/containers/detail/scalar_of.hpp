#pragma once

// Finds the one scalar type that a plain struct is made of.

#include <Kokkos_Core.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace selvage::detail {

/// In a braced list this initialises a Scalar and nothing else, so the compiler looks for one
/// through nested structs and arrays.
template <class Scalar, std::size_t = 0>
struct OnlyA {
  template <std::same_as<Scalar> Same>
  operator Same() const;
};

template <class T, class Scalar, std::size_t... Each>
constexpr bool takes_scalars(std::index_sequence<Each...> /*each*/) {
  return requires { T{OnlyA<Scalar, Each * 0>{}...}; };
}

template <class T, class Scalar>
constexpr bool is_made_of() {
  if constexpr (!std::is_aggregate_v<T>) {
    return std::is_same_v<T, Scalar>;
  } else if constexpr (takes_scalars<T, Scalar>(std::index_sequence<0>{})) {
    return takes_scalars<T, Scalar>(std::make_index_sequence<sizeof(T) / sizeof(Scalar)>{});
  } else {
    return false;
  }
}

template <class T, class Scalar, class... Others>
constexpr auto find_scalar() {
  if constexpr (is_made_of<T, Scalar>()) {
    return std::type_identity<Scalar>{};
  } else if constexpr (sizeof...(Others) > 0) {
    return find_scalar<T, Others...>();
  } else if constexpr (alignof(T) >= 4) {
    return std::type_identity<std::conditional_t<alignof(T) >= 8, std::uint64_t, std::uint32_t>>{};
  } else {
    return std::type_identity<std::uint8_t>{};
  }
}

template <class Scalar>
struct ForKernels : std::type_identity<Scalar> {};

template <class Real>
struct ForKernels<std::complex<Real>> : std::type_identity<Kokkos::complex<Real>> {};

/// A struct of mixed members, or a class that hides them, is so many unsigned words.
template <class T>
using ScalarOf = typename ForKernels<
    typename decltype(find_scalar<T, double, float, Kokkos::complex<double>, Kokkos::complex<float>,
                                  std::complex<double>, std::complex<float>, int, long, long long,
                                  short, signed char>())::type>::type;

}  // namespace selvage::detail
