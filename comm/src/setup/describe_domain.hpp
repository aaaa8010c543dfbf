#pragma once

// Arguments in words, for ranks to compare and for errors to show.

#include <selvage/comm/communicator.hpp>
#include <selvage/containers/levels.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <ios>
#include <string>

namespace selvage::detail {

template <int Dim>
std::string describe_domain(Box<Dim> const& domain, Boundaries<Dim> const& boundaries) {
  std::string text = concatenate("domain ", domain);
  for (int d = 0; d < Dim; ++d)
    text += concatenate(d == 0 ? ' ' : ',', boundaries[d] == periodic ? "periodic" : "open");
  return text;
}

template <int Dim>
std::string describe_layout(Layout<Dim> const& layout) {
  return concatenate(layout.size(), " boxes in ",
                     describe_domain(layout.domain(), layout.boundaries()), " (layout ", std::hex,
                     layout.hash(), ')');
}

template <int Dim>
std::string describe_levels(Levels<Dim> const& levels) {
  return concatenate(levels.size(),
                     levels.is_tree() ? " levels of a tree in " : " levels of patches in ",
                     describe_domain(levels[0].domain(), levels[0].boundaries()), " (hierarchy ",
                     std::hex, levels.hash(), ')');
}

template <int Dim>
std::int64_t cells_a_rank(Layout<Dim> const& layout) {
  return layout.cells() / layout.ranks();
}

template <int Dim>
std::int64_t cells_a_rank(Levels<Dim> const& levels) {
  std::int64_t most = 0;
  for (int level = 0; level < levels.size(); ++level)
    most = std::max(most, cells_a_rank(levels[level]));
  return most;
}

template <int Dim>
void check_ranks(char const* call, Layout<Dim> const& layout, Communicator const& comm) {
  if (layout.ranks() != comm.size())
    fail(call, ": the layout is for ", layout.ranks(), " ranks, but the communicator has ",
         comm.size());
}

}  // namespace selvage::detail
