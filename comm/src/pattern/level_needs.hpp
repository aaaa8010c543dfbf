// The geometry of a hierarchy: where each point that a level needs comes from.
#pragma once

#include <selvage/containers/centring.hpp>
#include <selvage/containers/levels.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace selvage::detail {

/// Which points of a level's boxes are to be set.
enum class Wanted : std::uint8_t {
  ghosts,
  covered,  ///< own points that the next finer level has
  matched,  ///< the same, and edges and nodes that a box of the same level owns
  all_own   ///< from another hierarchy
};

template <int Dim>
struct Demand {
  Wanted wanted;
  int level;
  PerAxis<Centring, Dim> centring{};
  Ghosts<Dim> ghosts{};
  bool faces_only = false;
  int reach = 0;  ///< of the prolongation

  /// Whether the ghosts that their own level has are left to `Pattern::halo`. They are, unless a
  /// finer box may have a better claim to them.
  bool leaves_own_level(Levels<Dim> const& levels) const {
    return wanted == Wanted::ghosts && (!levels.is_tree() || centring == PerAxis<Centring, Dim>());
  }

  friend bool operator==(Demand const&, Demand const&) = default;
};

/// Points of a box, or of a store, that one box provides. A finer box restricts them.
template <int Dim>
struct Supply {
  LevelBox source;
  Point<Dim> wraps;  ///< as in a RegionCopy
  Box<Dim> region;   ///< as their reader counts them
};

/// What a box takes as it is, or one piece of it that is prolonged from a coarse store.
template <int Dim>
struct Need {
  int id;
  int end;  ///< of its supplies, which follow those of the one before
  Box<Dim> prolonged{};
  Box<Dim> stored{};

  bool has_store() const { return !stored.empty(); }
};

/// As far as one rank takes part, in an order on which all ranks agree.
template <int Dim>
struct Needs {
  std::vector<Need<Dim>> needs{};
  std::vector<Supply<Dim>> supplies{};
  std::string lack{};  ///< the first point with no source, in words, if there is one

  std::size_t bytes() const {
    return needs.size() * sizeof(Need<Dim>) + supplies.size() * sizeof(Supply<Dim>);
  }
};

/// In place of a rank: looks for a lack in every box, and keeps nothing else.
inline constexpr int on_any_rank = -1;

/// Only a regrid has two hierarchies. Its patches fill their stores from `to`.
template <int Dim>
Needs<Dim> needs_of(Levels<Dim> const& to, Levels<Dim> const& from, int rank,
                    Demand<Dim> const& demand);

}  // namespace selvage::detail
