#include "program/boundary_program.hpp"

#include "program/field_parts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace selvage::detail {
namespace {

constexpr char const* boundary_call = "selvage::Halo::set_boundaries";

/// The rules for the low and the high side of an axis. A null one leaves its ghosts alone.
using SideRules = std::array<BoundaryRule const*, 2>;

SideRules rules_for(std::span<BoundaryRule const> rules, int axis, int component) {
  SideRules found{};
  for (BoundaryRule const& rule : rules) {
    if (!rule.axes.contains(axis) ||
        (!rule.components.empty() && std::ranges::count(rule.components, component) == 0))
      continue;
    if (rule.sides != Sides::high) found[0] = &rule;
    if (rule.sides != Sides::low) found[1] = &rule;
  }
  return found;
}

/// Consecutive layers along one axis, and the layers that they take their values from.
struct Layers {
  int first;
  int count;
  int source;
  int step = 1;
  int sign = 1;
  bool has_rule = false;
  BoundaryRule const* constant = nullptr;
};

/// Reflects until the layer is inside, since ghosts may be wider than the domain.
Layers trace_layer(int layer, int lo, int hi, bool nodal, SideRules const& rules) {
  Layers traced{layer, 1, layer};
  while (traced.source < lo || traced.source >= hi) {
    bool const low = traced.source < lo;
    BoundaryRule const* const rule = rules[low ? 0 : 1];
    if (rule == nullptr) break;
    traced.has_rule = true;
    if (rule->condition == Condition::constant)
      return {layer, 1, layer, 1, traced.sign, true, rule};
    int const edge = low ? lo : hi - 1;
    int const between_cells = (nodal ? 0 : 1) * (low ? -1 : 1);
    traced.source = rule->condition == Condition::zero_gradient
                        ? edge
                        : edge + (edge - traced.source) + between_cells;
    if (rule->condition == Condition::odd) traced.sign = -traced.sign;
  }
  return traced;
}

std::vector<Layers> trace_axis(int first, int last, int lo, int hi, bool nodal,
                               SideRules const& rules) {
  if (first >= lo && last <= hi) return {{first, last - first, first}};
  std::vector<Layers> all;
  for (int layer = first; layer < last; ++layer) {
    Layers const next = trace_layer(layer, lo, hi, nodal, rules);
    if (!all.empty() && all.back().sign == next.sign && all.back().constant == next.constant) {
      Layers& run = all.back();
      if (run.count == 1) run.step = next.source - run.source;
      if (next.source == run.source + run.count * run.step) {
        ++run.count;
        continue;
      }
    }
    all.push_back(next);
  }
  return all;
}

void check_rule(FieldRef const& field, BoundaryRule const& rule, int dimension) {
  Element const& element = shape_in(field).element;
  auto const refuse = [&](auto const&... parts) { fail(naming(boundary_call, field), parts...); };
  if (!rule.axes.is_within(dimension)) refuse(" has only axes 0 to ", dimension - 1);
  if (rule.condition != Condition::constant && rule.condition != Condition::odd) return;
  if (element.kind == ScalarKind::unknown)
    refuse(" can take no constant or sign, since its elements are not of a known scalar type");
  if (rule.condition == Condition::odd && element.kind == ScalarKind::unsigned_integer)
    refuse(" is unsigned, and so cannot be odd");
}

bool can_hold(Element const& element, std::complex<double> number) {
  if (element.kind != ScalarKind::complex && number.imag() != 0) return false;
  bool const is_signed = element.kind == ScalarKind::signed_integer;
  if (!is_signed && element.kind != ScalarKind::unsigned_integer)
    return has_range_for(element, number);
  int const bits = static_cast<int>(8 * element.bytes / element.scalars) - (is_signed ? 1 : 0);
  double const limit = std::ldexp(1.0, std::min(63, bits));
  double const value = number.real();
  return value == std::floor(value) && value < limit && value >= (is_signed ? -limit : 0);
}

/// The blocks for one batch of components of one region.
template <int Dim>
struct RegionBlocks {
  CopyProgram& program;
  FieldRef const& field;
  int index;
  RegionTag<Dim> const& tag;
  Box<Dim> filled;
  Batch const& batch;
  std::span<BoundaryRule const> rules;
  std::array<std::vector<Layers>, Dim> layers{};
  std::array<Layers, Dim> chosen{};

  void append(int axis = 0) {
    if (axis == Dim) return append_chosen();
    for (Layers const& each : layers[axis]) {
      chosen[axis] = each;
      append(axis + 1);
    }
  }

