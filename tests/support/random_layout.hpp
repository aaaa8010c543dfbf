#pragma once

#include "support/testing.hpp"

#include <selvage/containers/layout.hpp>

#include <vector>

namespace selvage::test {

/// Cuts a domain at random until it has at most `most` boxes, drops some, and shuffles the rest.
template <int Dim>
std::vector<Box<Dim>> random_boxes(Random& random, Box<Dim> const& domain, int most) {
  std::vector<Box<Dim>> boxes{domain};
  for (int cuts = random.between(0, most - 1); cuts > 0; --cuts) {
    Box<Dim>& box = boxes[random.between(0, static_cast<int>(boxes.size()) - 1)];
    int const axis = random.between(0, Dim - 1);
    if (box.extent(axis) < 2) continue;
    auto const [low, high] = box.split(axis, random.between(box.lo[axis] + 1, box.hi[axis] - 1));
    box = low;
    boxes.push_back(high);
  }
  random.shuffle(boxes);
  if (random.one_in(3)) boxes.resize((3 * boxes.size() + 3) / 4);
  return boxes;
}

/// A small layout with uneven boxes and mixed boundaries, often with holes and idle ranks.
template <int Dim>
Layout<Dim> random_layout(Random& random, int ranks) {
  constexpr int longest_edge[] = {30, 14, 8, 5};
  Box<Dim> const domain = random.box<Dim>(1, longest_edge[Dim - 1]);
  auto const boxes = random_boxes(random, domain, 12);
  std::vector<int> owners(boxes.size());
  for (int& owner : owners) owner = random.between(0, ranks - 1);
  Boundaries<Dim> boundaries;
  for (int d = 0; d < Dim; ++d) boundaries[d] = random.one_in(3) ? open : periodic;
  return {domain, boxes, owners, ranks, boundaries};
}

}  // namespace selvage::test
