#pragma once

#include <selvage/containers/detail/field_shape.hpp>
#include <selvage/containers/detail/halo_freshness.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/detail/until_finalize.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace selvage::detail {

/// A memory space, once its type is erased.
struct SpaceInfo {
  std::string_view name;
  bool reached_from_host;
  bool reached_from_device;
};

template <class MemorySpace>
SpaceInfo space_info() {
  return {MemorySpace::name(), can_reach<Kokkos::HostSpace, MemorySpace>,
          can_reach<Kokkos::DefaultExecutionSpace, MemorySpace>};
}

template <class Exec>
bool reaches(SpaceInfo const& space) {
  using Own = typename Exec::memory_space;
  if constexpr (runs_on_host<Exec>) return space.reached_from_host;
  if constexpr (std::is_same_v<Own, Kokkos::DefaultExecutionSpace::memory_space>)
    return space.reached_from_device;
  return space.name == Own::name();
}

/// Bytes of memory, counted from a field's address.
struct ByteRange {
  std::intptr_t begin = 0;
  std::intptr_t end = 0;
};

struct BoxPlace;

/// What all references to a field share.
struct FieldInfo {
  FieldInfo(std::string name, SpaceInfo const& where, FieldShape how, std::int64_t bytes)
      : label(std::move(name)),
        space(where),
        shape(std::move(how)),
        hash(plan_hash(shape)),
        first_view{0, bytes},
        all_views{0, bytes} {}

  std::string label;
  SpaceInfo space;
  FieldShape shape;
  std::uint64_t hash;
  // A field with one View a box has the address 0.
  ByteRange first_view;
  ByteRange all_views;
  /// With one View a box, their addresses by slot, in the Views' own memory space.
  UntilFinalize<std::shared_ptr<std::byte* const>> addresses{};
  std::uintptr_t address_bits = 0;  ///< those that any of them has, which tell their alignment
  mutable HaloFreshness freshness{};
  bool has_all_levels = false;  ///< which its boxes do not tell on a rank that has only one level

  // What BoxViews need. Only a Field and the result of `wrap` have it.
  template <int Dim>
  void keep_boxes(std::span<Box<Dim> const> own);

  int dimension = 0;
  std::vector<Box<max_dimension>> boxes{};
  std::vector<std::int64_t> view_offsets{};  ///< from the first View, if there is one per box
  std::array<bool, max_dimension> has_unit_stride{};
  /// For the host, and for a device.
  mutable std::array<UntilFinalize<std::shared_ptr<BoxPlace const>>, 2> box_places{};
};

}  // namespace selvage::detail
