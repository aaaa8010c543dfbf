#include "engine/rows.hpp"

#include <array>
#include <cstring>
#include <functional>

namespace selvage::detail {

namespace {

/// What an assignment does to a real. Adding -0 changes no number.
template <class Real>
struct Affine {
  Affine(Action action, Constants const& constants)
      : slope(action.constant == 0 ? 1 : static_cast<Real>(constants.of(action).re)),
        offset(static_cast<Real>(action.op == Op::affine ? constants.of(action, 1).re : -0.0)) {}

  Real operator()(Real value) const { return value * slope + offset; }

  Real slope;
  Real offset;
};

/// Both walls across the unit-stride axis, row by row. One row's end and the next one's start are
/// in the same cache lines.
template <class Real, int Depth, class Map>
void reflect_both_ends(std::array<RowPair, 2> const& ends, BlockCopy const& block,
                       Point<4> const& extents, std::array<Map, 2> const maps) {
  constexpr int level = Depth == 1 ? 0 : 1;
  constexpr int rows_ahead = 24;
  std::ptrdiff_t const row = block.to_strides[level];
  std::ptrdiff_t const plane = block.to_strides[level + 1];
  int const rows = extents[level + 1];
  for (std::ptrdiff_t k = 0; k < extents[level + 2]; ++k) {
    std::ptrdiff_t at = k * plane;
    for (int j = 0; j < rows; ++j, at += row) {
      ask_for_row<sizeof(Real), true>(ends[0].from + at + rows_ahead * row, sizeof(Real));
      ask_for_row<sizeof(Real), true>(ends[1].from + at + rows_ahead * row, sizeof(Real));
      for (int side = 0; side < 2; ++side) {
        Real const* const from = reinterpret_cast<Real const*>(ends[side].from + at);
        Real values[Depth];
        for (int i = 0; i < Depth; ++i) values[i] = maps[side](from[-i]);
        std::memcpy(ends[side].to + at, values, sizeof values);
      }
    }
  }
}

template <class Real>
void reflect_pair(Addresses const& addresses, BlockCopy const* pair, Box<4> const& part,
                  Constants const& constants) {
  std::array const ends{corner_of(addresses, pair[0], part), corner_of(addresses, pair[1], part)};
  Point<4> const extents = part.hi - part.lo;
  auto const run = [&](auto const& maps) {
    int const depth = reflected_depth(pair[0]) == 1 ? 1 : extents[1];
    if (depth == 1) return reflect_both_ends<Real, 1>(ends, pair[0], extents, maps);
    if (depth == 2) return reflect_both_ends<Real, 2>(ends, pair[0], extents, maps);
    if (depth == 3) return reflect_both_ends<Real, 3>(ends, pair[0], extents, maps);
    reflect_both_ends<Real, 4>(ends, pair[0], extents, maps);
  };
  if (pair[0].action.constant == 0 && pair[1].action.constant == 0)
    return run(std::array<std::identity, 2>{});
  run(std::array{Affine<Real>(pair[0].action, constants), Affine<Real>(pair[1].action, constants)});
}

template <class Real, class Apply>
void for_each_real(RowPair corner, BlockCopy const& block, Point<4> const& extents,
                   Apply const apply) {
  int const length = extents[0];
  std::size_t const bytes = length * sizeof(Real);
  if (length == 1)
    return for_each_row(corner, block, extents, [=](RowPair at, RowPair ahead) {
      ask_for_row<sizeof(Real), true>(ahead.to, sizeof(Real));
      apply(*reinterpret_cast<Real*>(at.to), *reinterpret_cast<Real const*>(at.from));
    });

  for_each_row(corner, block, extents, [=](RowPair at, RowPair ahead) {
    if (bytes <= longest_short_row) ask_for_rows<longest_short_row>(ahead, bytes);
    auto* const to = reinterpret_cast<Real*>(at.to);
    auto const* const from = reinterpret_cast<Real const*>(at.from);
    SELVAGE_DETAIL_INDEPENDENT
    for (int i = 0; i < length; ++i) apply(to[i], from[i]);
  });
}

template <class Real>
bool scale_block(Addresses const& addresses, BlockCopy const& block, Box<4> const& part,
                 Constants const& constants) {
  Op const op = block.action.op;
  Affine<Real> const map(block.action, constants);
  auto const run = [&](auto const& apply) {
    for_each_real<Real>(corner_of(addresses, block, part), block, part.hi - part.lo, apply);
    return true;
  };
  if (op == Op::assign || op == Op::affine)
    return run([=](Real& to, Real from) { to = map(from); });
  if (op == Op::add) return run([=](Real& to, Real from) { to += from * map.slope; });
  return op == Op::set_to_constant && run([=](Real& to, Real /*from*/) { to = map.slope; });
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

bool reflect_rows(Addresses const& addresses, BlockCopy const* pair, Box<4> const& part,
                  Constants const& constants) {
  if (reflected_depth(pair[0]) > 1 && part.extent(1) == 1) return false;
  pair->action.scalars == Scalars::f64 ? reflect_pair<double>(addresses, pair, part, constants)
                                       : reflect_pair<float>(addresses, pair, part, constants);
  return true;
}

}  // namespace selvage::detail
