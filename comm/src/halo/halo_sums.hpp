// What a halo's exact sums read.
#pragma once

#include "halo/halo_regions.hpp"
#include "program/field_parts.hpp"

#include <selvage/comm/halo.hpp>

#include <vector>

namespace selvage::detail {

inline constexpr char const* sum_call = "selvage::Halo's exact sums";

inline void check_terms(FieldRef const& x, FieldRef const& y, FieldSum what) {
  auto const refuse = [&](auto const&... parts) { fail(naming(sum_call, x), parts...); };
  Element const& element = shape_in(x).element;
  if (element.kind != ScalarKind::real &&
      (element.kind != ScalarKind::complex || what != FieldSum::norm))
    refuse(
        " is not real; a sum and a dot product take floats and doubles, and a norm complex numbers "
        "too");
  if (element != shape_in(y).element || boxes_in(x).centring != boxes_in(y).centring)
    refuse(" has another element type or centring than \"", y.label(), '"');
}

/// Blocks whose two ends are the same points of the two fields, counted from their first Views.
template <int Dim>
std::vector<BlockCopy> blocks_of_terms(HaloPlanner<Dim>& planner, Fields fields,
                                       std::span<int const> components) {
  auto const batches =
      batches_of(sum_call, fields[0], fields[1], components, [](int, int) { return true; });
  auto const pieces = unique_points(planner, centring_of<Dim>(fields[0]));
  std::vector<BlockCopy> blocks;
  for (int const id : planner.layout.ids_of(planner.rank)) {
    int const slot = planner.layout.slot(id);
    auto const end_at = [&](FieldRef const& field, Point<Dim> const& point,
                            ComponentRun const& run) {
      FieldInfo const& info = *FieldAccess::info(field);
      End end = end_in(info.shape, 0, slot, point - planner.layout.box(id).lo, run);
      end.offset += info.view_offsets.empty() ? 0 : info.view_offsets[slot];
      end.scalar_bytes = real_bytes(info.shape.element);
      return end;
    };
    for (Box<Dim> const& piece : pieces[slot]) {
      for (Batch const& batch : batches) {
        Term const second{end_at(fields[1], piece.lo, batch.from), {Op::add}};
        append_blocks(blocks, end_at(fields[0], piece.lo, batch.to),
                      counts_of(piece, batch.to.count), {&second, 1});
      }
    }
  }
  return blocks;
}

}  // namespace selvage::detail
