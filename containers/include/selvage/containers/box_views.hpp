#pragma once

#include <selvage/containers/detail/box_places.hpp>
#include <selvage/containers/field_ref.hpp>
#include <selvage/core/box_view.hpp>
#include <selvage/core/detail/spaces.hpp>

#include <cstddef>
#include <cstdint>

namespace selvage {

/// All of a field's boxes, for a kernel to capture and index by slot. It borrows the field's data,
/// and a table in the field's memory space.
template <class T, int Dim, detail::IndexOrder Order = Kokkos::LayoutLeft>
class BoxViews {
 public:
  BoxViews() = default;
  /// @cond
  BoxViews(std::byte* data, detail::BoxPlace const* places, int count)
      : data_(data), places_(places), size_(count) {}
  /// @endcond

  /// A box with its ghosts.
  KOKKOS_FORCEINLINE_FUNCTION BoxView<T, Dim, Order> operator[](int slot) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (slot < 0 || slot >= size_) Kokkos::abort("selvage::BoxViews: slot out of bounds");
#endif
    detail::BoxPlace const& place = places_[slot];
    return {reinterpret_cast<T*>(data_ + static_cast<std::int64_t>(place.bytes)), place.indexing};
  }

  KOKKOS_FUNCTION int size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  detail::BoxPlace const* places_ = nullptr;
  int size_ = 0;
};

/// The boxes of what `wrap` returned, whose elements are of type `T`. `Order` says which axis has
/// unit stride. The first call for a field uploads a table and waits for it, and later ones are
/// cheap.
template <class T, int Dim, detail::IndexOrder Order = Kokkos::LayoutLeft,
          detail::ExecutionSpace Exec>
BoxViews<T, Dim, Order> boxes_of(Exec const& exec, FieldRef const& field) {
  constexpr int unit_axis =
      std::same_as<Order, Kokkos::LayoutStride> ? -1 : detail::axis_at<Order, Dim>(0);
  detail::check_box_views(field, detail::element_of<std::remove_const_t<T>>(), Dim, unit_axis,
                          detail::reaches<Exec>);
  detail::FieldInfo const& info = *detail::FieldAccess::info(field);
  auto& places = info.box_places[detail::runs_on_host<Exec> ? 0 : 1];
  if (places.get() == nullptr) {
    places = detail::upload_box_places<typename Exec::memory_space>(exec, info);
    exec.fence("selvage::boxes_of");  // since the next call may be for another instance
  }
  return {detail::first_view_of(field), places.get()->get(), static_cast<int>(info.boxes.size())};
}

}  // namespace selvage
