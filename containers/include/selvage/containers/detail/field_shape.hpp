#pragma once

#include <selvage/containers/centring.hpp>
#include <selvage/containers/wrap_factor.hpp>
#include <selvage/core/box.hpp>
#include <selvage/core/detail/chunk_cutter.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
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
  int number = 0;  ///< of the first, as the user counts them

  /// With one more component, if that keeps the steps equal.
  std::optional<ComponentRun> extended_by(ComponentRun const& single) const;

  friend bool operator==(ComponentRun const&, ComponentRun const&) = default;
};

/// A View that holds entries, such as sites or mesh cells, along one of its indices.
struct EntryAxes {
  int along = -1;  ///< which index, or -1 for a field of boxes
  std::vector<std::int64_t> extents{};
  std::vector<std::int64_t> strides{};  ///< in bytes

  friend bool operator==(EntryAxes const&, EntryAxes const&) = default;
};

/// All that an exchange needs to know of a field but its address, and so what plans are cached by.
struct FieldShape {
  std::uint64_t boxes_hash = 0;
  Element element;
  Ghosts<max_dimension> ghosts;
  PerAxis<Centring, max_dimension> centring;
  Ghosts<max_dimension> exchanged = std::numeric_limits<int>::max();
  std::vector<WrapFactor> factors{};
  /// The axes by rising stride, as far as the type tells, so that a rank with no box knows it too.
  std::array<int, max_dimension> axis_order{0, 1, 2, 3};
  bool one_view_a_box = false;
  std::vector<ComponentRun> components{ComponentRun{}};
  std::vector<Placement> placements;  ///< by slot
  EntryAxes entries{};

  friend bool operator==(FieldShape const&, FieldShape const&) = default;
};

/// A shape for these boxes, to be given its element, components and placements.
template <int Dim>
FieldShape shape_on(std::span<Box<Dim> const> boxes, Ghosts<Dim> const& ghosts,
                    PerAxis<Centring, Dim> const& centring);

/// Checks and records the options that Field and wrap share. The element must be set, and
/// `components` is how many the field has, or 0 on a rank that cannot know.
template <int Dim>
void set_exchange_options(FieldShape& shape, std::string const& subject, std::int64_t components,
                          std::optional<Ghosts<Dim>> const& exchanged,
                          std::vector<WrapFactor> const& factors);

}  // namespace selvage::detail
