#pragma once

#include <selvage/containers/centring.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/core/box.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace selvage {

/// Which ghosts a halo exchanges.
template <int Dim>
struct HaloOptions {
  Ghosts<Dim> ghosts{};
  /// Leaves out edges and corners: the ghosts outside their box along more than one axis.
  bool faces_only = false;
};

/// A region of one box that goes to an equal region of another, or of the same one.
template <int Dim>
struct RegionCopy {
  int source;       ///< a box's id
  int destination;  ///< likewise
  Box<Dim> source_region;
  Box<Dim> destination_region;
  Point<Dim> wraps;  ///< how many domain lengths the destination lies above the source

  friend bool operator==(RegionCopy const&, RegionCopy const&) = default;
};

/// What one message holds, in the order that both of its ends agree on.
template <int Dim>
struct PeerCopies {
  int peer;
  std::vector<RegionCopy<Dim>> copies;
};

/// Which region goes where, as far as one rank takes part. It needs neither MPI nor a running
/// Kokkos, so any process can build any rank's.
template <int Dim>
class Pattern {
 public:
  /// The copies that give each ghost the value of the point that it stands for, if a box has it.
  ///
  /// A node that several boxes share comes from the one with the lowest id.
  static Pattern halo(Layout<Dim> const& layout, int rank, HaloOptions<Dim> const& options,
                      PerAxis<Centring, Dim> const& centring = {});

  Layout<Dim> const& layout() const { return layout_; }
  int rank() const { return rank_; }

  std::span<RegionCopy<Dim> const> local() const { return local_; }
  /// By rising peer.
  std::span<PeerCopies<Dim> const> sends() const { return sends_; }
  std::span<PeerCopies<Dim> const> receives() const { return receives_; }

  /// The memory that the copies take.
  std::size_t bytes() const;

 private:
  Pattern(Layout<Dim> const& layout, int rank, std::vector<RegionCopy<Dim>> copies);

  Layout<Dim> layout_;
  int rank_;
  std::vector<RegionCopy<Dim>> local_;
  std::vector<PeerCopies<Dim>> sends_;
  std::vector<PeerCopies<Dim>> receives_;
};

}  // namespace selvage
