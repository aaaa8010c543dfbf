#include "rows.hpp"

#include <selvage/comm/detail/arithmetic_kernel.hpp>

#include <cstring>

namespace selvage::detail {
namespace {

template <class Real, int Length>
void add_fixed(std::byte* to, std::byte const* from) {
  Real sum[Length];
  Real term[Length];
  std::memcpy(sum, to, sizeof sum);
  std::memcpy(term, from, sizeof term);
  for (int i = 0; i < Length; ++i) sum[i] += term[i];
  std::memcpy(to, sum, sizeof sum);
}

/// A plain sum is by far the commonest, so it alone has loops made for the length of its rows.
template <class Real>
void add_rows(Ends const& ends, BlockCopy const& block, Point<4> const& extents) {
  std::size_t const length =
      (static_cast<std::size_t>(extents[0]) << block.to_shift) / sizeof(Real);
  if (length == 1)
    return for_each_row(ends, block, extents,
                        [](auto* to, auto* from) { add_fixed<Real, 1>(to, from); });
  if (length == 2)
    return for_each_row(ends, block, extents,
                        [](auto* to, auto* from) { add_fixed<Real, 2>(to, from); });
  for_each_row(ends, block, extents, [length](std::byte* to, std::byte const* from) {
    constexpr std::size_t size = sizeof(Real);
    std::size_t const end = length * size;
    std::size_t at = 0;
    for (; at + 4 * size <= end; at += 4 * size) add_fixed<Real, 4>(to + at, from + at);
    if (length % 4 >= 2) add_fixed<Real, 2>(to + at, from + at);
    if (length % 2 == 1) add_fixed<Real, 1>(to + end - size, from + end - size);
  });
}

// A device compiler wants the lambda to be as callable on a device as `with_types` is.
KOKKOS_FUNCTION void apply_to_rows(Addresses const& addresses, BlockCopy const block,
                                   Box<4> const& part, Constant const* constant) {
  std::int64_t const length = part.extent(0);
  with_types(block.action.scalars, [&](auto types) {
    walk_rows<Kokkos::LayoutLeft>(part, [&](int begin, int /*end*/, auto const& point_at) {
      RowPair const row = Ends(addresses, block, point_at(begin)).row(block, 0, 0, 0);
      for (std::int64_t i = 0; i < length; ++i)
        types.apply(block.action.op, row.to + (i << block.to_shift),
                    row.from + (i << block.from_shift), constant);
    });
  });
}

}  // namespace

void combine_rows(Addresses const& addresses, BlockCopy const* blocks, int count,
                  Constant const* constants, Box<4> const& part) {
  if (blocks->action.op == Op::copy) return copy_rows(addresses, *blocks, part);
  Point<4> const extents = part.hi - part.lo;
  for (BlockCopy const* block = blocks; block != blocks + count; ++block) {
    Ends const ends(addresses, *block, part.lo);
    auto const [op, scalars, constant] = block->action;
    bool const plain_sum = op == Op::add && constant == 0;
    if (plain_sum && (scalars == Scalars::f64 || scalars == Scalars::c64)) {
      add_rows<double>(ends, *block, extents);
    } else if (plain_sum && (scalars == Scalars::f32 || scalars == Scalars::c32)) {
      add_rows<float>(ends, *block, extents);
    } else {
      apply_to_rows(addresses, *block, part, constant != 0 ? constants + constant : nullptr);
    }
  }
}

}  // namespace selvage::detail
