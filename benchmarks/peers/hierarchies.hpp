// The hierarchies that the group `levels` times. All are periodic.
#pragma once

#include "bench.hpp"
#include "problems.hpp"

#include <selvage/comm.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace selvage::bench {

/// A level 0, and a level 1 before and after a regrid.
struct MovingPatches {
  std::string name;
  Levels<3> before;
  Levels<3> after;
};

/// Whether a box meets a thin spherical shell round the middle of a cubic domain, whose edge is 1.
inline bool meets_shell(Box<3> const& box, Box<3> const& domain, double radius) {
  double nearest = 0;
  double farthest = 0;
  for (int d = 0; d < 3; ++d) {
    double const low = 1.0 * box.lo[d] / domain.extent(d) - 0.5;
    double const high = 1.0 * box.hi[d] / domain.extent(d) - 0.5;
    nearest = std::hypot(nearest, std::max({low, -high, 0.0}));
    farthest = std::hypot(farthest, std::max(-low, high));
  }
  return nearest < radius + 0.02 && farthest > radius - 0.02;
}

/// A shell that grows. Both levels have boxes of `edge`.
inline MovingPatches refined_shell(int cells, int edge, int ranks) {
  Grid const grid{cells, edge, 0, 0};
  Layout<3> const base = grid.layout(ranks);
  Layout<3> const all = Grid{2 * cells, edge, 0, 0}.layout(ranks);
  auto const with_radius = [&](double radius) {
    std::vector<Box<3>> boxes;
    std::ranges::copy_if(all.boxes(), std::back_inserter(boxes),
                         [&](Box<3> const& box) { return meets_shell(box, all.domain(), radius); });
    return Levels<3>({base, balance(all.domain(), boxes, ranks, periodic)});
  };
  return {"shell " + grid.name(), with_radius(0.28), with_radius(0.32)};
}

/// Two layout files. The finer then moves by two coarse cells along each axis.
inline MovingPatches refined_files(std::string const& name, std::string const& coarse,
                                   std::string const& fine) {
  auto const comm = Communicator::world();
  Layout<3> const base =
      tool::balance_file<3>(tool::share_boxes(comm, coarse, 1), comm.size(), periodic);
  Box<3> const domain = base.domain().refine(2);
  auto const shifted_by = [&](int cells) {
    std::vector<Box<3>> boxes;
    for (Box<4> const& box : tool::share_boxes(comm, fine, 1).boxes)
      if (Box<3> const inside =
              tool::on_axes<3>(box).shift({cells, cells, cells}).intersect(domain);
          !inside.empty())
        boxes.push_back(inside);
    return Levels<3>({base, balance(domain, boxes, comm.size(), periodic)});
  };
  return {name, shifted_by(0), shifted_by(4)};
}

/// Four root blocks along each axis, whose central half is refined so many times.
inline Levels<3> nested_tree(int edge, int refinements, int ranks) {
  std::vector<Leaf<3>> leaves;
  detail::for_each_point(Box<3>{{}, {4, 4, 4}},
                         [&](Point<3> const& position) { leaves.push_back({0, position, 0}); });
  Levels<3> tree(Box<3>{{}, {4, 4, 4}}.refine(edge), edge, leaves, ranks, periodic);
  for (int level = 0; level < refinements; ++level) {
    int const middle = 2 << level;
    Box<3> const central = Box<3>{{middle, middle, middle}, {middle, middle, middle}}.grow(1);
    std::vector<Wish> wishes;
    for (int rank = 0; rank < ranks; ++rank)
      for (Leaf<3> const& leaf : tree.leaves_of(rank))
        wishes.push_back(leaf.level == level && central.contains(leaf.position) ? Wish::refine
                                                                                : Wish::keep);
    tree = adapt(tree, wishes);
  }
  return tree;
}

}  // namespace selvage::bench
