#pragma once

#include "pattern/ghost_set.hpp"

#include <selvage/comm/pattern.hpp>
#include <selvage/comm/seams.hpp>

#include <vector>

namespace selvage::detail {

/// The copies into and out of one rank's boxes on a layout with seams. A source region is in the
/// centring that the copy turns the destination's into.
template <int Dim>
class SeamCopies {
 public:
  SeamCopies(Seams<Dim> const& seams, int rank, GhostSet<Dim> const& ghosts,
             PerAxis<Centring, Dim> const& centring);

  /// All of them, as a scalar takes them.
  Pattern<Dim> all() const;

  /// Those by which a vector's component along `axis` comes from that along `source_axis`, times
  /// `sign`. A pair's always have the sign 1.
  Pattern<Dim> of_part(int axis, int source_axis, int sign, bool is_pair) const;

 private:
  struct Turned {
    RegionCopy<Dim> copy;
    PerAxis<bool, Dim> negated{};
  };

  void add_probed(Seams<Dim> const& seams, std::span<int const> ids, GhostSet<Dim> const& ghosts,
                  PerAxis<Centring, Dim> const& centring);

  Layout<Dim> layout_;
  int rank_;
  std::vector<Turned> copies_;
};

}  // namespace selvage::detail
