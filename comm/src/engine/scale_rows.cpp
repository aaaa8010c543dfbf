#include "engine/rows.hpp"

namespace selvage::detail {

namespace {

/// Calls `apply(to, from)` for each scalar of rows that are only a few scalars long, as those of a
/// wall across the unit-stride axis are. Level 1 then runs within a cache line.
template <class Real, int Depth, class Apply>
void for_each_in_short_rows(RowPair plane, BlockCopy const& block, Point<4> const& extents,
                            Apply const apply) {
  constexpr int rows_ahead = 16;
  std::ptrdiff_t const to_next = block.to_strides[0];
  std::ptrdiff_t const from_next = block.from_strides[0];
  std::ptrdiff_t const to_row = block.to_strides[1];
  std::ptrdiff_t const from_row = block.from_strides[1];
  for (int planes = extents[3]; planes > 0; --planes) {
    RowPair at = plane;
    for (int rows = extents[2]; rows > 0; --rows) {
      ask_for_row<sizeof(Real), true>(at.to + rows_ahead * to_row, sizeof(Real));
      Real values[Depth];
      for (int i = 0; i < Depth; ++i)
        values[i] = *reinterpret_cast<Real const*>(at.from + i * from_next);
      for (int i = 0; i < Depth; ++i)
        apply(*reinterpret_cast<Real*>(at.to + i * to_next), values[i]);
      at = {at.to + to_row, at.from + from_row};
    }
    plane = {plane.to + block.to_strides[2], plane.from + block.from_strides[2]};
  }
}

template <class Real, class Apply>
void for_each_real(RowPair corner, BlockCopy const& block, Point<4> const& extents,
                   Apply const apply) {
  int const length = extents[0];
  if (length == 1 && extents[1] == 2)
    return for_each_in_short_rows<Real, 2>(corner, block, extents, apply);
  if (length == 1 && extents[1] == 3)
    return for_each_in_short_rows<Real, 3>(corner, block, extents, apply);
  if (length == 1 && extents[1] == 4)
    return for_each_in_short_rows<Real, 4>(corner, block, extents, apply);
  for_each_row(corner, block, extents, [=](RowPair at, RowPair ahead) {
    ask_for_rows<sizeof(Real)>(ahead, sizeof(Real));
    auto* const to = reinterpret_cast<Real*>(at.to);
    auto const* const from = reinterpret_cast<Real const*>(at.from);
    SELVAGE_DETAIL_INDEPENDENT
    for (int i = 0; i < length; ++i) apply(to[i], from[i]);
  });
}

template <class Real>
bool scale_block(Addresses const& addresses, BlockCopy const& block, Box<4> const& part,
                 Constants const& constants) {
  Action const action = block.action;
  auto const run = [&](auto const& apply) {
    for_each_real<Real>(corner_of(addresses, block, part), block, part.hi - part.lo, apply);
    return true;
  };
  if (action.constant == 0)
    return action.op == Op::assign && run([](Real& to, Real from) { to = from; });

  auto const number = static_cast<Real>(constants.of(action).re);
  if (action.op == Op::assign) return run([=](Real& to, Real from) { to = from * number; });
  if (action.op == Op::add) return run([=](Real& to, Real from) { to += from * number; });
  if (action.op == Op::set_to_constant) return run([=](Real& to, Real /*from*/) { to = number; });
  if (action.op != Op::affine) return false;
  auto const offset = static_cast<Real>(constants.of(action, 1).re);
  return run([=](Real& to, Real from) { to = from * number + offset; });
}

}  // namespace

bool scale_rows(Addresses const& addresses, BlockCopy const& block, Box<4> const& part,
                Constants const& constants) {
  if (block.is_listed()) return false;
  if (block.action.scalars == Scalars::f64)
    return scale_block<double>(addresses, block, part, constants);
  return block.action.scalars == Scalars::f32 &&
         scale_block<float>(addresses, block, part, constants);
}

}  // namespace selvage::detail
