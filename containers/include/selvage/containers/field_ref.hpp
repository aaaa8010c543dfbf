#pragma once

#include <selvage/containers/detail/field_shape.hpp>
#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/detail/until_finalize.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace selvage {
namespace detail {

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

struct FieldInfo {
  std::string label;
  SpaceInfo space;
  FieldShape shape;
  /// With one View a box, their addresses by slot, in the Views' own memory space.
  UntilFinalize<std::shared_ptr<std::byte* const>> addresses{};
  /// The HaloParts of a SiteField that hold their owners' values.
  mutable std::uint16_t fresh = 0;
};

struct FieldAccess;

}  // namespace detail

/// A borrowed field of any element type, dimension and memory space, as `wrap` and `Field` give.
/// It is cheap to copy, and does not keep the data alive.
class FieldRef {
 public:
  FieldRef() = default;

  /// False for a default-constructed or moved-from reference.
  explicit operator bool() const { return info_ != nullptr; }

  std::string label() const { return info_ ? info_->label : ""; }

 private:
  friend struct detail::FieldAccess;

  std::byte* data_ = nullptr;
  std::shared_ptr<detail::FieldInfo const> info_;
};

struct detail::FieldAccess {
  // `data` is never const, but `element_of` says so better than a failed conversion would.
  static FieldRef make(void const* data, std::shared_ptr<FieldInfo const> info) {
    FieldRef field;
    field.data_ = static_cast<std::byte*>(const_cast<void*>(data));
    field.info_ = std::move(info);
    return field;
  }

  static std::byte* data(FieldRef const& field) { return field.data_; }
  static std::shared_ptr<FieldInfo const> const& info(FieldRef const& field) { return field.info_; }
};

}  // namespace selvage
