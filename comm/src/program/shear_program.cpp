#include "program/shear_program.hpp"

#include "pattern/disjoint_pieces.hpp"
#include "pattern/pattern_maker.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::detail {

namespace {

/// Elements of no known scalar type are only ever copied, as bytes.
Scalars type_of(CopyProgram& program, Element element, End const& to, End const& from) {
  if (element.kind == ScalarKind::unknown) return Scalars::u8;
  return action_for(program, Op::add, element, to, from).scalars;
}

}  // namespace

template <int Dim>
ShearedField<Dim>::ShearedField(Layout<Dim> const& unwrapped, int rank, GhostSet<Dim> const& ghosts,
                                ExchangeArguments const& call, int index)
    : field_(call.fields[index]),
      index_(index),
      role_(call.role(index)),
      axes_(call.shear->axes),
      parity_(ghosts.parity),
      rings_(unwrapped, rank, ghosts, centring_of<Dim>(field_), axes_),
      pattern_(PatternMaker::make<Dim>(unwrapped, unwrapped, rank, {std::move(rings_.copies)})) {}

template <int Dim>
Transfer<Dim> ShearedField<Dim>::transfer() {
  return {.pattern = &pattern_,
          .to = index_,
          .from = index_,
          .description = concatenate(" sheared across axis ", axes_.across, " along ", axes_.along),
          .one_by_one = true,
          .left_in_messages = &arrivals_};
}

template <int Dim>
void ShearedField<Dim>::append(CopyProgram& program, CompileOptions const& options) const {
  if (role_.offset_component) {
    if (shape_in(field_).element.kind != ScalarKind::real)
      fail(naming(options.call, field_), " takes no offset, since it is not real");
    batches_of(options.call, field_, field_, {&*role_.offset_component, 1}, never_alike);
  }
  auto const components = batches_of(options.call, field_, field_, options.components, never_alike);
  program.tables.edges.shears.resize(program.tables.pack.size());

  std::vector<RingPart> parts;
  End const* next = arrivals_.data();
  for (auto const& message : pattern_.receives())
    for (auto const& copy : message.copies)
      parts.push_back({&copy, std::exchange(next, next + components.size())});
  for (auto const& copy : pattern_.local()) parts.push_back({&copy, nullptr});
  std::ranges::stable_sort(parts, {}, [&](RingPart const& part) {
    return part.copy->destination_region.lo[axes_.along];
  });

  Box<Dim> const& domain = pattern_.source_layout().domain();
  std::vector<Box<Dim>> whole_rings;
  for (RingPart const& part : parts) {
    Box<Dim>& ring = whole_rings.emplace_back(part.copy->destination_region);
    ring.lo[axes_.along] = domain.lo[axes_.along];
    ring.hi[axes_.along] = domain.hi[axes_.along];
  }
  std::vector<RingPart> of_ring;
  std::vector<Placed> blocks;
  DisjointPieces<Dim>().for_each(whole_rings,
                                 [&](Box<Dim> const& ring, std::span<int const> covering) {
                                   of_ring.clear();
                                   for (int const p : covering) of_ring.push_back(parts[p]);
                                   append_ring(program, blocks, ring, of_ring, components);
                                 });

  if (options.format.on_host && Dim > 2) blocks = plane_by_plane(blocks);
  for (Placed const& each : blocks)
    program.tables.edges.shears[index_ / fields_per_launch].push_back(each.block);
}

/// What one side reads shares its cache lines with what the other writes, so a host takes a few
/// planes of both before it goes on.
template <int Dim>
auto ShearedField<Dim>::plane_by_plane(std::span<Placed const> blocks) -> std::vector<Placed> {
  constexpr int planes = 4;
  std::vector<Placed> cut;
  for (Placed rest : blocks) {
    while (rest.block.extents[2] > 0) {
      int const taken = std::min(rest.block.extents[2],
                                 planes * (floor_divide(rest.plane, planes) + 1) - rest.plane);
      cut.push_back(rest);
      cut.back().block.extents[2] = taken;
      rest.plane += taken * rest.block.step;
      rest.block.extents[2] -= taken;
      rest.block.corner[2] += taken * rest.block.step;
      rest.block.to += taken * rest.block.strides[2];
    }
  }
  std::ranges::stable_sort(cut, {}, [](Placed const& each) {
    return std::pair(each.component, floor_divide(each.plane, planes));
  });
  return cut;
}

template <int Dim>
auto ShearedField<Dim>::levels() const -> Levels {
  Levels axes{0, 1, 2, 3};
  auto const& strides = boxes_in(field_).placements[0].strides;
  std::ranges::sort(axes, {},
                    [&](int d) { return std::tuple(d != axes_.along, d >= Dim, strides[d], d); });
  return axes;
}

