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
ViewInfo describe_type() {
  using Order = typename View::array_layout;
  return {element_of<typename View::value_type>(), View::rank(),
          int{std::is_same_v<Order, Kokkos::LayoutLeft>} -
              int{std::is_same_v<Order, Kokkos::LayoutRight>}};
}

template <StridedView View>
ViewInfo describe(View const& view) {
  ViewInfo info = describe_type<View>();
  info.allocated = view.data() != nullptr;
  for (int index = 0; index < info.rank; ++index) {
    info.extents[index] = static_cast<std::int64_t>(view.extent(index));
    info.strides[index] = static_cast<std::int64_t>(view.stride(index));
  }
  return info;
}

/// Reads a View's label later, for as long as its data is allocated. `View::label()` copies to the
/// heap, which a warm exchange must not, and Kokkos has no public way to borrow it.
class LazyLabel {
 public:
  LazyLabel() = default;

  template <StridedView View>
  explicit LazyLabel(View const& view) : record_(view.impl_track().template get_record<void>()) {}

  std::string read() const { return record_ != nullptr ? record_->get_label() : ""; }

 private:
  Kokkos::Impl::SharedAllocationRecord<void, void> const* record_ = nullptr;
};

inline std::string naming_view(char const* call, std::string const& label) {
  return std::string(call) + ": View \"" + label + '"';
}

}  // namespace selvage::detail
