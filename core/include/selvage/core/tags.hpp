#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/box_view.hpp>

#include <cstdint>

namespace selvage {

/// A whole array.
template <class T, int Dim, class Order = Kokkos::LayoutLeft>
struct ArrayTag {
  using array_layout = Order;
  BoxView<T, Dim, Order> view;

  KOKKOS_FUNCTION Box<Dim> box() const { return view.box(); }
};

/// A region of an array.
template <class T, int Dim, class Order = Kokkos::LayoutLeft>
struct BoxTag {
  using array_layout = Order;
  BoxView<T, Dim, Order> view;
  Box<Dim> region;

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }
};

/// A region of an array, and a value for it.
template <class T, int Dim, class Order = Kokkos::LayoutLeft>
struct BoxValueTag {
  using array_layout = Order;
  BoxView<T, Dim, Order> view;
  Box<Dim> region;
  T value;

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }
};

/// A region of an array, and the face that it lies on.
template <class T, int Dim, class Order = Kokkos::LayoutLeft>
struct BoxFaceTag {
  using array_layout = Order;
  BoxView<T, Dim, Order> view;
  Box<Dim> region;
  Face face;

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }
};

/// A region of an array, and the offset from its cells to others of that array.
template <class T, int Dim, class Order = Kokkos::LayoutLeft>
struct BoxOffsetTag {
  using array_layout = Order;
  BoxView<T, Dim, Order> view;
  Box<Dim> region;
  Point<Dim> offset;

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }
};

/// A region of `to`, whose cell p goes with cell p + offset of `from`.
template <class To, class From, int Dim, class Order = Kokkos::LayoutLeft>
struct CopyTag {
  using array_layout = Order;
  BoxView<To, Dim, Order> to;
  BoxView<From const, Dim, Order> from;
  Box<Dim> region;
  Point<Dim> offset{};

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }
};

/// Two arrays of one type over the same region.
template <class T, int Dim, class Order = Kokkos::LayoutLeft>
using PairTag = CopyTag<T, T, Dim, Order>;

/// A CopyTag with a mask, which is indexed as `to` is.
template <class To, class From, int Dim, class Order = Kokkos::LayoutLeft>
struct MaskedCopyTag {
  using array_layout = Order;
  BoxView<To, Dim, Order> to;
  BoxView<From const, Dim, Order> from;
  BoxView<int, Dim, Order> mask;
  Box<Dim> region;
  Point<Dim> offset{};

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }
};

/// A region of an array, and where it starts in a buffer that holds it contiguously.
template <class T, int Dim, class Order = Kokkos::LayoutLeft>
struct BufferTag {
  using array_layout = Order;
  BoxView<T, Dim, Order> view;
  Box<Dim> region;
  std::int64_t offset;  ///< in elements

  KOKKOS_FUNCTION Box<Dim> box() const { return region; }

  /// The region's place in `buffer`, indexed as `view` is.
  template <class U>
  KOKKOS_FUNCTION BoxView<U, Dim, Order> in(U* buffer) const {
    return {buffer + offset, region, view.components()};
  }
};

template <class T, int Dim, class Order = Kokkos::LayoutLeft>
using SendBufferTag = BufferTag<T const, Dim, Order>;

template <class T, int Dim, class Order = Kokkos::LayoutLeft>
using ReceiveBufferTag = BufferTag<T, Dim, Order>;

/// Contiguous elements, as 1-D work.
template <class T>
struct VectorTag {
  T* data;
  std::int64_t count;

  KOKKOS_FUNCTION std::int64_t size() const { return count; }
};

}  // namespace selvage
