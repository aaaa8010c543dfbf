#pragma once

#include <selvage/containers/detail/element.hpp>
#include <selvage/containers/detail/view_info.hpp>
#include <selvage/core/detail/index_order.hpp>

#include <Kokkos_Core.hpp>

#include <string>
#include <type_traits>

namespace selvage::detail {

template <class View>
concept StridedView = Kokkos::is_view_v<View> && IndexOrder<typename View::array_layout>;

template <StridedView View>
ViewInfo describe(View const& view) {
  ViewInfo info{element_of<typename View::value_type>(), View::rank(), view.data() != nullptr};
  for (int index = 0; index < info.rank; ++index) {
    info.extents[index] = static_cast<std::int64_t>(view.extent(index));
    info.strides[index] = static_cast<std::int64_t>(view.stride(index));
  }
  return info;
}

template <StridedView View>
WrappedViews with_type_of(WrappedViews wrapped) {
  using Order = typename View::array_layout;
  wrapped.index_order = int{std::is_same_v<Order, Kokkos::LayoutLeft>} -
                        int{std::is_same_v<Order, Kokkos::LayoutRight>};
  wrapped.rank = View::rank();
  return wrapped;
}

inline std::string naming_view(char const* call, std::string const& label) {
  return std::string(call) + ": View \"" + label + '"';
}

}  // namespace selvage::detail