  void append_chosen() {
    if (std::ranges::none_of(chosen, &Layers::has_rule)) return;
    Point<Dim> corner{};
    Point<Dim> source{};
    PerLoop counts{1, 1, 1, 1, batch.to.count};
    ConstantFormula number;
    bool is_constant = false;
    // The last axis is applied last, so it is traced back first.
    for (int d = Dim - 1; d >= 0; --d) {
      corner[d] = chosen[d].first;
      source[d] = chosen[d].source;
      counts[d] = chosen[d].count;
      if (is_constant) continue;
      is_constant = chosen[d].constant != nullptr;
      number.scale *= chosen[d].sign;
      if (is_constant) number.value = static_cast<int>(chosen[d].constant - rules.data());
    }

    End const to = end_in(shape_in(field), index, tag.slot, corner - tag.own.lo, batch.to);
    End from =
        is_constant ? to : end_in(shape_in(field), index, tag.slot, source - tag.own.lo, batch.to);
    for (int d = 0; d < Dim && !is_constant; ++d) {
      from.strides[d] *= chosen[d].step;
      for (int const layer : {source[d], source[d] + (chosen[d].count - 1) * chosen[d].step})
        if (layer < filled.lo[d] || layer >= filled.hi[d])
          fail(naming(boundary_call, field), ": the reflection for box ", tag.own, " needs layer ",
               layer, " along axis ", d, ", which is beyond the ghosts that are exchanged");
    }
    Term const term{from, action_for(program, is_constant ? Op::set_to_constant : Op::assign,
                                     shape_in(field).element, to, from, number)};
    append_blocks(program.tables.local[index / fields_per_launch], to, counts, {&term, 1});
  }
};

/// Appends the parts of `tag`'s region that are beyond an open side, from `axis` on.
template <int Dim>
void add_beyond(std::vector<RegionTag<Dim>>& tags, RegionTag<Dim> tag, Layout<Dim> const& layout,
                Box<Dim> const& domain, int axis = 0) {
  if (tag.region.empty()) return;
  if (axis == Dim) {
    if (tag.beyond != Point<Dim>{}) tags.push_back(tag);
    return;
  }
  if (layout.is_periodic(axis)) return add_beyond(tags, tag, layout, domain, axis + 1);
  auto const [below, rest] = tag.region.split(axis, domain.lo[axis]);
  auto const [inside, above] = rest.split(axis, domain.hi[axis]);
  tag.beyond[axis] = -1;
  for (Box<Dim> const& part : {below, inside, above}) {
    tag.region = part;
    add_beyond(tags, tag, layout, domain, axis + 1);
    ++tag.beyond[axis];
  }
}

}  // namespace

void check_boundary_values(FieldRef const& field, std::span<BoundaryRule const> rules) {
  for (BoundaryRule const& rule : rules)
    if (rule.condition == Condition::constant && !can_hold(shape_in(field).element, rule.value))
      fail(naming(boundary_call, field), " cannot hold the constant ", rule.value);
}

template <int Dim>
std::vector<RegionTag<Dim>> OpenSides<Dim>::regions() const {
  if (ghosts.parity != Parity::all) fail("selvage::Halo: boundaries cannot be selected by parity");
  std::vector<RegionTag<Dim>> tags;
  for (int const id : layout.ids_of(rank)) {
    Box<Dim> const own = points_of(layout.box(id), centring);
    ghosts.for_each_window(own, [&](Box<Dim> const& window) {
      for (Box<Dim> const& part : window.subtract(own.grow(ghosts.inner)))
        add_beyond<Dim>(tags, {layout.slot(id), part, own}, layout,
                        points_of(layout.domain(), centring));
    });
  }
  return tags;
}

template <int Dim>
void OpenSides<Dim>::compile(CopyProgram& program, FieldRef const& field, int index,
                             std::span<BoundaryRule const> rules,
                             std::span<int const> components) const {
  for (BoundaryRule const& rule : rules) {
    check_rule(field, rule, Dim);
    batches_of(boundary_call, field, field, rule.components, [](int, int) { return true; });
  }
  auto const batches = batches_of(boundary_call, field, field, components, [&](int a, int b) {
    for (int d = 0; d < Dim; ++d)
      if (rules_for(rules, d, a) != rules_for(rules, d, b)) return false;
    return true;
  });

  Box<Dim> const domain = points_of(layout.domain(), centring);
  for (RegionTag<Dim> const& tag : regions()) {
    for (Batch const& batch : batches) {
      RegionBlocks<Dim> blocks{program, field, index, tag, tag.own.grow(readable), batch, rules};
      for (int d = 0; d < Dim; ++d) {
        Box<Dim> const& inside = tag.beyond[d] == 0 ? tag.region : domain;
        blocks.layers[d] =
            trace_axis(tag.region.lo[d], tag.region.hi[d], inside.lo[d], inside.hi[d],
                       centring[d] == Centring::node, rules_for(rules, d, batch.to.number));
      }
      blocks.append();
    }
  }
}

template struct OpenSides<1>;
template struct OpenSides<2>;
template struct OpenSides<3>;
template struct OpenSides<4>;

}  // namespace selvage::detail
