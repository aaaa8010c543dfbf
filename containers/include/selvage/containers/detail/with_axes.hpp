#pragma once

#include <selvage/core/box.hpp>

namespace selvage::detail {

/// An axis that is added has the one cell 0.
template <int To, int From>
Box<To> with_axes(Box<From> const& box) {
  Box<To> other;
  for (int d = 0; d < To; ++d) {
    other.lo[d] = d < From ? box.lo[d] : 0;
    other.hi[d] = d < From ? box.hi[d] : 1;
  }
  return other;
}

}  // namespace selvage::detail
