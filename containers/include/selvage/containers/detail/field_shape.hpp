#pragma once

#include <selvage/containers/centring.hpp>
#include <selvage/core/box.hpp>
#include <selvage/core/detail/chunk_cutter.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace selvage::detail {

inline constexpr int max_component_axes = 4;

enum class ScalarKind : std::uint8_t { unknown, signed_integer, unsigned_integer, real, complex };

struct Element {
  std::int64_t bytes = 0;
  std::int64_t scalars = 0;
  ScalarKind kind = ScalarKind::unknown;

  friend bool operator==(Element const&, Element const&) = default;
};

/// Where one box lies in a field's memory, in bytes.
struct Placement {
  std::int64_t offset = 0;  ///< of the box's low corner, from the start of its View
  std::array<std::int64_t, max_dimension> strides{};
  std::array<std::int64_t, max_component_axes> component_strides{};

  friend bool operator==(Placement const&, Placement const&) = default;
};

/// Components at equal steps along the last component axis, which is index 0 here.
struct ComponentRun {
  std::array<int, max_component_axes> first{};
  int count = 1;
  int step = 1;

  friend bool operator==(ComponentRun const&, ComponentRun const&) = default;
};

/// All that an exchange needs to know of a field but its address, and so what plans are cached by.
struct FieldShape {
  std::uint64_t boxes_hash = 0;
  Element element;
  Ghosts<max_dimension> ghosts;
  PerAxis<Centring, max_dimension> centring;
  bool one_view_a_box = false;
  std::vector<ComponentRun> components{ComponentRun{}};
  std::vector<Placement> placements;  ///< by slot

  friend bool operator==(FieldShape const&, FieldShape const&) = default;
};

/// A shape for these boxes, to be given its element, components and placements.
template <int Dim>
FieldShape shape_on(std::span<Box<Dim> const> boxes, Ghosts<Dim> const& ghosts,
                    PerAxis<Centring, Dim> const& centring);

}  // namespace selvage::detail
