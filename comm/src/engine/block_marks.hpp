#pragma once

// A host tests 32 items at a time, in loops without branches that compile to SIMD. Each test gives
// a mask with a bit for each item.

#include <selvage/comm/detail/engine/item_columns.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace selvage::detail {

inline constexpr int marked_at_once = 32;

/// The bits of the items for which `holds(k)` is true. A lane is as wide as a T.
template <class T, class Predicate>
std::uint32_t mask_where(Predicate const& holds) {
  using Lane = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  // Not every instruction set shifts each lane by a count of its own.
  static constexpr auto bits = [] {
    std::array<Lane, marked_at_once> each{};
    for (int k = 0; k < marked_at_once; ++k) each[k] = Lane{1} << k;
    return each;
  }();
  Lane mask = 0;
#pragma GCC unroll 1
  for (int k = 0; k < marked_at_once; ++k) mask |= -static_cast<Lane>(holds(k)) & bits[k];
  return static_cast<std::uint32_t>(mask);
}

template <class T>
std::uint32_t mask_of_other_values(Strided const& values, int first, T usual) {
  if (values.stride != sizeof(T))
    return mask_where<T>([&](int k) { return values.at<T>(first + k) != usual; });
  T const* const block = &values.at<T>(first);
  return mask_where<T>([&](int k) { return block[k] != usual; });
}

template <class Visit>
void for_each_bit(std::uint32_t mask, Visit const& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

/// Tells which positions are outside some Bounds, as NaN is.
template <class Real>
class BlockOfPositions {
 public:
  BlockOfPositions(Coordinates const& positions, int dim) : dim_(dim) {
    for (int d = 0; d < dim; ++d) {
      x_[d] = positions.axes[d].in_array;
      are_apart_ &= x_[d].stride == size;
      are_interleaved_ &= x_[d].stride == dim * size && x_[d].data == x_[0].data + d * size;
    }
  }

  std::uint32_t outside(Bounds const& bounds, int first) const {
    if (are_interleaved_ && dim_ == 3) return ~inside_all<3>(bounds, first);
    if (are_interleaved_ && dim_ == 2) return ~inside_all<2>(bounds, first);
    std::uint32_t inside = ~0U;
    for (int d = 0; d < dim_; ++d) {
      auto const lo = static_cast<Real>(bounds.lo[d]);
      auto const hi = static_cast<Real>(bounds.hi[d]);
      Strided const block{x_[d].address(first), x_[d].stride};
      Real const* const x = &block.at<Real>(0);
      inside &= are_apart_
                    ? mask_where<Real>([&](int k) { return is_within(x[k], lo, hi); })
                    : mask_where<Real>([&](int k) { return is_within(block.at<Real>(k), lo, hi); });
    }
    return ~inside;
  }

 private:
  static constexpr std::int64_t size = sizeof(Real);

  static bool is_within(Real x, Real lo, Real hi) {
    bool is_inside = lo <= x;
    is_inside &= x < hi;
    return is_inside;
  }

  template <int Dim>
  std::uint32_t inside_all(Bounds const& bounds, int first) const {
    Real lo[Dim];
    Real hi[Dim];
    for (int d = 0; d < Dim; ++d) {
      lo[d] = static_cast<Real>(bounds.lo[d]);
      hi[d] = static_cast<Real>(bounds.hi[d]);
    }
    Real const* const x = &x_[0].template at<Real>(first);
    return mask_where<Real>([&](int k) {
      bool is_inside = true;
      for (int d = 0; d < Dim; ++d) is_inside &= is_within(x[Dim * k + d], lo[d], hi[d]);
      return is_inside;
    });
  }

  int dim_;
  Strided x_[3];
  bool are_apart_ = true;
  bool are_interleaved_ = true;
};

}  // namespace selvage::detail
