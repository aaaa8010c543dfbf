#pragma once

#include <selvage/comm/detail/engine/addresses.hpp>
#include <selvage/comm/detail/engine/batched_block.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace selvage::detail {

/// Where a batch's points are at one end of a block.
///
/// No pointer here is null for "none". For sm_90, ptxas 13.0 may test such a pointer a cycle before
/// its zero has been written.
template <bool MayBeListed>
class BatchEnd {
 public:
  KOKKOS_FORCEINLINE_FUNCTION static BatchEnd to(Addresses const& addresses, BlockCopy const& block,
                                                 PointBatch const& batch) {
    return {batch,
            addresses.to(block),
            block.to_shift,
            block.to_strides,
            addresses.indices,
            block.to_listed ? block.to_list : no_list};
  }

  KOKKOS_FORCEINLINE_FUNCTION static BatchEnd from(Addresses const& addresses,
                                                   BlockCopy const& block,
                                                   PointBatch const& batch) {
    return {batch,
            addresses.from(block),
            block.from_shift,
            block.from_strides,
            addresses.indices,
            block.from_listed ? block.from_list : no_list};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::byte* operator[](int m) const {
    int steps = m * spacing_;
    if (MayBeListed && list_ != no_list) steps = indices_[list_ + steps];
    return first_ + std::int64_t{steps} * stride_;
  }

  /// They tell how all its points are aligned.
  KOKKOS_FORCEINLINE_FUNCTION unsigned low_bits() const {
    return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(first_));
  }

 private:
  static constexpr int no_list = -1;

  /// Rows have `1 << shift` bytes a point, and `list` is where the end's indices start.
  KOKKOS_FORCEINLINE_FUNCTION BatchEnd(PointBatch const& batch, std::byte* start, int shift,
                                       int const (&strides)[3], int const* indices, int list)
      : first_(start + (batch.first[0] << shift) + std::int64_t{batch.first[2]} * strides[1] +
               std::int64_t{batch.first[3]} * strides[2]),
        stride_(1 << shift),
        spacing_(batch.spacing),
        indices_(indices) {
    // Indexing by the level would put the whole tag on a GPU thread's stack.
    for (int l = 1; l < 4; ++l) {
      int const stride = strides[l - 1];
      stride_ = l == batch.level ? stride : stride_;
    }
    int row = batch.first[1];
    if (MayBeListed && list != no_list) {
      if (batch.level == 1) list_ = list + row;
      row = batch.level == 1 ? 0 : indices[list + row];
    }
    first_ += std::int64_t{row} * strides[0];
  }

  std::byte* first_;
  int stride_;
  int spacing_;
  int const* indices_;
  int list_ = no_list;  // unless the batch runs along the list
};

}  // namespace selvage::detail
