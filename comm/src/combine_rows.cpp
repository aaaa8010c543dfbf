#include <selvage/comm/detail/arithmetic_kernel.hpp>

#include <cstring>

namespace selvage::detail {
namespace {

// The block is passed by value because a store could alias it, and force reloads.
template <class Row>
void for_each_row(Ends const ends, BlockCopy const block, Point<4> const extents, Row const& row) {
  for (std::int64_t l = 0; l < extents[3]; ++l) {
    for (std::int64_t k = 0; k < extents[2]; ++k) {
      std::byte* const to = ends.to + k * block.to_strides[1] + l * block.to_strides[2];
      std::byte* const from = ends.from + k * block.from_strides[1] + l * block.from_strides[2];
      for (std::int64_t j = 0; j < extents[1]; ++j)
        row(to + j * block.to_strides[0], from + j * block.from_strides[0]);
    }
  }
}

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
    std::size_t done = 0;
    auto const add = [&]<int Length>(std::integral_constant<int, Length>) {
      add_fixed<Real, Length>(to + done * sizeof(Real), from + done * sizeof(Real));
      done += Length;
    };
    while (length - done >= 4) add(std::integral_constant<int, 4>{});
    if (length - done >= 2) add(std::integral_constant<int, 2>{});
    if (length > done) add(std::integral_constant<int, 1>{});
  });
}

void apply_to_rows(Ends const& ends, BlockCopy const block, Point<4> const extents,
                   Constant const* constant) {
  with_types(block.action.scalars, [&](auto types) {
    for_each_row(ends, block, extents, [&](std::byte* to, std::byte const* from) {
      for (std::int64_t i = 0; i < extents[0]; ++i)
        types.apply(block.action.op, to + (i << block.to_shift), from + (i << block.from_shift),
                    constant);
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
      apply_to_rows(ends, *block, extents, constant != 0 ? constants + constant : nullptr);
    }
  }
}

}  // namespace selvage::detail
