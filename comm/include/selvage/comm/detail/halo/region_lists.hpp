#pragma once

#include <selvage/comm/detail/runtime/operations.hpp>
#include <selvage/comm/region_tag.hpp>
#include <selvage/core/parallel_for.hpp>

#include <concepts>
#include <memory>
#include <typeindex>

namespace selvage::detail {

/// How a field, or a centring alone, would have a list loop.
template <int Dim>
struct LoopShape {
  PerAxis<Centring, Dim> centring;
  bool is_last_axis_fastest;
};

/// Adds a Halo's cached lists of RegionTags to its operations.
///
/// Each takes a field, whose centring and index order it then has. It may take a centring instead,
/// or nothing for cells, and then loops in `Order`.
template <class Derived, int Dim>
class RegionLists : public Operations<Derived, Dim> {
 public:
  using Centrings = PerAxis<Centring, Dim>;

  /// All own points.
  template <IndexOrder Order = Kokkos::LayoutLeft, ExecutionSpace Exec, class Like = Centrings>
  auto own(Exec const& exec, Like const& like = {}) const {
    return list<Order>(exec, Regions::own, like);
  }

  /// The same, with each point that boxes share in its owner's list alone.
  template <IndexOrder Order = Kokkos::LayoutLeft, ExecutionSpace Exec, class Like = Centrings>
  auto unique(Exec const& exec, Like const& like = {}) const {
    return list<Order>(exec, Regions::unique, like);
  }

  /// The own points whose stencil, as wide as the ghosts, reads no ghost.
  template <IndexOrder Order = Kokkos::LayoutLeft, ExecutionSpace Exec, class Like = Centrings>
  auto interior(Exec const& exec, Like const& like = {}) const {
    return list<Order>(exec, Regions::interior, like);
  }

  /// The other own points.
  template <IndexOrder Order = Kokkos::LayoutLeft, ExecutionSpace Exec, class Like = Centrings>
  auto rim(Exec const& exec, Like const& like = {}) const {
    return list<Order>(exec, Regions::rim, like);
  }

  /// The ghosts beyond open sides, where those are not glued.
  template <IndexOrder Order = Kokkos::LayoutLeft, ExecutionSpace Exec, class Like = Centrings>
  auto boundary(Exec const& exec, Like const& like = {}) const {
    return list<Order>(exec, Regions::boundary, like);
  }

  /// The ghosts beyond the walls of holes.
  template <IndexOrder Order = Kokkos::LayoutLeft, ExecutionSpace Exec, class Like = Centrings>
  auto holes(Exec const& exec, Like const& like = {}) const {
    return list<Order>(exec, Regions::holes, like);
  }

  /// Calls `function(i, j, …, tag)` for each ghost of `boundary`, in one launch.
  template <IndexOrder Order = Kokkos::LayoutLeft, ExecutionSpace Exec, class Function,
            class Like = Centrings>
  void for_each_boundary_ghost(Exec const& exec, Function const& function,
                               Like const& like = {}) const {
    selvage::parallel_for("selvage::Halo::boundaries", exec, boundary<Order>(exec, like), function);
  }

  /// The same in a launch for each `tag.face().axis`, so a call may read what an earlier axis set.
  template <IndexOrder Order = Kokkos::LayoutLeft, ExecutionSpace Exec, class Function,
            class Like = Centrings>
  void for_each_boundary_ghost_by_axis(Exec const& exec, Function const& function,
                                       Like const& like = {}) const {
    for (int axis = 0; axis < Dim; ++axis)
      selvage::parallel_for("selvage::Halo::boundaries", exec,
                            list<Order>(exec, Regions::boundary, like, axis), function);
  }

 private:
  friend Derived;

  RegionLists() = default;

  using Operations<Derived, Dim>::self;

  template <class Order, class Exec, class Like>
  auto list(Exec const& exec, Regions kind, Like const& like, int last_axis = -1) const {
    if constexpr (std::convertible_to<Like const&, Centrings>) {
      return cached<Order>(exec, {kind, like, last_axis});
    } else if constexpr (requires { like.options().centring; }) {
      return cached<typename Like::array_layout>(exec, {kind, like.options().centring, last_axis});
    } else {
      // A View's type does not tell which of its indices is which axis.
      auto const shape = self().loop_shape(erase_type(exec), as_refs(borrowed<Dim>(like)));
      RegionChoice<Dim> const choice{kind, shape.centring, last_axis};
      EitherOrder<RegionTag<Dim>, typename Exec::memory_space> tags;
      if (shape.is_last_axis_fastest) {
        tags.right = cached<Kokkos::LayoutRight>(exec, choice);
      } else {
        tags.left = cached<Kokkos::LayoutLeft>(exec, choice);
      }
      return tags;
    }
  }

  template <class Order, class Exec>
  auto cached(Exec const& exec, RegionChoice<Dim> const& choice) const {
    using List = TagList<RegionTag<Dim>, typename Exec::memory_space, Order>;
    auto const make = [&]() -> std::shared_ptr<void> {
      return std::make_shared<List>(exec, self().regions(choice));
    };
    return *static_cast<List const*>(self().cached_tags(typeid(List), choice, make));
  }
};

}  // namespace selvage::detail
