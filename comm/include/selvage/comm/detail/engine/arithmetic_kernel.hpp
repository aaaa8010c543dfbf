#pragma once

#include <selvage/comm/detail/engine/copy_kernel.hpp>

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

  KOKKOS_FORCEINLINE_FUNCTION Constant const* of(Action action) const {
    if (action.constant == 0) return nullptr;
    return (table != nullptr ? table : in_launch) + (action.constant - 1);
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

template <class To, class From = To>
struct Types {
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Op op, std::byte* to, std::byte const* from,
                                                Constant const* constant) {
    From const& source = *reinterpret_cast<From const*>(from);
    To value;
    if constexpr (std::is_arithmetic_v<To>) {
      value = static_cast<To>(source);
    } else {
      value = {static_cast<decltype(To::re)>(source.re), static_cast<decltype(To::re)>(source.im)};
    }
    apply_op(op, *reinterpret_cast<To*>(to), value, constant);
  }
};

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

/// Runs a part of a group's blocks on a host thread.
void combine_rows(Addresses const& addresses, BlockCopy const* blocks, int count,
                  Constants const& constants, Box<4> const& share);

/// The kernel of a stage in which some blocks add, scale or convert.
template <Mapping How>
struct ArithmeticKernel {
  Addresses addresses;
  BlockCopy const* blocks;
  Constants constants;

  KOKKOS_FUNCTION void operator()(Box<4> const& part, BlockGroup const& group,
                                  [[maybe_unused]] Lane lane) const {
    if constexpr (How == Mapping::rows) {
      KOKKOS_IF_ON_HOST(
          (combine_rows(addresses, blocks + group.first, group.count, constants, part);))
    } else {
      if (blocks[group.first].action.op == Op::copy)
        return copy_in_lanes(addresses, blocks[group.first], part, lane);
      walk_in_lanes<Kokkos::LayoutLeft>(part, lane, [&](Point<4> const& at) {
        for (int b = group.first; b < group.first + group.count; ++b) {
          RowPair const ends = Ends(addresses, blocks[b], at).row(blocks[b], 0, 0, 0);
          Action const action = blocks[b].action;
          Constant const* const constant = constants.of(action);
          with_types(action.scalars,
                     [&](auto types) { types.apply(action.op, ends.to, ends.from, constant); });
        }
      });
    }
  }
};

}  // namespace selvage::detail
