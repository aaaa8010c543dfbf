#pragma once

#include <selvage/comm/pattern.hpp>

#include <utility>

namespace selvage::detail {

struct PatternMaker {
  /// From copies in each of which `rank` takes part. Nothing is checked.
  template <int Dim>
  static Pattern<Dim> make(Layout<Dim> const& from, Layout<Dim> const& to, int rank,
                           FoundCopies<Dim> copies) {
    return {from, to, rank, std::move(copies)};
  }
};

}  // namespace selvage::detail
