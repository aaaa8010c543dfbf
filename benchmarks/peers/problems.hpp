#pragma once

// The problems that the groups `halo`, `single` and `tags` time on a host, and `device` on a
// device.

#include "selvage_halo/problem.hpp"

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace selvage::bench {

/// A periodic cube of `cells` along each axis, in boxes of `edge`.
struct Grid {
  int cells, edge, ghosts, components;

  std::string name() const { return detail::concatenate(cells, "^3/", edge, "^3"); }
  Layout<3> layout(int ranks) const {
    return tile(Box<3>{{}, {cells, cells, cells}}, edge, ranks, periodic);
  }
};

inline constexpr std::array<Grid, 5> halo_grids{
    {{16, 8, 1, 1}, {64, 8, 2, 1}, {128, 16, 2, 1}, {128, 32, 2, 5}, {256, 64, 1, 1}}};

/// A layout of the reference data, coarsened by `ratio`. It has one ghost and one component.
struct LayoutFile {
  char const* file;
  int ratio;

  std::string name() const { return ratio == 1 ? file : detail::concatenate(file, '/', ratio); }
  std::string path() const { return std::string("layouts/") + file; }
  /// Collective.
  Layout<3> layout(Communicator const& comm, std::string const& found_at) const {
    return tool::balance_file<3>(tool::share_boxes(comm, found_at, ratio), comm.size(), open);
  }
};

inline constexpr std::array<LayoutFile, 7> halo_files{{{"ba.213", 1},
                                                       {"ba.max", 1},
                                                       {"ba.max", 8},
                                                       {"ba.3865", 1},
                                                       {"ba.15784", 1},
                                                       {"ba.25600", 8},
                                                       {"ba.95860", 8}}};

/// One cube a rank, in a periodic row.
struct OneBoxEach {
  int edge, ghosts, components;

  Layout<3> layout(int ranks, int axis) const {
    Box<3> domain{{}, {edge, edge, edge}};
    domain.hi[axis] *= ranks;
    return tile(domain, edge, ranks, periodic);
  }
};

inline constexpr std::array<OneBoxEach, 6> single_boxes{
    {{8, 1, 1}, {16, 1, 1}, {32, 2, 1}, {64, 2, 1}, {64, 2, 5}, {128, 2, 1}}};

/// On one rank, and by name.
inline std::vector<std::pair<std::string, Layout<3>>> tag_layouts() {
  std::vector<std::pair<std::string, Layout<3>>> layouts;
  for (auto const& [n, edge] : {std::pair{64, 4}, {64, 8}, {64, 16}, {128, 32}})
    layouts.emplace_back(detail::concatenate(n, "^3/", edge, "^3"),
                         tile(Box<3>{{}, {n, n, n}}, edge, 1, open));

  auto const small = tile(Box<3>{{}, {80, 40, 40}}, 4, 1, open);
  std::vector<Box<3>> boxes(small.boxes().begin(), small.boxes().end());
  Box<3> const large{{0, 0, 40}, {96, 96, 136}};
  boxes.insert(boxes.begin() + 1000, large);
  layouts.emplace_back("96^3+2000x4^3", balance(large.hull(small.domain()), boxes, 1, open));
  return layouts;
}

}  // namespace selvage::bench
