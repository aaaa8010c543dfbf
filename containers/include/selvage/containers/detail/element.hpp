#pragma once

#include <selvage/containers/detail/field_shape.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <type_traits>

namespace selvage::detail {

template <class T>
constexpr ScalarKind kind_of() {
  if (std::is_same_v<T, bool> || sizeof(T) > sizeof(double)) return ScalarKind::unknown;
  if (std::is_floating_point_v<T>) return ScalarKind::real;
  if (std::is_signed_v<T>) return ScalarKind::signed_integer;
  return std::is_unsigned_v<T> ? ScalarKind::unsigned_integer : ScalarKind::unknown;
}

/// How a type breaks into scalars. One that we cannot see into is so many unknown bytes.
template <class T>
struct ScalarsOf {
  static constexpr ScalarKind kind = kind_of<T>();
  static constexpr std::size_t count = kind == ScalarKind::unknown ? sizeof(T) : 1;
};

template <class T>
struct ScalarsOf<Kokkos::complex<T>> {
  static constexpr bool known = kind_of<T>() == ScalarKind::real;
  static constexpr ScalarKind kind = known ? ScalarKind::complex : ScalarKind::unknown;
  static constexpr std::size_t count = known ? 1 : 2 * sizeof(T);
};

template <class T>
struct ScalarsOf<std::complex<T>> : ScalarsOf<Kokkos::complex<T>> {};

template <class T, std::size_t N>
struct ScalarsOf<std::array<T, N>> {
  static constexpr ScalarKind kind = ScalarsOf<T>::kind;
  static constexpr std::size_t count = N * ScalarsOf<T>::count;
};

template <class T, std::size_t N>
struct ScalarsOf<Kokkos::Array<T, N>> : ScalarsOf<std::array<T, N>> {};

template <class T>
constexpr Element element_of() {
  static_assert(!std::is_const_v<T>, "an exchange writes to its fields, so they cannot be const");
  static_assert(std::is_trivially_copyable_v<T>, "a field's elements must be trivially copyable");
  return {sizeof(T), ScalarsOf<T>::count, ScalarsOf<T>::kind};
}

}  // namespace selvage::detail
