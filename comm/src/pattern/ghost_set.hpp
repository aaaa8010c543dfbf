#pragma once

#include <selvage/comm/options.hpp>
#include <selvage/comm/selection.hpp>
#include <selvage/core/box.hpp>

#include <algorithm>
#include <string>

namespace selvage::detail {

/// The ghosts that options and a selection leave, around any box.
template <int Dim>
struct GhostSet {
  GhostSet(HaloOptions<Dim> const& options, Selection const& selection)
      : faces_only(options.faces_only || selection.faces_only), parity(selection.parity) {
    char const* const call = "selvage::Halo::only: ";
    if (!selection.axes.is_within(Dim)) fail(call, "the layout has only axes 0 to ", Dim - 1);
    if (faces_only && selection.with_other_ghosts)
      fail(call, ".with_other_ghosts asks for the corners that .faces_only leaves out");
    int widest = 0;
    for (int d = 0; d < Dim; ++d)
      widest = std::max({widest, options.ghosts.low[d], options.ghosts.high[d]});
    int const width = selection.width.value_or(widest);
    if (width < 0) fail(call, "the width is ", width);

    for (int d = 0; d < Dim; ++d) {
      if (selection.axes.contains(d)) {
        outer.low[d] = selection.sides == Sides::high ? 0 : std::min(width, options.ghosts.low[d]);
        outer.high[d] = selection.sides == Sides::low ? 0 : std::min(width, options.ghosts.high[d]);
      } else if (selection.with_other_ghosts) {
        outer.low[d] = inner.low[d] = std::min(width, options.ghosts.low[d]);
        outer.high[d] = inner.high[d] = std::min(width, options.ghosts.high[d]);
      }
    }
  }

  /// Calls `visit(window)` for boxes that hold the ghosts, once `own.grow(inner)` is taken out.
  template <class Visit>
  void for_each_window(Box<Dim> const& own, Visit const& visit) const {
    if (!faces_only) return visit(own.grow(outer));
    for (int d = 0; d < Dim; ++d) {
      visit(own.beyond({d, Side::low}, outer.low[d]));
      visit(own.beyond({d, Side::high}, outer.high[d]));
    }
  }

  std::string description() const {
    constexpr char const* parities[] = {"", " even", " odd"};
    return concatenate(" ghosts ", outer,
                       inner == Ghosts<Dim>() ? "" : concatenate(" less ", inner),
                       faces_only ? " faces" : "", parities[static_cast<int>(parity)]);
  }

  friend bool operator==(GhostSet const&, GhostSet const&) = default;

  Ghosts<Dim> outer;
  Ghosts<Dim> inner;
  bool faces_only;
  Parity parity;
};

}  // namespace selvage::detail
