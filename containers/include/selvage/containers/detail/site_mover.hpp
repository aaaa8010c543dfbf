#pragma once

// Gathers and scatters between a SiteField's planes and a buffer.

#include <selvage/containers/site_list.hpp>
#include <selvage/containers/site_view.hpp>
#include <selvage/core/arenas.hpp>
#include <selvage/core/copy.hpp>
#include <selvage/core/detail/allocation.hpp>
#include <selvage/core/detail/launch_range.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>

namespace selvage::detail {

enum class Move : std::uint8_t { gather, gather_negated, scatter };

/// Structs or planes. Strides are in bytes.
struct SiteBuffer {
  std::byte* data;
  std::int64_t sites;
  std::int64_t planes;
  std::int64_t site_stride;
  std::int64_t plane_stride;
  bool contiguous;
  bool on_host;
};

template <class T, class Scalar, class Exec, Move How, class Buffer>
SiteBuffer describe_buffer(Buffer& buffer) {
  constexpr std::int64_t planes = SiteView<T, Scalar>::planes;
  auto const bytes = [](auto* data) {
    static_assert(How == Move::scatter || !std::is_const_v<std::remove_pointer_t<decltype(data)>>,
                  "a gather's buffer is const");
    return static_cast<std::byte*>(const_cast<void*>(static_cast<void const*>(data)));
  };
  using Plain = std::remove_const_t<Buffer>;
  if constexpr (Kokkos::is_view_v<Plain>) {
    using Value = typename Plain::non_const_value_type;
    using Space = typename Plain::memory_space;
    constexpr bool of_planes = Plain::rank() == 2;
    static_assert(
        of_planes ? std::is_same_v<Value, Scalar> : Plain::rank() == 1 && std::is_same_v<Value, T>,
        "a buffer is a View<T*>, or a View<scalar_type**> by site and plane");
    static_assert(can_reach<Exec, Space> || can_reach<Kokkos::HostSpace, Space>,
                  "this execution space cannot reach the buffer");
    auto const stride = [&](int index) {
      return static_cast<std::int64_t>(buffer.stride(index) * sizeof(Value));
    };
    return {bytes(buffer.data()),
            buffer.extent_int(0),
            of_planes ? buffer.extent_int(1) : planes,
            stride(0),
            of_planes ? stride(1) : std::int64_t{sizeof(Scalar)},
            buffer.span() == buffer.size(),
            !can_reach<Exec, Space>};
  } else {
    static_assert(std::is_same_v<std::ranges::range_value_t<Plain>, T>,
                  "a host range holds the field's own type");
    return {bytes(std::ranges::data(buffer)),
            std::ranges::ssize(buffer),
            planes,
            sizeof(T),
            sizeof(Scalar),
            true,
            true};
  }
}

template <class T, class Scalar, Move How>
struct SiteMover {
  SiteView<T, Scalar> field;
  Sites sites;
  SiteBuffer buffer;

  /// A scalar in the buffer, where a user's struct may be less aligned than Kokkos::complex. A GPU
  /// that is told no alignment moves one byte at a time.
  struct alignas(std::min(alignof(T), alignof(Scalar))) Stored {
    std::byte bytes[sizeof(Scalar)];
  };

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    for (int p = 0; p < field.planes; ++p) {
      auto& place = *reinterpret_cast<Stored*>(buffer.data + i * buffer.site_stride +
                                               p * buffer.plane_stride);
      Scalar& value = field(sites[i], p);
      if constexpr (How == Move::scatter) {
        reinterpret_cast<Stored&>(value) = place;
      } else if constexpr (How == Move::gather) {
        place = reinterpret_cast<Stored const&>(value);
      } else {
        auto const negated = static_cast<Scalar>(-value);
        place = reinterpret_cast<Stored const&>(negated);
      }
    }
  }

  /// A host's buffer is finished with when this returns.
  template <class Exec>
  void run(Exec const& exec) const {
    if (is_blocking<Exec> || !buffer.on_host) return launch(exec);
    std::size_t const bytes = sites.count * sizeof(T);
    Allocation const staged(exec, device_arena(exec), "selvage::SiteField::staged", bytes);
    SiteMover on_device = *this;
    on_device.buffer.data = staged.data();
    if (How == Move::scatter) copy_to_device(exec, staged.data(), buffer.data, bytes);
    on_device.launch(exec);
    if (How != Move::scatter) copy_to_host(exec, buffer.data, staged.data(), bytes);
  }

 private:
  template <class Exec>
  void launch(Exec const& exec) const {
    launch_range(
        How == Move::scatter ? "selvage::SiteField::scatter" : "selvage::SiteField::gather", exec,
        sites.count, field.planes, *this);
  }
};

}  // namespace selvage::detail
