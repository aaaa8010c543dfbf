// The table behind BoxViews.
#pragma once

#include <selvage/containers/field_ref.hpp>
#include <selvage/core/box_view.hpp>
#include <selvage/core/detail/until_finalize.hpp>

#include <Kokkos_Core.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace selvage::detail {

struct BoxPlace {
  Distance bytes;  ///< from the field's first View to the box's first ghost
  BoxIndexing indexing;
};

std::byte* first_view_of(FieldRef const& field);

/// By slot.
std::vector<BoxPlace> box_places_of(FieldInfo const& info);

/// Throws unless BoxViews of this kind can index the field. `unit_axis` is -1 if there is none.
void check_box_views(FieldRef const& field, Element const& element, int dimension, int unit_axis,
                     bool (*reaches)(SpaceInfo const&));

/// It does not wait, so the table is ready in the order of `exec`, as a new View is.
template <class MemorySpace, class Exec>
UntilFinalize<std::shared_ptr<BoxPlace const>> upload_box_places(Exec const& exec,
                                                                 FieldInfo const& info) {
  struct Table {
    std::vector<BoxPlace> on_host;
    // Freeing it fences, and so lets the copy end before its source goes.
    Kokkos::View<char*, MemorySpace> on_device{};
  };
  auto const table = std::make_shared<Table>(Table{box_places_of(info)});
  BoxPlace const* places = table->on_host.data();
  if constexpr (!std::is_same_v<MemorySpace, Kokkos::HostSpace>) {
    std::size_t const bytes = table->on_host.size() * sizeof(BoxPlace);
    table->on_device = Kokkos::View<char*, MemorySpace>(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "selvage::BoxViews::table"), bytes);
    Kokkos::deep_copy(
        exec, table->on_device,
        Kokkos::View<char const*, Kokkos::HostSpace>(reinterpret_cast<char const*>(places), bytes));
    places = reinterpret_cast<BoxPlace const*>(table->on_device.data());
  }
  return UntilFinalize(std::make_shared<std::shared_ptr<BoxPlace const>>(table, places));
}

}  // namespace selvage::detail
