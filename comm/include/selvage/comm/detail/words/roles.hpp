// What a call says besides its fields, with the types erased.
#pragma once

#include <selvage/comm/boundary.hpp>
#include <selvage/comm/shear.hpp>
#include <selvage/containers/field_ref.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace selvage::detail {

struct ShearLaunch;

/// A user's function of position, which lasts until the exchange has started.
struct WallFunction {
  void const* function = nullptr;
  /// `patches` is a TagList of WallPatches, and `exec` an instance of the call's type.
  void (*tabulate)(void const* function, void const* exec, void const* patches,
                   std::byte* scratch) = nullptr;
  bool is_complex = false;
};

/// A copy of a remap, since it is needed when the exchange finishes.
struct Remapper {
  alignas(16) std::array<std::byte, 128> remap;
  void (*run)(void const* remap, void const* exec, ShearLaunch const& launch);
};

enum class Turning : std::uint8_t {
  scalar,
  vector,
  pair,
  filler  ///< no field at all, but a place that keeps a vector's parts in one launch
};

struct Role {
  std::span<BoundaryRule const> rules{};
  WallFunction values{};

  Turning turning = Turning::scalar;
  int parts = 0;
  int part = -1;  ///< which of them this field is, or -1 if they are its `components`
  std::array<int, 4> components{};

  std::optional<int> offset_component{};
  double offset = 0;
};

struct ShearArgument {
  double shift;
  ShearAxes axes;
  Remapper remapper;
};

struct Slide {
  int axis = 0;
  int cells = 0;
};

/// All that may change between two exchanges on one plan. It lasts until the exchange has started.
struct ExchangeArguments {
  ExchangeArguments(std::span<FieldRef const> all, std::span<Role const> their_roles = {},
                    ShearArgument const* sheared = nullptr)
      : fields(all), roles(their_roles), shear(sheared) {}

  std::span<FieldRef const> fields;
  std::span<Role const> roles;  ///< none, or one for each field
  ShearArgument const* shear;
  Slide slide{};
  /// Whether its messages only tell the peers that this rank has refused its arguments.
  bool is_refusal = false;

  Role const& role(std::size_t field) const {
    static constexpr Role none{};
    return roles.empty() ? none : roles[field];
  }
};

}  // namespace selvage::detail
