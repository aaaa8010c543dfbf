#include "engine/rows.hpp"

#include <cstdint>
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

template <class Real, int Length>
constexpr auto row_of_length = [](RowPair at, auto... ahead) {
  (ask_for_rows<Length * sizeof(Real)>(ahead, Length * sizeof(Real)), ...);
  add_fixed<Real, Length>(at.to, at.from);
};

template <class Real, std::size_t MostBytes>
auto row_up_to(std::size_t bytes) {
  return [bytes](RowPair at, auto... ahead) {
    constexpr std::size_t size = sizeof(Real);
    (ask_for_rows<MostBytes>(ahead, bytes), ...);
    std::size_t done = 0;
    for (; done + 4 * size <= bytes; done += 4 * size)
      add_fixed<Real, 4>(at.to + done, at.from + done);
    if (bytes / size % 4 >= 2) add_fixed<Real, 2>(at.to + done, at.from + done);
    if (bytes / size % 2 == 1) add_fixed<Real, 1>(at.to + bytes - size, at.from + bytes - size);
  };
}

/// A plain sum is by far the commonest, so it alone has loops made for the length of its rows.
template <class Real, class Walk>
void add_rows(std::size_t bytes, Walk const& walk) {
  constexpr std::size_t size = sizeof(Real);
  if (bytes == size) return walk(row_of_length<Real, 1>);
  if (bytes == 2 * size) return walk(row_of_length<Real, 2>);
  if (bytes == 4 * size) return walk(row_of_length<Real, 4>);
  if (bytes <= 2 * cache_line_bytes) return walk(row_up_to<Real, 2 * cache_line_bytes>(bytes));
  if (bytes <= longest_short_row) return walk(row_up_to<Real, longest_short_row>(bytes));
  walk(row_up_to<Real, SIZE_MAX>(bytes));
}

template <class Real>
[[gnu::flatten]] void add_block(Addresses const& addresses, BlockCopy const& block,
                                Box<4> const& part) {
  Point<4> const extents = part.hi - part.lo;
  std::size_t const bytes = static_cast<std::size_t>(extents[0]) << block.to_shift;
  if (block.is_listed()) {
    add_rows<Real>(bytes, [&](auto const& row) {
      for_each_listed_row({addresses, block, part.lo}, block, extents, row);
    });
  } else {
    add_rows<Real>(bytes, [&](auto const& row) {
      for_each_row(corner_of(addresses, block, part), block, extents, row);
    });
  }
}

// A device compiler wants the lambda to be as callable on a device as `with_types` is.
KOKKOS_FUNCTION void apply_to_rows(Addresses const& addresses, BlockCopy const block,
                                   Box<4> const& part, Constants const& constants) {
  Action const action = block.action;
  Constant const first = action.constant != 0 ? constants.of(action) : Constant{};
  Constant const second = action.op == Op::affine ? constants.of(action, 1) : Constant{};
  std::int64_t const length = part.extent(0);
  with_types(action.scalars, [&](auto types) {
    using To = typename decltype(types)::Destination;
    walk_rows<Kokkos::LayoutLeft>(part, [&](int begin, int /*end*/, auto const& point_at) {
      RowPair const row = Ends(addresses, block, point_at(begin)).row(block, 0, 0, 0);
      for (std::int64_t i = 0; i < length; ++i) {
        To& to = *reinterpret_cast<To*>(row.to + (i << block.to_shift));
        To const from = types.read(row.from + (i << block.from_shift));
        action.op == Op::affine
            ? apply_affine(to, from, first, second)
            : apply_op(action.op, to, from, action.constant != 0 ? &first : nullptr);
      }
    });
  });
}

}  // namespace

void combine_rows(Addresses const& addresses, BlockCopy const* blocks, int count,
                  Constants const& constants, Box<4> const& share) {
  if (blocks->action.op == Op::copy) return copy_rows(addresses, *blocks, share);
  if (blocks->grouping == Grouping::begins_pair &&
      reflect_rows(addresses, blocks, share, constants))
    return;
  for (BlockCopy const* block = blocks; block != blocks + count; ++block) {
    Box<4> const part = blocks->grouping == Grouping::begins_uncut ? block->box() : share;
    auto const [op, scalars, constant] = block->action;
    bool const plain_sum = op == Op::add && constant == 0;
    if (plain_sum && (scalars == Scalars::f64 || scalars == Scalars::c64)) {
      add_block<double>(addresses, *block, part);
    } else if (plain_sum && (scalars == Scalars::f32 || scalars == Scalars::c32)) {
      add_block<float>(addresses, *block, part);
    } else if (!scale_rows(addresses, *block, part, constants)) {
      apply_to_rows(addresses, *block, part, constants);
    }
  }
}

}  // namespace selvage::detail
