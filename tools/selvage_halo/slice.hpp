#pragma once

#include <selvage/containers/layout.hpp>

#include <array>
#include <string>
#include <vector>

namespace selvage::tool {

/// What a plane cuts from a layout. One of a single axis is one cell high.
struct Slice {
  Box<2> domain;
  std::vector<Box<2>> boxes;
  std::vector<int> owners;
  std::array<char, 2> axes;  ///< their letters, or a space
  std::string place;         ///< such as " at z = 8"
};

/// Of some evenly spread planes, the one that shows the most ranks, and then the most boxes.
template <int Dim>
Slice telling_slice(Layout<Dim> const& layout);

}  // namespace selvage::tool
