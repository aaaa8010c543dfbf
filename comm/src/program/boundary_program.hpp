#pragma once

#include "pattern/ghost_set.hpp"
#include "program/copy_program.hpp"

#include <selvage/comm/boundary.hpp>
#include <selvage/comm/region_tag.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/containers/layout.hpp>

#include <span>
#include <vector>

namespace selvage::detail {

/// For each call, since a program does not depend on the values.
void check_boundary_values(FieldRef const& field, std::span<BoundaryRule const> rules);

/// One rank's ghosts beyond the domain's open sides.
template <int Dim>
struct OpenSides {
  Layout<Dim> const& layout;
  int rank;
  GhostSet<Dim> ghosts;
  PerAxis<Centring, Dim> centring;
  /// The ghosts that a whole fill has set, which a reflection may read.
  Ghosts<Dim> readable{};

  /// Each is wholly within or beyond each side.
  std::vector<RegionTag<Dim>> regions() const;

  /// Adds the local blocks that apply `rules` to the field at position `index` of a call. Their
  /// values are those of its ExchangeArguments, by rule.
  void compile(CopyProgram& program, FieldRef const& field, int index,
               std::span<BoundaryRule const> rules, std::span<int const> components) const;
};

}  // namespace selvage::detail
