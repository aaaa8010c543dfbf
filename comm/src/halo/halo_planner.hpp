#pragma once

#include "pattern/ghost_set.hpp"
#include "program/compile_options.hpp"
#include "runtime/field_intake.hpp"
#include "runtime/recent_cache.hpp"

#include <selvage/comm/boundary.hpp>
#include <selvage/comm/pattern.hpp>

#include <memory>
#include <span>

namespace selvage::detail {

inline constexpr char const* halo_call = "selvage::Halo";

/// Compiles the programs of a halo, and keeps their patterns.
template <int Dim>
class HaloPlanner {
 public:
  using Centrings = PerAxis<Centring, Dim>;
  using SharedPattern = std::shared_ptr<Pattern<Dim> const>;

  HaloPlanner(Layout<Dim> const& boxes, int own_rank, HaloOptions<Dim> const& chosen)
      : layout(boxes), rank(own_rank), options(chosen) {}

  SharedPattern pattern(HaloOptions<Dim> const& widths, Selection const& selection,
                        Centrings const& centring);
  SharedPattern pattern_for(FieldRef const& field, Selection const& selection);
  /// Throws unless the field stores them.
  GhostSet<Dim> ghosts_of(FieldRef const& field, Selection const& selection) const;

  CopyProgram ghosts(Fields fields, Selection const& selection, Operation operation,
                     MessageFormat const& format);
  /// `owner_wins` spreads the owners' values, and the others collect at the owners.
  CopyProgram shared_nodes(Fields fields, Selection const& selection, Agreement how,
                           MessageFormat const& format) const;
  CopyProgram boundaries(Fields fields, Selection const& selection,
                         std::span<BoundaryRule const> rules) const;

  Layout<Dim> const layout;
  int const rank;
  HaloOptions<Dim> const options;

 private:
  struct Known {
    GhostSet<Dim> ghosts;
    Centrings centring;
    SharedPattern pattern;
  };

  void check_boxes_of(Fields fields) const;
  /// The halo's options, narrowed to what a field wants exchanged.
  HaloOptions<Dim> options_for(FieldRef const& field) const;

  RecentCache<Known> patterns_;
};

}  // namespace selvage::detail
