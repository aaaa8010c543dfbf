#pragma once

#include <selvage/containers/levels.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace selvage {

/// What a leaf asks for.
enum class Wish : std::int8_t { coarsen = -1, keep = 0, refine = 1 };

struct AdaptOptions {
  int finest = max_levels - 1;  ///< no leaf is refined beyond this level
};

/// The tree after each leaf has gone up or down by at most one level. `wishes` has every rank's in
/// turn, by slot.
///
/// More leaves are refined where that keeps neighbours within one level. Siblings merge if all
/// wish to and their neighbours allow it. Each rank gets an equal run of a Z-curve.
template <int Dim>
Levels<Dim> adapt(Levels<Dim> const& tree, std::span<Wish const> wishes,
                  AdaptOptions const& options = {});

/// WrapOptions::slots for a View with a box axis, once it holds the hierarchy `to`. Boxes that stay
/// keep their places, and new ones take the lowest free ones. `slots` are the places under `from`,
/// or empty for 0, 1, 2, …
template <int Dim>
std::vector<int> slots_after_move(Levels<Dim> const& to, Levels<Dim> const& from, int rank,
                                  std::span<int const> slots = {});

}  // namespace selvage
