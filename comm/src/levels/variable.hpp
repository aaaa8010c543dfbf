#pragma once

#include "program/compile_options.hpp"
#include "program/field_parts.hpp"

#include <selvage/containers/levels.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace selvage::detail {

/// From `first` to `last`, with both included.
struct LevelRange {
  int first = 0;
  int last = -1;

  bool contains(int level) const { return first <= level && level <= last; }
  friend bool operator==(LevelRange const&, LevelRange const&) = default;
};

/// One level's boxes of a field, as if they were a field of their own.
struct LevelPart {
  FieldRef field;
  int index;  ///< of the whole field, in the call

  FieldShape const& shape() const { return shape_in(field); }
};

/// One quantity on the levels that a program needs, however many fields hold it.
template <int Dim>
struct Variable {
  Levels<Dim> const* levels;
  Role const* role;
  LevelRange range;
  std::vector<LevelPart> parts{};

  LevelPart const& on(int level) const { return parts[level - range.first]; }

  /// A part that has boxes, if this rank has any, since no other need know its components.
  FieldRef const& typical() const {
    for (LevelPart const& part : parts)
      if (!boxes_in(part.field).placements.empty()) return part.field;
    return parts[0].field;
  }

  Element const& element() const { return shape_in(typical()).element; }
  PerAxis<Centring, Dim> centring() const { return centring_of<Dim>(typical()); }

  /// Where a box has one of its points.
  End end_at(LevelBox const& box, Point<Dim> const& point, ComponentRun const& run) const {
    Layout<Dim> const& layout = (*levels)[box.level];
    return end_in(on(box.level).shape(), on(box.level).index, layout.slot(box.id),
                  point - layout.box(box.id).lo, run);
  }
};

inline int components_of(FieldRef const& field) {
  int count = 0;
  for (ComponentRun const& run : boxes_in(field).components) count += run.count;
  return count;
}

/// For the description of a program.
template <int Dim>
std::string describe_variable(Variable<Dim> const& variable) {
  return concatenate(components_of(variable.typical()), " x ",
                     describe_field(variable.typical(), Dim));
}

/// The loops of a dense copy of a field's points: its axes by rising stride, and then components.
template <int Dim>
LoopOrder order_like(FieldRef const& field) {
  LoopOrder order{0, 1, 2, 3, component_loop};
  std::copy_n(boxes_in(field).axis_order.begin(), Dim, order.begin());
  return order;
}

}  // namespace selvage::detail
