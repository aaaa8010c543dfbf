#pragma once

#include "pattern/ghost_set.hpp"
#include "pattern/seam_copies.hpp"
#include "program/compile_options.hpp"
#include "program/region_compiler.hpp"
#include "runtime/field_intake.hpp"
#include "runtime/recent_cache.hpp"

#include <selvage/comm/pattern.hpp>
#include <selvage/comm/seams.hpp>

#include <memory>

namespace selvage::detail {

inline constexpr char const* halo_call = "selvage::Halo";

/// Compiles the programs of a halo, and keeps their patterns.
template <int Dim>
class HaloPlanner {
 public:
  using Centrings = PerAxis<Centring, Dim>;
  using SharedPattern = std::shared_ptr<Pattern<Dim> const>;

  HaloPlanner(Seams<Dim> const& glued, int own_rank, HaloOptions<Dim> const& chosen)
      : seams(glued), layout(glued.layout()), rank(own_rank), options(chosen) {}

  SharedPattern pattern(HaloOptions<Dim> const& widths, Selection const& selection,
                        Centrings const& centring);
  SharedPattern pattern_for(FieldRef const& field, Selection const& selection);
  /// The copies from each shared point's owner.
  SharedPattern shared_points(Centrings const& centring);

  /// Throws unless the field stores them.
  GhostSet<Dim> ghosts_of(FieldRef const& field, Selection const& selection) const;

  /// The most layers of cells that the two sides of a seam share.
  int overlap() const;

  CopyProgram ghosts(ExchangeArguments const& call, Selection const& selection, Operation operation,
                     MessageFormat const& format);

  /// `owner_wins` spreads the owners' values, and the others collect at the owners.
  CopyProgram shared_nodes(ExchangeArguments const& call, Selection const& selection, Agreement how,
                           MessageFormat const& format);

  /// The walls alone: `fill` sets them, and `sum` folds them back.
  CopyProgram walls(ExchangeArguments const& call, Selection const& selection, Operation operation,
                    MessageFormat const& format) const;

  void check_boxes_of(Fields fields) const;

  Seams<Dim> const seams;
  Layout<Dim> const layout;
  int const rank;
  HaloOptions<Dim> const options;

 private:
  struct Known {
    GhostSet<Dim> ghosts;
    Centrings centring;
    SharedPattern pattern;
    std::shared_ptr<SeamCopies<Dim> const> across_seams;  ///< if there are any
  };

  Known known(HaloOptions<Dim> const& widths, Selection const& selection,
              Centrings const& centring);

  /// Copies within and between boxes, with the options that `widths_of(field)` gives.
  template <class WidthsOf>
  CopyProgram copies(ExchangeArguments const& call, Selection const& selection,
                     CompileOptions const& compiling, WidthsOf const& widths_of);
  CopyProgram swept(ExchangeArguments const& call, Selection const& selection,
                    CompileOptions const& compiling);
  CopyProgram sheared(ExchangeArguments const& call, Selection const& selection,
                      CompileOptions const& compiling) const;
  void add_walls(CopyProgram& program, ExchangeArguments const& call, Selection const& selection,
                 CompileOptions const& compiling) const;

  Transfer<Dim> transfer_of(int f, Pattern<Dim> const& copies, HaloOptions<Dim> const& widths,
                            Selection const& selection) const;
  HaloOptions<Dim> options_for_shared_points() const;
  /// The halo's options, narrowed to what a field wants exchanged.
  HaloOptions<Dim> options_for(FieldRef const& field) const;

  RecentCache<Known> patterns_;
};

}  // namespace selvage::detail
