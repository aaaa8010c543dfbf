#pragma once

#include <selvage/comm/detail/engine/copy_kernel.hpp>
#include <selvage/comm/detail/engine/scalar_ops.hpp>

#include <type_traits>

namespace selvage::detail {

/// A device's kernel for any stage, and so for those in which some blocks add, scale or convert.
struct ArithmeticKernel {
  Addresses addresses;
  BlockCopy const* later_blocks;
  Constants constants;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Range const& /*all*/, BatchedBlock const& tag,
                                              Lane lane) const {
    for (; tag.batches > lane.index; lane.index += lane.count) run_batch(tag, lane.index);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void run_batch(BatchedBlock const& tag, int number) const {
    PointBatch const batch = BatchedBlock(tag).batch(number);
    if (tag.block.action.op == Op::copy)
      return tag.any_is_listed ? copy_batch<false, true>(addresses, tag.block, batch)
                               : copy_batch<false, false>(addresses, tag.block, batch);
    // Reals with no lists are by far the commonest, so they alone have a loop that looks for none.
    Scalars const scalars = without_conversion(tag.block.action.scalars);
    if (scalars == Scalars::f64 && !tag.any_is_listed) return combine<double, false>(tag, batch);
    if (scalars == Scalars::f32 && !tag.any_is_listed) return combine<float, false>(tag, batch);
    with_types(scalars, [&]<class To, class From>(Types<To, From> /*types*/) {
      if constexpr (std::is_same_v<To, From>) combine<To, true>(tag, batch);
    });
  }

  /// The destinations stay in registers while they take their terms.
  template <class T, bool MayBeListed>
  KOKKOS_FORCEINLINE_FUNCTION void combine(BatchedBlock const& tag, PointBatch const& batch) const {
    constexpr int most = MayBeListed ? batch_of_scalars(sizeof(T)) : long_batch;
    BlockCopy const& first = tag.block;
    auto const to = BatchEnd<MayBeListed>::to(addresses, first, batch);
    bool const overwrites = first.action.op == Op::assign || first.action.op == Op::affine ||
                            first.action.op == Op::set_to_constant;
    T values[most]{};
    for (int m = 0; m < most; ++m)
      if (batch.has(m) && !overwrites) values[m] = *reinterpret_cast<T const*>(to[m]);
    for (int b = 0; b <= tag.later; ++b)
      take_terms<MayBeListed>(tag.member(b, later_blocks), batch, values);
    for (int m = 0; m < most; ++m)
      if (batch.has(m)) *reinterpret_cast<T*>(to[m]) = values[m];
  }

  template <bool MayBeListed, class T, int Most>
  KOKKOS_FORCEINLINE_FUNCTION void take_terms(BlockCopy const& block, PointBatch const& batch,
                                              T (&values)[Most]) const {
    Action const action = block.action;
    auto const from = BatchEnd<MayBeListed>::from(addresses, block, batch);
    T terms[Most]{};
    for (int m = 0; m < Most; ++m)
      if (batch.has(m)) terms[m] = read_as<T>(action.scalars, from[m]);
    if (action.constant == 0 && action.op == Op::add) {
      for (int m = 0; m < Most; ++m) apply_op(Op::add, values[m], terms[m], nullptr);
    } else if (action.constant == 0) {
      for (int m = 0; m < Most; ++m) apply_op(action.op, values[m], terms[m], nullptr);
    } else if (action.op == Op::affine) {
      for (int m = 0; m < Most; ++m)
        apply_affine(values[m], terms[m], constants.of(action), constants.of(action, 1));
    } else {
      Constant const constant = constants.of(action);
      for (int m = 0; m < Most; ++m) apply_op(action.op, values[m], terms[m], &constant);
    }
  }
};

/// That is 64 registers.
template <>
inline constexpr int resident_blocks<ArithmeticKernel> = 4;

}  // namespace selvage::detail
