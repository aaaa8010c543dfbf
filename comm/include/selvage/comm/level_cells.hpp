// What an operator of your own sees. It is called once for each coarse point.
#pragma once

#include <selvage/comm/detail/engine/family.hpp>
#include <selvage/containers/centring.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace selvage {
namespace detail {

/// What CoarseCell and FineCells both tell.
template <class T, int Dim>
class CellOfOperator {
 public:
  using value_type = T;

  KOKKOS_FUNCTION explicit CellOfOperator(Family<T> const& family) : family_(family) {}

  /// The coarse point's index. Beyond a periodic side it is not wrapped.
  KOKKOS_FUNCTION Point<Dim> cell() const { return with_axes<Dim>(family_.cell()); }

  /// The children's level, and their box's slot in the field.
  KOKKOS_FUNCTION int level() const { return family_.block().level; }
  KOKKOS_FUNCTION int slot() const { return family_.block().fine.slot; }

  /// Those that are exchanged, which count from 0.
  KOKKOS_FUNCTION int components() const { return family_.block().components; }
  KOKKOS_FUNCTION int ratio(int axis) const { return family_.ratio(axis); }

  KOKKOS_FUNCTION Centring centring(int axis) const {
    return family_.block().is_nodal[axis] ? Centring::node : Centring::cell;
  }

 protected:
  KOKKOS_FUNCTION Family<T> const& family() const { return family_; }

 private:
  Family<T> family_;
};

}  // namespace detail

/// For a prolongation. Along each axis the children count from 0 up to the ratio.
template <class T, int Dim>
class CoarseCell : public detail::CellOfOperator<T, Dim> {
 public:
  using detail::CellOfOperator<T, Dim>::CellOfOperator;

  /// A neighbour within the operator's reach.
  KOKKOS_FUNCTION T operator()(Point<Dim> const& offset, int component = 0) const {
    return this->family().coarse(this->family().clamped(detail::with_axes<3>(offset)), component);
  }

  /// The same as `coarse(di, dj, …, component)`.
  template <std::integral... Indices>
    requires(sizeof...(Indices) == Dim || sizeof...(Indices) == Dim + 1)
  KOKKOS_FUNCTION T operator()(Indices... indices) const {
    Point<Dim + 1> const all{static_cast<int>(indices)...};
    return (*this)(detail::with_axes<Dim>(all), all[Dim]);
  }

  /// A child that is not this call's to write is dropped.
  KOKKOS_FUNCTION void set(Point<Dim> const& child, int component, T value) const {
    Point<3> const which = detail::with_axes<3>(child);
    if (this->family().written().contains(which)) this->family().child(which, component) = value;
  }

  /// Calls `visit(child)` for those that are.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_child(Visit const& visit) const {
    detail::for_each_child(this->family().written(),
                           [&](Point<3> const& child) { visit(detail::with_axes<Dim>(child)); });
  }

  /// Where child `m` lies from the coarse point, in coarse cells.
  KOKKOS_FUNCTION T position(int axis, int m) const {
    return this->centring(axis) == Centring::node
               ? static_cast<T>(m) / static_cast<T>(this->ratio(axis))
               : detail::child_position<T>(m, this->ratio(axis));
  }
};

/// For a restriction. Along a nodal axis there is one child, which lies on the coarse point.
template <class T, int Dim>
class FineCells : public detail::CellOfOperator<T, Dim> {
 public:
  using detail::CellOfOperator<T, Dim>::CellOfOperator;

  KOKKOS_FUNCTION int children(int axis) const { return this->family().within()[axis]; }

  KOKKOS_FUNCTION T operator()(Point<Dim> const& child, int component = 0) const {
    return this->family().child(detail::with_axes<3>(child), component);
  }

  /// The sum of `term(child)`, in an order that gives mirrored children the same bits.
  template <class Term>
  KOKKOS_FUNCTION T sum(Term const& term) const {
    return detail::sum_in_pairs<T>(this->family().within(), [&](Point<3> const& child) {
      return term(detail::with_axes<Dim>(child));
    });
  }

  /// Sets the coarse point.
  KOKKOS_FUNCTION void set(int component, T value) const {
    this->family().coarse({}, component) = value;
  }
};

}  // namespace selvage
