#pragma once

#include <selvage/comm/options.hpp>
#include <selvage/comm/selection.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/core/box.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace selvage::detail {

template <int Dim>
int widest_of(Ghosts<Dim> const& ghosts) {
  return std::max(std::ranges::max(ghosts.low.coordinates),
                  std::ranges::max(ghosts.high.coordinates));
}

/// The ghosts that options and a selection leave, around any box.
template <int Dim>
struct GhostSet {
  GhostSet(HaloOptions<Dim> const& options, Selection const& selection)
      : faces_only(options.faces_only || selection.faces_only),
        parity(selection.parity),
        owner(options.node_owner),
        with_shared_nodes(options.shared_nodes_are_ghosts) {
    char const* const call = "selvage::Halo::only: ";
    if (!selection.axes.is_within(Dim)) fail(call, "the layout has only axes 0 to ", Dim - 1);
    if (faces_only && selection.with_other_ghosts)
      fail(call, ".with_other_ghosts asks for the corners that .faces_only leaves out");
    int const width = selection.width.value_or(max_ghost_width);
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

  /// Disjoint boxes that hold the ghosts, less the shared nodes.
  std::vector<Box<Dim>> regions_around(Box<Dim> const& own) const {
    std::vector<Box<Dim>> regions;
    for_each_window(own, [&](Box<Dim> const& window) {
      auto const parts = window.subtract(own.grow(inner));
      regions.insert(regions.end(), parts.begin(), parts.end());
    });
    return regions;
  }

  /// No ghosts, but the copies of nodes that other boxes own.
  static GhostSet of_shared_nodes(NodeOwner chosen) {
    return {{.node_owner = chosen, .shared_nodes_are_ghosts = true}, {}};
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
  NodeOwner owner;
  bool with_shared_nodes;
};

/// Calls `visit(part, step)` for the points of a parity. They are half of the region's 2^Dim
/// interleaved grids of step 2.
template <int Dim, class Visit>
void for_each_grid(Box<Dim> const& region, Parity parity, Visit const& visit) {
  if (parity == Parity::all) return visit(region, std::uint8_t{1});
  for (unsigned grid = 0; grid < 1U << Dim; ++grid) {
    Box<Dim> part = region;
    for (int d = 0; d < Dim; ++d) part.lo[d] += static_cast<int>(grid >> d & 1U);
    if (!part.empty() && parity_of(part.lo) == parity) visit(part, std::uint8_t{2});
  }
}

}  // namespace selvage::detail
