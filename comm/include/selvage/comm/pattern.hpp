#pragma once

#include <selvage/comm/options.hpp>
#include <selvage/comm/selection.hpp>
#include <selvage/containers/centring.hpp>
#include <selvage/containers/layout.hpp>
#include <selvage/core/box.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace selvage {
namespace detail {

struct PatternMaker;

template <int Dim>
constexpr PerAxis<std::uint8_t, Dim> same_axes() {
  PerAxis<std::uint8_t, Dim> axes;
  for (int d = 0; d < Dim; ++d) axes[d] = static_cast<std::uint8_t>(d);
  return axes;
}

/// What a pattern was made for, where its maker knows.
template <int Dim>
struct PatternOrigin {
  std::optional<PerAxis<Centring, Dim>> centring;
  std::optional<Ghosts<Dim>> ghosts;
  std::string axes;  // GCC 12 crashes on a default initialiser here
};

}  // namespace detail

template <int Dim>
class Exchange;

/// A region of one box that goes to a region of another, or of the same one.
template <int Dim>
struct RegionCopy {
  int source;       ///< a box's id
  int destination;  ///< likewise
  Box<Dim> source_region;
  Box<Dim> destination_region;
  /// How many domain lengths the destination lies above the source: the power of a wrap factor.
  Point<Dim> wraps{};
  /// For each axis of the destination, the source's axis that runs along it…
  PerAxis<std::uint8_t, Dim> source_axes = detail::same_axes<Dim>();
  /// …and whether that runs from its high end.
  PerAxis<bool, Dim> reversed{};
  /// Takes every `step`th point along each axis, from the destination's low corner.
  std::uint8_t step = 1;

  friend bool operator==(RegionCopy const&, RegionCopy const&) = default;
};

namespace detail {

template <int Dim>
struct FoundCopies {
  std::vector<RegionCopy<Dim>> others{};
  std::vector<RegionCopy<Dim>> local{};  ///< those that are known to stay within the rank
  std::vector<int> curve{};              ///< the rank's slots along it, if the maker needed those
};

template <class Copies>
std::span<int const> known_curve_of(Copies const& pattern) {
  return pattern.curve_;
}

}  // namespace detail

/// What one message holds, in the order that both of its ends agree on.
template <int Dim>
struct PeerCopies {
  int peer;
  std::vector<RegionCopy<Dim>> copies;
};

/// Which region goes where, as far as one rank takes part. It needs neither MPI nor a running
/// Kokkos, so any process can build any rank's.
///
/// By default a node that several boxes hold belongs to the one with the lowest id, and in it to
/// the low side.
template <int Dim>
class Pattern {
 public:
  /// The copies that give each ghost the value of the point that it stands for, if a box has it.
  static Pattern halo(Layout<Dim> const& layout, int rank, HaloOptions<Dim> const& options,
                      PerAxis<Centring, Dim> const& centring = {}, Selection const& selection = {});

  /// The copies from each shared node's owner to the other boxes that hold it.
  static Pattern shared_nodes(Layout<Dim> const& layout, int rank,
                              PerAxis<Centring, Dim> const& centring,
                              NodeOwner owner = NodeOwner::lowest_id);

  /// The copies to the boxes of one layout from those of another, wherever both have points.
  static Pattern between(Layout<Dim> const& to, Layout<Dim> const& from, int rank,
                         PerAxis<Centring, Dim> const& centring = {});

  /// Your own copies. Those in which `rank` takes no part are dropped, so the list may be global.
  /// No point may be written twice, or be both read and written.
  static Pattern from_copies(Layout<Dim> const& layout, int rank,
                             std::span<RegionCopy<Dim> const> copies);

  /// Every copy turned round, as a sum runs them.
  Pattern reversed() const;

  Layout<Dim> const& source_layout() const { return source_layout_; }
  Layout<Dim> const& destination_layout() const { return destination_layout_; }
  int rank() const { return rank_; }

  std::span<RegionCopy<Dim> const> local() const { return local_; }
  /// By rising peer.
  std::span<PeerCopies<Dim> const> sends() const { return sends_; }
  std::span<PeerCopies<Dim> const> receives() const { return receives_; }
  /// All three in one list, for adding to.
  std::vector<RegionCopy<Dim>> copies() const;

  /// The memory that the copies take.
  std::size_t bytes() const;

 private:
  friend class Exchange<Dim>;
  friend struct detail::PatternMaker;
  template <class Copies>
  friend std::span<int const> detail::known_curve_of(Copies const& pattern);

  Pattern(Layout<Dim> const& from, Layout<Dim> const& to, int rank, detail::FoundCopies<Dim> copies,
          detail::PatternOrigin<Dim> origin = {});

  Layout<Dim> source_layout_;
  Layout<Dim> destination_layout_;
  int rank_;
  detail::PatternOrigin<Dim> origin_;
  std::vector<int> curve_;
  std::vector<RegionCopy<Dim>> local_;
  std::vector<PeerCopies<Dim>> sends_;
  std::vector<PeerCopies<Dim>> receives_;
};

}  // namespace selvage
