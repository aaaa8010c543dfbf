#pragma once

#include <selvage/containers/levels.hpp>

#include <type_traits>
#include <vector>

namespace selvage {

template <int Dim>
struct PatchOptions {
  /// For the levels that do not exist yet. The others keep theirs.
  PerAxis<int, Dim> ratio = 2;

  /// The cells on each side of a tagged one that are refined with it.
  PerAxis<int, Dim> buffer = 1;

  /// New boxes are made of blocks of so many of their own cells. The ratio divides it.
  PerAxis<int, Dim> blocking = 8;

  /// The most cells of a new box along each axis.
  PerAxis<int, Dim> largest = 32;

  /// The least fraction of a cluster's blocks that are tagged.
  double efficiency = 0.7;

  /// The cells that the next coarser level has around a new box. With g ghosts and a ratio of r, a
  /// fill needs ⌈g/r⌉ + 1.
  int nesting = 3;

  /// This level and the coarser ones stay as they are.
  int keep = 0;
};

/// For each level from 0, cells of it that are to be refined, in any order.
template <int Dim>
using TaggedCells = std::type_identity_t<std::vector<std::vector<Point<Dim>>>>;

/// Nested patches that cover the tagged cells, by Berger and Rigoutsos's method, dealt to the ranks
/// by `balance`. A tag is dropped only if it is too near the edge of the last level that is kept.
template <int Dim>
Levels<Dim> make_patches(Levels<Dim> const& levels, TaggedCells<Dim> const& tags,
                         std::type_identity_t<PatchOptions<Dim>> const& options = {});

namespace detail {

// Its two steps, between which ranks can pool their blocks.

/// For each level from 0, the blocks of the next finer that its tags and their buffers are in.
template <int Dim>
TaggedCells<Dim> tagged_blocks(Levels<Dim> const& levels, TaggedCells<Dim> const& tags,
                               PatchOptions<Dim> const& options);

template <int Dim>
Levels<Dim> patches_over(Levels<Dim> const& levels, TaggedCells<Dim> blocks,
                         PatchOptions<Dim> const& options);

}  // namespace detail

}  // namespace selvage
