#pragma once

#include <selvage/containers/layout.hpp>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace selvage::tool {

/// What a plane cuts from a layout. One of a single axis is one cell high.
struct Slice {
  Box<2> domain;
  std::vector<Box<2>> boxes;
  std::vector<int> owners;
  std::array<char, 2> axes;               ///< their letters, or a space
  std::string place;                      ///< such as " at z = 8"
  std::vector<std::size_t> level_ends{};  ///< in the boxes
};

/// Of some evenly spread planes, the one that shows the most ranks, and then the most boxes.
/// The layouts are levels from the coarsest. The finest chooses the plane, and the result is in its
/// cells, with finer boxes after coarser ones.
template <int Dim>
Slice telling_slice(std::span<Layout<Dim> const> levels);

}  // namespace selvage::tool
