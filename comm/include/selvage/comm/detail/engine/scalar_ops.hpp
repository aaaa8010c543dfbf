#pragma once

#include <selvage/comm/detail/engine/block_copy.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace selvage::detail {

/// Unlike Kokkos::complex, it asks for no more alignment than std::complex has.
template <class Real>
struct Complex {
  Real re;
  Real im;
};

using Constant = Complex<double>;

/// An exchange's factors and boundary values. A few travel with the launch.
struct Constants {
  static constexpr int most_in_launch = 8;

  Constant in_launch[most_in_launch];
  Constant const* table;  ///< null unless there are more

  /// By value, since a GPU copies all of a launch's arguments for a thread that points into them.
  KOKKOS_FORCEINLINE_FUNCTION Constant of(Action action, int later = 0) const {
    int const index = action.constant - 1 + later;
    if (table != nullptr) return {table[index].re, table[index].im};
    return {in_launch[index].re, in_launch[index].im};
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void apply_op(Op op, T& to, T from, Constant const* constant) {
  // Integers wrap round, where a signed overflow would be undefined.
  using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  using Whole = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
  auto const number = static_cast<Wide>(static_cast<Whole>(constant != nullptr ? constant->re : 1));
  if (constant != nullptr) from = static_cast<T>(static_cast<Wide>(from) * number);
  if (op == Op::assign) to = from;
  if (op == Op::add) to = static_cast<T>(static_cast<Wide>(to) + static_cast<Wide>(from));
  if (op == Op::min || op == Op::max) {
    if (op == Op::min ? from < to : from > to) to = from;
    // A NaN wins, and then stays, since nothing is less or more than it.
    if constexpr (std::is_floating_point_v<T>) {
      if (Kokkos::isnan(from)) to = from;
    }
  }
  if (op == Op::set_to_constant) to = static_cast<T>(number);
  if constexpr (std::is_floating_point_v<T>) {
    if (op == Op::divide_by_constant) to /= number;
  }
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void apply_op(Op op, Complex<Real>& to, Complex<Real> from,
                                          Constant const* constant) {
  if (constant == nullptr || constant->im == 0) {
    apply_op(op, to.re, from.re, constant);
    apply_op(op, to.im, from.im, constant);
    if (op == Op::set_to_constant) to.im = 0;
    return;
  }
  auto const re = static_cast<Real>(constant->re);
  auto const im = static_cast<Real>(constant->im);
  if (op == Op::set_to_constant) {
    to = {re, im};
  } else {
    apply_op<Real>(op, to.re, from.re * re - from.im * im, nullptr);
    apply_op<Real>(op, to.im, from.re * im + from.im * re, nullptr);
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void apply_affine(T& to, T from, Constant const& slope,
                                              Constant const& offset) {
  T term{};
  apply_op(Op::set_to_constant, term, term, &offset);
  apply_op(Op::assign, to, from, &slope);
  apply_op(Op::add, to, term, nullptr);
}

template <class To, class From = To>
struct Types {
  using Destination = To;

  KOKKOS_FORCEINLINE_FUNCTION static To read(std::byte const* from) {
    From const& source = *reinterpret_cast<From const*>(from);
    if constexpr (std::is_arithmetic_v<To>) {
      return static_cast<To>(source);
    } else {
      return {static_cast<decltype(To::re)>(source.re), static_cast<decltype(To::re)>(source.im)};
    }
  }
};

/// Reads a source of either precision as a `To`.
template <class To>
KOKKOS_FORCEINLINE_FUNCTION To read_as(Scalars scalars, std::byte const* from) {
  auto const read_either = [&]<class Other>(Types<To, Other> other, Scalars if_other) {
    return scalars == if_other ? other.read(from) : Types<To>::read(from);
  };
  if constexpr (std::is_same_v<To, float>) {
    return read_either(Types<To, double>{}, Scalars::f32_from_f64);
  } else if constexpr (std::is_same_v<To, double>) {
    return read_either(Types<To, float>{}, Scalars::f64_from_f32);
  } else if constexpr (std::is_same_v<To, Complex<float>>) {
    return read_either(Types<To, Complex<double>>{}, Scalars::c32_from_c64);
  } else if constexpr (std::is_same_v<To, Complex<double>>) {
    return read_either(Types<To, Complex<float>>{}, Scalars::c64_from_c32);
  } else {
    return Types<To>::read(from);
  }
}

/// The destination's type alone.
KOKKOS_FORCEINLINE_FUNCTION Scalars without_conversion(Scalars scalars) {
  if (scalars == Scalars::f32_from_f64) return Scalars::f32;
  if (scalars == Scalars::f64_from_f32) return Scalars::f64;
  if (scalars == Scalars::c32_from_c64) return Scalars::c32;
  return scalars == Scalars::c64_from_c32 ? Scalars::c64 : scalars;
}

template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void with_types(Scalars scalars, Visit const& visit) {
  using C32 = Complex<float>;
  using C64 = Complex<double>;
  // clang-format off
  switch (scalars) {
    case Scalars::i8: return visit(Types<std::int8_t>{});
    case Scalars::i16: return visit(Types<std::int16_t>{});
    case Scalars::i32: return visit(Types<std::int32_t>{});
    case Scalars::i64: return visit(Types<std::int64_t>{});
    case Scalars::u8: return visit(Types<std::uint8_t>{});
    case Scalars::u16: return visit(Types<std::uint16_t>{});
    case Scalars::u32: return visit(Types<std::uint32_t>{});
    case Scalars::u64: return visit(Types<std::uint64_t>{});
    case Scalars::f32: return visit(Types<float>{});
    case Scalars::f64: return visit(Types<double>{});
    case Scalars::c32: return visit(Types<C32>{});
    case Scalars::c64: return visit(Types<C64>{});
    case Scalars::f32_from_f64: return visit(Types<float, double>{});
    case Scalars::c32_from_c64: return visit(Types<C32, C64>{});
    case Scalars::f64_from_f32: return visit(Types<double, float>{});
    case Scalars::c64_from_c32: return visit(Types<C64, C32>{});
  }
  // clang-format on
}

}  // namespace selvage::detail
