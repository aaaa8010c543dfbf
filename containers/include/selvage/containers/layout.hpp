#pragma once

#include <selvage/containers/detail/box_tree.hpp>
#include <selvage/core/box.hpp>
#include <selvage/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace selvage {

enum class Boundary : std::uint8_t { open, periodic };

inline constexpr Boundary open = Boundary::open;
inline constexpr Boundary periodic = Boundary::periodic;

/// `periodic`, `open`, or one of them for each axis. It never takes part in deducing `Dim`.
template <int Dim>
using Boundaries = std::type_identity_t<PerAxis<Boundary, Dim>>;

/// The limits that keep every coordinate of a ghost, and every count of cells, from overflowing.
inline constexpr int max_coordinate = 1'000'000'000;
inline constexpr int max_ghost_width = 10'000'000;
inline constexpr int max_boxes = 1'000'000'000;
inline constexpr std::int64_t max_cells = std::int64_t{1} << 60;

/// Says which two boxes of a layout overlap, for callers that can name them better.
class OverlapError : public Error {
 public:
  OverlapError(std::string const& message, int first_box, int second_box)
      : Error(message), first(first_box), second(second_box) {}

  int first;
  int second;
};

namespace detail {

template <class Boxes>
auto const& tree_of(Boxes const& layout) {
  return layout.data_->tree;
}

}  // namespace detail

/// A domain, and disjoint boxes in it with their owners. Boxes need not cover the domain.
///
/// A box's *id* is its position among all boxes, and its *slot* is its position among its owner's.
/// A layout never changes, and copies of one share its storage.
template <int Dim>
class Layout {
  static_assert(Dim >= 1 && Dim <= 4, "a Layout has 1 to 4 axes");

 public:
  Layout(Box<Dim> const& domain, std::vector<Box<Dim>> boxes, std::vector<int> owners, int ranks,
         Boundaries<Dim> const& boundaries);

  /// The same with each box's slot, where those are not to follow the ids.
  Layout(Box<Dim> const& domain, std::vector<Box<Dim>> boxes, std::vector<int> owners, int ranks,
         Boundaries<Dim> const& boundaries, std::vector<int> slots);

  // Moving copies, so that there is no empty state to check for.
  Layout(Layout const&) = default;
  Layout& operator=(Layout const&) = default;
  ~Layout() = default;

  Box<Dim> const& domain() const { return data_->domain; }
  Boundaries<Dim> const& boundaries() const { return data_->boundaries; }
  bool is_periodic(int axis) const { return boundaries()[axis] == periodic; }
  /// Whether any box is shorter than the domain along the axis.
  bool is_split(int axis) const { return data_->split[axis]; }
  int ranks() const { return static_cast<int>(data_->first_of_rank.size()) - 1; }

  /// The number of boxes, on all ranks.
  int size() const { return static_cast<int>(data_->boxes.size()); }
  std::int64_t cells() const { return data_->cells; }

  std::span<Box<Dim> const> boxes() const { return data_->boxes; }
  Box<Dim> const& box(int id) const { return data_->boxes[checked(id)]; }
  int owner(int id) const { return data_->owners[checked(id)]; }
  int slot(int id) const { return data_->slots[checked(id)]; }

  /// A rank's boxes, by slot.
  std::span<int const> ids_of(int rank) const;
  std::vector<Box<Dim>> boxes_of(int rank) const;

  /// Replaces `ids` with those of the boxes that intersect `region`, in no particular order.
  /// Periodic images are not searched.
  void find_intersecting(Box<Dim> const& region, std::vector<int>& ids) const;

  // These keep every box's id, owner and slot.

  /// The domain and every box must begin and end on a multiple of the ratio.
  [[nodiscard]] Layout coarsen(PerAxis<int, Dim> const& ratio) const;
  [[nodiscard]] Layout refine(PerAxis<int, Dim> const& ratio) const;
  [[nodiscard]] Layout shift(Point<Dim> const& offset) const;

  /// The memory that it takes on each rank.
  std::size_t bytes() const;

  /// Equal for equal layouts, on any rank.
  std::uint64_t hash() const { return data_->hash; }

 private:
  template <class Boxes>
  friend auto const& detail::tree_of(Boxes const& layout);

  struct Data {
    Box<Dim> domain;
    Boundaries<Dim> boundaries;
    std::vector<Box<Dim>> boxes;
    std::vector<int> owners;
    std::vector<int> slots{};
    std::vector<int> ids_by_rank{};
    std::vector<int> first_of_rank{};
    detail::BoxTree<Dim> tree{};
    PerAxis<bool, Dim> split{};
    std::int64_t cells = 0;
    std::uint64_t hash = 0;
  };

  std::size_t checked(int id) const {
    if (id < 0 || id >= size()) refuse_id(id);
    return static_cast<std::size_t>(id);
  }

  [[noreturn]] void refuse_id(int id) const;
  void refuse_overlaps() const;

  template <class Change>
  Layout with_each_box(Change const& change) const;

  std::shared_ptr<Data const> data_;
};

namespace detail {

/// Throws unless there are `boxes` costs, which are finite and not negative.
double checked_total(char const* call, std::span<double const> costs, std::size_t boxes);

/// The checks that every maker of a layout applies before it does arithmetic on its arguments.
template <int Dim>
struct LayoutRules {
  static void check_domain(char const* call, Box<Dim> const& domain, int ranks);
  /// Returns the number of cells.
  static std::int64_t check_boxes(char const* call, Box<Dim> const& domain,
                                  std::span<Box<Dim> const> boxes);
  static void check_ghosts(std::string const& call, Ghosts<Dim> const& ghosts);
};

}  // namespace detail
}  // namespace selvage
