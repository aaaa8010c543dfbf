#pragma once

#include <selvage/comm/detail/engine/level_blocks.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

/// Where child m of r lies from the centre of its parent, in the parent's lengths.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T child_position(int m, int ratio) {
  // A division would take a GPU as long as the rest of a child.
  T const half_a_child = ratio == 3 ? T{1} / 6 : T{0.125} * static_cast<T>(4 >> (ratio / 2));
  return static_cast<T>(2 * m + 1 - ratio) * half_a_child;
}

/// One coarse point of a block, with its children.
template <class T>
class Family {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Family(Addresses const& addresses, FamilyBlock const& block,
                                     Point<3> const& at)
      : block_(&block),
        at_(at),
        parent_(block.coarse.start<T>(addresses) + block.coarse.index(at)),
        fine_(block.fine.start<T>(addresses)) {
    for (int d = 0; d < 3; ++d) first_child_ += at[d] * ratio(d) * block.fine.strides[d];
  }

  KOKKOS_FORCEINLINE_FUNCTION FamilyBlock const& block() const { return *block_; }
  KOKKOS_FORCEINLINE_FUNCTION int ratio(int axis) const { return block_->ratio[axis]; }
  KOKKOS_FORCEINLINE_FUNCTION Point<3> cell() const { return block_->corner + at_; }

  KOKKOS_FORCEINLINE_FUNCTION T& coarse(Point<3> const& offset, int component) const {
    return parent_[block_->coarse.index(offset, component)];
  }

  KOKKOS_FORCEINLINE_FUNCTION T& child(Point<3> const& which, int component) const {
    return fine_[first_child_ + block_->fine.index(which, component)];
  }

  /// The nearest offset to a point that the store has.
  KOKKOS_FORCEINLINE_FUNCTION Point<3> clamped(Point<3> offset) const {
    for (int d = 0; d < 3; ++d) {
      int const least = -block_->readable[0][d] - at_[d];
      int const most = block_->loops.extent(d) - 1 + block_->readable[1][d] - at_[d];
      offset[d] = Kokkos::clamp(offset[d], least, most);
    }
    return offset;
  }

  KOKKOS_FORCEINLINE_FUNCTION Box<3> written() const { return block_->written(at_); }

  /// How many children lie on the point itself, along each axis.
  KOKKOS_FORCEINLINE_FUNCTION Point<3> within() const {
    Point<3> counts{};
    for (int d = 0; d < 3; ++d) counts[d] = block_->is_nodal[d] ? 1 : ratio(d);
    return counts;
  }

 private:
  FamilyBlock const* block_;
  Point<3> at_;
  T* parent_;
  T* fine_;
  std::int64_t first_child_ = 0;
};

template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_child(Box<3> const& children, Visit const& visit) {
  for (int k = children.lo[2]; k < children.hi[2]; ++k)
    for (int j = children.lo[1]; j < children.hi[1]; ++j)
      for (int i = children.lo[0]; i < children.hi[0]; ++i) visit(Point<3>{i, j, k});
}

/// Adds each term to its mirror image first, so that mirrored terms give the same bits.
template <class T, int Axis = 2, class Term>
KOKKOS_FORCEINLINE_FUNCTION T sum_in_pairs(Point<3> const& counts, Term const& term,
                                           Point<3> child = {}) {
  if constexpr (Axis < 0) {
    return term(child);
  } else {
    T sum = -0.0;
    for (int m = 0; 2 * m < counts[Axis]; ++m) {
      child[Axis] = m;
      T pair = sum_in_pairs<T, Axis - 1>(counts, term, child);
      child[Axis] = counts[Axis] - 1 - m;
      if (child[Axis] != m) pair += sum_in_pairs<T, Axis - 1>(counts, term, child);
      sum += pair;
    }
    return sum;
  }
}

/// A point with axes added, which are 0, or taken away.
template <int To, int From>
KOKKOS_FORCEINLINE_FUNCTION Point<To> with_axes(Point<From> const& point) {
  Point<To> other{};
  for (int d = 0; d < (To < From ? To : From); ++d) other[d] = point[d];
  return other;
}

}  // namespace selvage::detail