template <int Dim>
void ShearedField<Dim>::append_ring(CopyProgram& program, std::vector<Placed>& blocks,
                                    Box<Dim> const& ring, std::span<RingPart const> parts,
                                    std::span<Batch const> components) const {
  FieldShape const& shape = shape_in(field_);
  Layout<Dim> const& layout = pattern_.source_layout();
  EdgeTables& tables = program.tables.edges;
  Levels const axes = levels();

  for (std::size_t c = 0; c < components.size(); ++c) {
    ShearBlock block{};
    block.field = index_ % fields_per_launch;
    block.ring_length = ring.extent(axes_.along);
    block.first_segment = checked_count(tables.segments.size());
    block.segments = static_cast<int>(parts.size());
    block.scalars = static_cast<int>(shape.element.scalars);
    for (RingPart const& part : parts)
      tables.segments.push_back(segment_of(program, ring, part, components, c));
    auto const segments = std::span(tables.segments).last(parts.size());

    for (auto const& target : rings_.targets) {
      Box<Dim> const read = target.rings.intersect(ring);
      if (read.empty()) continue;
      Point<Dim> to_ghost = target.region.lo - target.rings.lo;
      to_ghost[axes_.along] = 0;
      Box<Dim> ghosts = read.shift(to_ghost);
      ghosts.lo[axes_.along] = target.region.lo[axes_.along];
      ghosts.hi[axes_.along] = target.region.hi[axes_.along];
      set_constants(program, block, target.wraps, components[c].to.number);

      for_each_grid(ghosts, parity_, [&](Box<Dim> const& grid, int step) {
        End const to = end_in(shape, index_, layout.slot(target.id),
                              grid.lo - layout.box(target.id).lo, components[c].to);
        block.to = to.offset;
        block.slot = to.slot;
        block.step = step;
        block.type = type_of(program, shape.element, to, to);
        block.extents = {1, 1, 1, 1};
        for (int level = 0; level < Dim; ++level) {
          int const d = axes[level];
          block.strides[level] = to.strides[d] * step;
          block.extents[level] = (grid.extent(d) - 1) / step + 1;
          block.corner[level] = grid.lo[d] - to_ghost[d] - ring.lo[d];
        }
        block.is_plain =
            shape.element.kind == ScalarKind::real && block.scalars == 1 && step == 1 &&
            shape.factors.empty() &&
            std::ranges::count(segments, block.type, &RingSegment::scalars) == block.segments;
        block.lines_are_adjacent = block.strides[1] == shape.element.bytes &&
                                   std::ranges::all_of(segments, [&](RingSegment const& segment) {
                                     return segment.strides[1] == shape.element.bytes;
                                   });
        blocks.push_back({components[c].to.number, grid.lo[axes[2] % Dim], block});
      });
    }
  }
}

template <int Dim>
RingSegment ShearedField<Dim>::segment_of(CopyProgram& program, Box<Dim> const& ring,
                                          RingPart const& part, std::span<Batch const> components,
                                          std::size_t c) const {
  RegionCopy<Dim> const& copy = *part.copy;
  Layout<Dim> const& layout = pattern_.source_layout();
  FieldShape const& shape = shape_in(field_);
  End const from =
      part.arrivals != nullptr
          ? part.arrivals[c]
          : end_in(shape, index_, layout.slot(copy.source),
                   copy.source_region.lo - layout.box(copy.source).lo, components[c].to);
  End const like_ghost = end_in<Dim>(shape, index_, 0, {}, components[c].to);

  RingSegment segment{copy.destination_region.lo[axes_.along] - ring.lo[axes_.along],
                      from.slot,
                      from.offset,
                      {},
                      type_of(program, shape.element, like_ghost, from),
                      static_cast<std::uint8_t>(from.scalar_bytes),
                      factor_of(program, copy.wraps, components[c].to.number)};
  Levels const axes = levels();
  for (int level = 0; level < Dim; ++level) {
    int const d = axes[level];
    segment.strides[level] = from.strides[d];
    if (level > 0) segment.offset += (ring.lo[d] - copy.destination_region.lo[d]) * from.strides[d];
  }
  return segment;
}

template <int Dim>
void ShearedField<Dim>::set_constants(CopyProgram& program, ShearBlock& block,
                                      Point<Dim> const& wraps, int component) const {
  using Kind = ConstantFormula::Kind;
  double const crossings = wraps[axes_.across];
  block.shift = program.constants.add(
      {.scale = crossings, .kind = Kind::shear_shift, .ring_length = block.ring_length});
  block.offset = role_.offset_component == component
                     ? program.constants.add({crossings, Kind::offset, index_})
                     : 0;

  Point<Dim> once{};
  once[axes_.along] = 1;
  block.factor_up = factor_of(program, once, component);
  block.factor_down = factor_of(program, -once, component);
  block.factor = factor_of(program, wraps, component);
  if (block.factor_up == 0) return;

  ConstantFormula with_rings{crossings, Kind::shear_factor, index_, component,
                             {},        block.ring_length};
  std::ranges::copy(wraps.coordinates, with_rings.wraps.begin());
  block.factor = program.constants.add(with_rings);
}

template <int Dim>
std::uint16_t ShearedField<Dim>::factor_of(CopyProgram& program, Point<Dim> const& wraps,
                                           int component) const {
  auto const formula =
      ConstantFormula::of_wraps(shape_in(field_), index_, component, wraps.coordinates);
  return formula.is_one() ? 0 : program.constants.add(formula);
}

void check_shift(char const* call, ExchangeArguments const& arguments) {
  double const shift = arguments.shear->shift;
  if (!std::isfinite(shift) || std::abs(shift) > 1e15)
    fail(call, ": the shift is ", shift, "; it must be finite, and within ±10^15 cells");

  for (std::size_t f = 0; f < arguments.fields.size(); ++f) {
    FieldRef const& field = arguments.fields[f];
    Element const& element = shape_in(field).element;
    double const offset = arguments.role(f).offset;
    if (!std::isfinite(offset) || !has_range_for(element, offset))
      fail(naming(call, field), " has the offset ", offset, ", which is not finite in its type");
    if (shift != std::floor(shift) && element.kind != ScalarKind::real &&
        element.kind != ScalarKind::complex)
      fail(naming(call, field), " is neither real nor complex, and so moves by whole cells, not ",
           shift);
  }
}

template class ShearedField<1>;
template class ShearedField<2>;
template class ShearedField<3>;
template class ShearedField<4>;

}  // namespace selvage::detail
