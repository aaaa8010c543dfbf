#pragma once

// A host tests 32 items at a time, in loops without branches that compile to SIMD. Each test gives
// a mask with a bit for each item.

#include <selvage/comm/detail/engine/item_columns.hpp>
#include <selvage/core/detail/cache_line.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>

namespace selvage::detail {

inline constexpr int marked_at_once = 32;
inline constexpr int listed_at_once = 2 * marked_at_once;

/// The bits of the items for which `holds(k)` is true of any of their `Each` values in a row. A
/// lane is as wide as a T.
template <class T, int Each = 1, class Predicate>
std::uint32_t mask_where(Predicate const& holds) {
  using Lane = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  // Not every instruction set shifts each lane by a count of its own.
  static constexpr auto bits = [] {
    std::array<Lane, std::size_t{Each} * marked_at_once> each{};
    for (int k = 0; k < Each * marked_at_once; ++k) each[k] = Lane{1} << (k / Each);
    return each;
  }();
  Lane mask = 0;
  for (int k = 0; k < Each * marked_at_once; ++k) mask |= -static_cast<Lane>(holds(k)) & bits[k];
  return static_cast<std::uint32_t>(mask);
}

template <class T>
std::uint32_t mask_of_other_values(Strided const& values, int first, T usual) {
  if (values.stride != sizeof(T))
    return mask_where<T>([&](int k) { return values.at<T>(first + k) != usual; });
  T const* const block = &values.at<T>(first);
  return mask_where<T>([&](int k) { return block[k] != usual; });
}

/// Calls `visit(batch)` with the items of a range that are marked, in order. `marks_of(first)` is
/// the mask of a block, and `is_marked(item)` serves for the few after the last.
template <class MarksOf, class IsMarked, class Visit>
void for_each_marked(int begin, int end, MarksOf const& marks_of, IsMarked const& is_marked,
                     Visit const& visit) {
  // Where a loop over a mask's bits ends cannot be predicted, unless it takes several at a step.
  constexpr int step = 4;
  // A batch's positions are to be still in the cache.
  constexpr int longest_span = 8192;
  int listed[listed_at_once + marked_at_once + step];
  int count = 0;
  for (int last_visit = begin; begin < end;) {
    std::uint32_t mask = 0;
    int const size = std::min(marked_at_once, end - begin);
    if (size == marked_at_once) mask = marks_of(begin);
    for (int k = 0; k < size % marked_at_once; ++k)
      mask |= std::uint32_t{is_marked(begin + k)} << k;
    int* next = listed + count;
    count += std::popcount(mask);
    do {
      for (int k = 0; k < step; ++k, mask &= mask - 1)
        *next++ = begin + std::countr_zero(mask | 1U << 31U);
    } while (mask != 0);
    begin += size;

    while (count >= listed_at_once ||
           (count > 0 && (begin == end || begin - last_visit > longest_span))) {
      int const taken = std::min(count, listed_at_once);
      visit(std::span<int const>(listed, taken));
      std::copy(listed + taken, listed + count, listed);
      count -= taken;
      last_visit = begin;
    }
  }
}

/// Tells which positions are outside some Bounds, as NaN is.
template <class Real>
class BlockOfPositions {
 public:
  BlockOfPositions(Coordinates const& positions, int dim, int count) : dim_(dim) {
    for (int d = 0; d < dim; ++d) {
      x_[d] = positions.axes[d].in_array;
      are_apart_ &= x_[d].stride == size;
      are_interleaved_ &= x_[d].stride == dim * size && x_[d].data == x_[0].data + d * size;
    }
    constexpr std::int64_t cached_bytes = 1 << 20;
    if (std::int64_t{count} * dim * size > cached_bytes)
      last_to_prefetch_ = count - ahead - marked_at_once;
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

  /// The same with each one's own, where a slot that is no box's has that after the last box's.
  std::uint32_t outside(Bounds const* by_slot, int boxes, Strided const& slots, int first) const {
    if (dim_ == 3) return ~inside_own<3>(by_slot, boxes, slots, first);
    return dim_ == 2 ? ~inside_own<2>(by_slot, boxes, slots, first)
                     : ~inside_own<1>(by_slot, boxes, slots, first);
  }

  /// A processor's own prefetch stops at each page, and while a thread attends to what it has
  /// found.
  void prefetch_after(int first) const {
    if (first > last_to_prefetch_) return;
    for (int d = 0; d < (are_apart_ ? dim_ : 1); ++d)
      for (std::int64_t at = 0; at < marked_at_once * x_[d].stride;
           at += std::max<std::int64_t>(x_[d].stride, cache_line_bytes))
        __builtin_prefetch(x_[d].address(first + ahead) + at, 0, 2);
  }

 private:
  static constexpr std::int64_t size = sizeof(Real);
  static constexpr int ahead = 8 * marked_at_once;

  template <int Dim>
  std::uint32_t inside_own(Bounds const* by_slot, unsigned boxes, Strided const& slots,
                           int first) const {
    // The bounds are first laid out as the positions are, so that one SIMD loop compares them all.
    constexpr int values = Dim * marked_at_once;
    double lo[values];
    double hi[values];
    for (int k = 0; k < marked_at_once; ++k) {
      Bounds const& bounds = by_slot[std::min(slots.at<unsigned>(first + k), boxes)];
      std::copy_n(bounds.lo, Dim, lo + Dim * k);
      std::copy_n(bounds.hi, Dim, hi + Dim * k);
    }
    Real gathered[values];
    Real const* x = &x_[0].template at<Real>(first);
    if (!are_interleaved_) {
      for (int k = 0; k < marked_at_once; ++k)
        for (int d = 0; d < Dim; ++d) gathered[Dim * k + d] = x_[d].template at<Real>(first + k);
      x = gathered;
    }
    return ~mask_where<double, Dim>([&](int v) { return !is_within<double>(x[v], lo[v], hi[v]); });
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
  int last_to_prefetch_ = -1;
  bool are_apart_ = true;
  bool are_interleaved_ = true;
};

}  // namespace selvage::detail
