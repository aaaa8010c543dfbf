#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/detail/index_order.hpp>
#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace selvage {

namespace detail {

/// No store to a field of numbers can change a value of this type, so a compiler may read it once
/// for a whole loop.
enum class Distance : std::int64_t {};

/// All of a BoxView but its address, as a table holds it.
struct BoxIndexing {
  Distance origin;
  Distance strides[4];
  Distance component_stride;
  Box<4> box;
  int components;
};

}  // namespace detail

/// Borrowed cells of a box, indexed by their coordinates and then an optional component.
///
/// `Order` says which axis has unit stride: the first (LayoutLeft), the last (LayoutRight) or
/// none (LayoutStride).
template <class T, int Dim, detail::IndexOrder Order = Kokkos::LayoutLeft>
class BoxView {
 public:
  using value_type = T;
  using array_layout = Order;

  BoxView() = default;

  /// Over contiguous memory that holds the whole box for one component after another.
  KOKKOS_FUNCTION BoxView(T* data, Box<Dim> const& box, int components = 1)
      : data_(data), box_(box), components_(components) {
    for (int level = 0; level < Dim; ++level) {
      int const axis = detail::axis_at<Order, Dim>(level);
      strides_[axis] = component_stride_;
      component_stride_ *= box.extent(axis);
    }
    locate_origin();
  }

  /// Over a View with the extents of `box`. A further index counts components: the first index
  /// for LayoutRight, and otherwise the last.
  template <class View>
    requires Kokkos::is_view_v<View>
  BoxView(View const& view, Box<Dim> const& box) : data_(view.data()), box_(box) {
    constexpr int rank = View::rank();
    static_assert(rank == Dim || rank == Dim + 1, "a BoxView needs a View of rank Dim or Dim + 1");
    constexpr int first = std::same_as<Order, Kokkos::LayoutRight> ? rank - Dim : 0;
    std::int64_t strides[rank + 1];
    view.stride(strides);
    for (int d = 0; d < Dim; ++d) {
      strides_[d] = strides[first + d];
      if (static_cast<std::int64_t>(view.extent(first + d)) != box.extent(d))
        detail::fail("selvage::BoxView: View \"", view.label(), "\" has extent ",
                     view.extent(first + d), " along axis ", d, ", but box ", box, " has ",
                     box.extent(d));
      if (has_unit_stride(d) && strides_[d] != 1 && box.extent(d) > 1)
        detail::fail("selvage::BoxView: View \"", view.label(), "\" has stride ", strides_[d],
                     " along axis ", d, ", not 1; give the BoxView the View's layout as its Order");
    }
    if constexpr (rank > Dim) {
      constexpr int index = first == 0 ? Dim : 0;
      components_ = view.extent_int(index);
      component_stride_ = strides[index];
    }
    locate_origin();
  }

  /// @cond
  template <std::same_as<detail::BoxIndexing> Indexing>
  KOKKOS_FORCEINLINE_FUNCTION BoxView(T* data, Indexing const& indexing)
      : data_(data),
        origin_(static_cast<std::int64_t>(indexing.origin)),
        component_stride_(static_cast<std::int64_t>(indexing.component_stride)),
        components_(indexing.components) {
    for (int d = 0; d < Dim; ++d) {
      strides_[d] = static_cast<std::int64_t>(indexing.strides[d]);
      box_.lo[d] = indexing.box.lo[d];
      box_.hi[d] = indexing.box.hi[d];
    }
  }
  /// @endcond

  /// A read-only view of a writable one.
  template <class U>
    requires std::same_as<T, U const> && (!std::is_const_v<U>)
  KOKKOS_FUNCTION BoxView(BoxView<U, Dim, Order> const& other)
      : data_(other.data()),
        component_stride_(other.component_stride()),
        box_(other.box()),
        components_(other.components()) {
    for (int d = 0; d < Dim; ++d) strides_[d] = other.stride(d);
    locate_origin();
  }

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Point<Dim> const& cell, int component = 0) const {
    std::int64_t index = origin_ + component * component_stride_;
    for (int d = 0; d < Dim; ++d) index += cell[d] * stride(d);
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (!box_.contains(cell) || component < 0 || component >= components_)
      Kokkos::abort("selvage::BoxView: index out of bounds");
#endif
    return data_[index];
  }

  template <std::integral... Indices>
    requires(sizeof...(Indices) == Dim || sizeof...(Indices) == Dim + 1)
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Indices... indices) const {
    int const all[Dim + 1]{static_cast<int>(indices)...};
    Point<Dim> cell{};
    for (int d = 0; d < Dim; ++d) cell[d] = all[d];
    return (*this)(cell, all[Dim]);
  }

  /// The address of component 0 at `box().lo`.
  KOKKOS_FUNCTION T* data() const { return data_; }
  KOKKOS_FUNCTION Box<Dim> const& box() const { return box_; }
  KOKKOS_FUNCTION int components() const { return components_; }

  /// Strides count elements.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t stride(int axis) const {
    return has_unit_stride(axis) ? 1 : strides_[axis];
  }
  KOKKOS_FUNCTION std::int64_t component_stride() const { return component_stride_; }

 private:
  KOKKOS_FUNCTION static constexpr bool has_unit_stride(int axis) {
    return !std::same_as<Order, Kokkos::LayoutStride> && axis == detail::axis_at<Order, Dim>(0);
  }

  KOKKOS_FUNCTION void locate_origin() {
    for (int d = 0; d < Dim; ++d) origin_ -= box_.lo[d] * stride(d);
  }

  T* data_ = nullptr;
  std::int64_t origin_ = 0;  // the index that cell (0, 0, …) would have
  std::int64_t strides_[Dim]{};
  std::int64_t component_stride_ = 1;
  Box<Dim> box_;
  int components_ = 1;
};

template <class View, int Dim>
  requires Kokkos::is_view_v<View>
BoxView(View const&, Box<Dim> const&)
    -> BoxView<typename View::value_type, Dim, typename View::array_layout>;

}  // namespace selvage
