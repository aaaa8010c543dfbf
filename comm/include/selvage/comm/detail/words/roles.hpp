// What a call says besides its fields, with the types erased.
#pragma once

#include <selvage/comm/boundary.hpp>
#include <selvage/comm/shear.hpp>
#include <selvage/containers/field_ref.hpp>

#include <any>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace selvage::detail {

struct LevelLaunch;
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

/// What an operator between levels asks of a plan.
struct OperatorTraits {
  int reach = 0;
  bool is_own = false;  ///< a user's, which sees all components at once
  bool takes_floats = true;
  bool takes_doubles = true;

  friend bool operator==(OperatorTraits const&, OperatorTraits const&) = default;
};

/// A prolongation or a restriction, which lasts until the exchange has started.
struct LevelOperator {
  void const* self = nullptr;
  void (*run)(void const* self, void const* exec, LevelLaunch const& launch) = nullptr;
  /// Puts a copy in `room`, and returns its address. With a null `self`, it destroys the copy.
  void const* (*keep)(void const* self, std::any& room) = nullptr;
  OperatorTraits traits{};
};

struct LevelOperators {
  LevelOperator prolongation{};
  LevelOperator restriction{};
};

/// Where a field stands in a call on a hierarchy.
struct LevelRole {
  int variable = -1;  ///< which all of its levels share, or -1 in any other call
  int level = -1;     ///< its position in a list by level, or -1 if it is in none
  bool is_source = false;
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

  LevelRole place{};
  double weight = 1;  ///< a store's share, a flux's scale, or the spacing across a face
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
  LevelOperators const* operators = nullptr;
  std::byte* scratch = nullptr;  ///< in place of the engine's own, for what outlasts the exchange
  /// Whether its messages only tell the peers that this rank has refused its arguments.
  bool is_refusal = false;

  Role const& role(std::size_t field) const {
    static constexpr Role none{};
    return roles.empty() ? none : roles[field];
  }
};

}  // namespace selvage::detail
