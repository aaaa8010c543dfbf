#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/detail/chunk_cutter.hpp>
#include <selvage/core/detail/index_order.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace selvage::detail {

template <class Tag>
concept HasBox = requires(Tag const& tag) { tag.box().lo; };

template <class Tag>
concept HasSize = requires(Tag const& tag) {
  { tag.size() } -> std::integral;
};

template <class Tag>
KOKKOS_FORCEINLINE_FUNCTION auto region_of(Tag const& tag) {
  if constexpr (HasBox<Tag>) {
    return tag.box();
  } else {
    return Range{0, static_cast<std::int64_t>(tag.size())};
  }
}

/// A Box, or a Range for 1-D work.
template <class Tag>
using RegionOf = decltype(region_of(std::declval<Tag const&>()));

template <class Tag>
struct TagOrder {
  using type = Kokkos::LayoutLeft;
};

template <class Tag>
  requires requires { typename Tag::array_layout; }
struct TagOrder<Tag> {
  using type = typename Tag::array_layout;
};

template <class Order, class Tag>
Work work_of(Tag const& tag) {
  Work work;
  auto const region = region_of(tag);
  if constexpr (HasBox<Tag>) {
    constexpr int dimension = RegionOf<Tag>::dimension;
    static_assert(dimension <= max_dimension, "a tag's box has 1 to 4 axes");
    for (int level = 0; level < dimension; ++level)
      work.extents[level] = region.extent(axis_at<Order, dimension>(level));
  } else {
    work.extents[0] = region.size();
  }
  if constexpr (requires { tag.weight(); }) work.weight = static_cast<double>(tag.weight());
  return work;
}

template <class Order>
Range part_of(Range const& /*whole*/, Cut const& cut) {
  return {cut.lo[0], cut.hi[0]};
}

template <class Order, int Dim>
Box<Dim> part_of(Box<Dim> const& whole, Cut const& cut) {
  Box<Dim> part;
  for (int level = 0; level < Dim; ++level) {
    int const axis = axis_at<Order, Dim>(level);
    part.lo[axis] = whole.lo[axis] + static_cast<int>(cut.lo[level]);
    part.hi[axis] = whole.lo[axis] + static_cast<int>(cut.hi[level]);
  }
  return part;
}

}  // namespace selvage::detail
