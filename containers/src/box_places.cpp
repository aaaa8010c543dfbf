#include <selvage/containers/detail/box_places.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <bit>
#include <variant>

namespace selvage::detail {

namespace {

/// Whether component number c is c steps of the last component index from component 0.
bool has_even_components(BoxShape const& shape, Placement const& placement) {
  return std::ranges::all_of(shape.components, [&](ComponentRun const& run) {
    std::int64_t offset = 0;
    for (int c = 0; c < max_component_axes; ++c)
      offset += run.first[c] * placement.component_strides[c];
    return offset == run.number * placement.component_strides[0];
  });
}

}  // namespace

std::byte* first_view_of(FieldRef const& field) {
  std::intptr_t const address = FieldAccess::info(field)->first_view.begin;
  return address != 0 ? std::bit_cast<std::byte*>(address) : FieldAccess::data(field);
}

std::vector<BoxPlace> box_places_of(FieldInfo const& info) {
  auto const& shape = std::get<BoxShape>(info.shape.storage);
  std::int64_t const element = info.shape.element.bytes;
  ComponentRun const& last = shape.components.back();

  std::vector<BoxPlace> places(info.boxes.size());
  for (std::size_t slot = 0; slot < places.size(); ++slot) {
    Placement const& placement = shape.placements[slot];
    if (!has_even_components(shape, placement))
      fail("selvage::boxes_of: the components of field \"", info.label,
           "\" are not at equal steps, so one index cannot count them");

    BoxIndexing& indexing = places[slot].indexing;
    indexing.box = points_of(info.boxes[slot], shape.centring).grow(shape.ghosts);
    indexing.components = last.number + (last.count - 1) * last.step + 1;
    indexing.component_stride = Distance{placement.component_strides[0] / element};

    std::int64_t bytes =
        placement.offset + (info.view_offsets.empty() ? 0 : info.view_offsets[slot]);
    std::int64_t origin = 0;
    for (int d = 0; d < max_dimension; ++d) {
      std::int64_t const stride = placement.strides[d] / element;
      bytes -= shape.ghosts.low[d] * placement.strides[d];
      origin -= indexing.box.lo[d] * stride;
      indexing.strides[d] = Distance{stride};
    }
    indexing.origin = Distance{origin};
    places[slot].bytes = Distance{bytes};
  }
  return places;
}

void check_box_views(FieldRef const& field, Element const& element, int dimension, int unit_axis,
                     bool (*reaches)(SpaceInfo const&)) {
  auto const refuse = [&](auto const&... parts) {
    fail("selvage::boxes_of: field \"", field.label(), "\" ", parts...);
  };
  if (!field) refuse("is empty or moved from");
  FieldInfo const& info = *FieldAccess::info(field);
  if (info.dimension == 0) refuse("has no boxes; pass a Field, or the result of selvage::wrap");
  if (info.dimension != dimension) refuse("has ", info.dimension, " axes, not ", dimension);
  if (info.shape.element != element) refuse("has another element type");
  if (!reaches(info.space))
    refuse("is in ", info.space.name, " memory, which this execution space cannot reach");
  if (unit_axis >= 0 && !info.has_unit_stride[unit_axis])
    refuse("lacks unit stride along axis ", unit_axis, "; give the call the Order that it has");
}

template <int Dim>
void FieldInfo::keep_boxes(std::span<Box<Dim> const> own) {
  auto const& placed = std::get<BoxShape>(shape.storage);
  dimension = Dim;
  has_unit_stride.fill(true);
  boxes.resize(own.size());
  for (std::size_t slot = 0; slot < own.size(); ++slot) {
    std::ranges::copy(own[slot].lo.coordinates, boxes[slot].lo.coordinates);
    std::ranges::copy(own[slot].hi.coordinates, boxes[slot].hi.coordinates);
    auto const stored = points_of(boxes[slot], placed.centring).grow(placed.ghosts);
    for (int d = 0; d < Dim; ++d)
      has_unit_stride[d] &=
          stored.extent(d) == 1 || placed.placements[slot].strides[d] == shape.element.bytes;
  }
}

template void FieldInfo::keep_boxes(std::span<Box<1> const>);
template void FieldInfo::keep_boxes(std::span<Box<2> const>);
template void FieldInfo::keep_boxes(std::span<Box<3> const>);
template void FieldInfo::keep_boxes(std::span<Box<4> const>);

}  // namespace selvage::detail
