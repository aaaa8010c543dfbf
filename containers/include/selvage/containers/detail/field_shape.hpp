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
#include <variant>
#include <vector>

namespace selvage::detail {

inline constexpr int max_component_axes = 4;
inline constexpr int max_view_rank = 8;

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

/// How a field holds a rank's boxes.
struct BoxShape {
  std::uint64_t boxes_hash = 0;
  Ghosts<max_dimension> ghosts;
  PerAxis<Centring, max_dimension> centring;
  Ghosts<max_dimension> exchanged = std::numeric_limits<int>::max();
  /// The axes by rising stride, as far as the type tells, so that a rank with no box knows it too.
  std::array<int, max_dimension> axis_order{0, 1, 2, 3};
  bool one_view_a_box = false;
  std::vector<ComponentRun> components{ComponentRun{}};
  std::vector<Placement> placements;  ///< by slot

  /// For some of a field's boxes, such as one level's: the slot that each has in the whole field.
  std::vector<int> slots_in_field{};

  int slot_in_field(int slot) const { return slots_in_field.empty() ? slot : slots_in_field[slot]; }

  friend bool operator==(BoxShape const&, BoxShape const&) = default;
};

/// How a field holds entries, such as sites or mesh cells, along one of its indices.
struct EntryShape {
  std::uint64_t lattice_hash = 0;  ///< of a SiteField
  int along = 0;
  std::vector<std::int64_t> extents{};
  std::vector<std::int64_t> strides{};  ///< in bytes

  std::int64_t count() const { return extents[along]; }
};

/// A View, less its address and its type. Strides count elements.
struct ViewInfo {
  Element element;
  int rank = 0;
  /// 1 for LayoutLeft, -1 for LayoutRight, and 0 where only the strides tell.
  int index_order = 0;
  bool allocated = false;
  std::array<std::int64_t, max_view_rank> extents{};
  std::array<std::int64_t, max_view_rank> strides{};

  /// From its first element to the end of its last.
  std::int64_t bytes() const;

  friend bool operator==(ViewInfo const&, ViewInfo const&) = default;
};

/// All that an exchange needs to know of a field but its address.
struct FieldShape {
  Element element;
  /// A bare View is only a ViewInfo, until an exchange object says what its indices mean.
  std::variant<BoxShape, EntryShape, ViewInfo> storage;
  std::vector<WrapFactor> factors{};
};

/// A factor of 1 or -1 is compiled into a plan. Any other is an argument of each exchange.
inline bool is_sign(WrapFactor const& factor) {
  return factor.value == 1.0 || factor.value == -1.0;
}

/// Whether one plan serves both: they differ at most in arguments, and in spare entries.
bool can_share_plans(FieldShape const& a, FieldShape const& b);

/// Equal for shapes that can.
std::uint64_t plan_hash(FieldShape const& shape);

/// Whether a scalar of the element has the range for the number, whose parts may be infinite or
/// NaN.
bool has_range_for(Element const& element, std::complex<double> number);

template <int Dim>
std::uint64_t hash_of_boxes(std::span<Box<Dim> const> boxes);

/// A shape for these boxes, to be given its components and placements.
template <int Dim>
BoxShape shape_on(std::span<Box<Dim> const> boxes, std::string const& subject,
                  Ghosts<Dim> const& ghosts, PerAxis<Centring, Dim> const& centring,
                  std::optional<Ghosts<Dim>> const& exchanged);

/// `components` is how many the field has, or 0 on a rank that cannot know.
void check_factors(std::string const& subject, std::span<WrapFactor const> factors,
                   Element const& element, int dimension, std::int64_t components);

}  // namespace selvage::detail
