#pragma once

#include <selvage/comm/detail/engine/batch_end.hpp>
#include <selvage/core/detail/lane_table.hpp>

#include <Kokkos_Core.hpp>

namespace selvage::detail {

/// A device's kernel for a stage whose blocks only add reals, with no factor, list or conversion.
struct SumKernel {
  Addresses addresses;
  BlockCopy const* later_blocks;

  static bool takes(BlockCopy const& block) {
    Action const action = block.action;
    return action.op == Op::add && action.constant == 0 && !block.is_listed() &&
           (action.scalars == Scalars::f32 || action.scalars == Scalars::f64);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Range const& /*all*/, BatchedBlock const& tag,
                                              Lane lane) const {
    for (; tag.batches > lane.index; lane.index += lane.count) {
      PointBatch const batch = tag.batch(lane.index);
      if (tag.block.action.scalars == Scalars::f64) {
        add<double>(tag, batch);
      } else {
        add<float>(tag, batch);
      }
    }
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add(BatchedBlock const& tag, PointBatch const& batch) const {
    BlockCopy const& first = tag.block;
    auto const to = BatchEnd<false>::to(addresses, first, batch);
    if (!batch.has(1)) return add_to_point(*reinterpret_cast<T*>(to[0]), tag, batch);
    T values[long_batch]{};
    for (int m = 0; m < long_batch; ++m)
      if (batch.has(m)) values[m] = *reinterpret_cast<T const*>(to[m]);
    for (int b = 0; b <= tag.later; ++b) {
      auto const from = source(tag, b, batch);
      T terms[long_batch]{};
      for (int m = 0; m < long_batch; ++m)
        if (batch.has(m)) terms[m] = *reinterpret_cast<T const*>(from[m]);
      for (int m = 0; m < long_batch; ++m) values[m] += terms[m];
    }
    for (int m = 0; m < long_batch; ++m)
      if (batch.has(m)) *reinterpret_cast<T*>(to[m]) = values[m];
  }

  /// A small sum lasts as long as a corner takes to get its terms, so it loads several at once.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add_to_point(T& point, BatchedBlock const& tag,
                                                PointBatch const& batch) const {
    T value = point;
    int const count = tag.later + 1;
    for (int b = 0; b < count; b += long_batch) {
      T terms[long_batch]{};
      for (int m = 0; m < long_batch; ++m)
        if (b + m < count) terms[m] = *reinterpret_cast<T const*>(source(tag, b + m, batch)[0]);
      for (int m = 0; m < long_batch; ++m)
        if (b + m < count) value += terms[m];
    }
    point = value;
  }

  KOKKOS_FORCEINLINE_FUNCTION BatchEnd<false> source(BatchedBlock const& tag, int term,
                                                     PointBatch const& batch) const {
    return BatchEnd<false>::from(addresses, tag.member(term, later_blocks), batch);
  }
};

/// That is 64 registers.
template <>
inline constexpr int resident_blocks<SumKernel> = 4;

}  // namespace selvage::detail
