#pragma once

#include <selvage/core/box.hpp>
#include <selvage/core/device_info.hpp>

#include <array>
#include <cstdint>

namespace selvage {

/// A grid for a kernel that you launch yourself, within a device's limits.
///
/// A thread's item is `(block.y * blocks[0] + block.x) * threads + thread`, which may be past the
/// end, and its component is `block.z`. There is always at least one block.
struct LaunchShape {
  std::array<int, 3> blocks{1, 1, 1};
  int threads = 1;

  friend bool operator==(LaunchShape const&, LaunchShape const&) = default;
};

struct LaunchShapeOptions {
  int components = 1;
  /// Rounded down to whole warps, and to the device's limit.
  int threads = 256;
  /// No more blocks than the device runs at once, for a kernel that loops with the grid's stride.
  bool grid_stride = false;
};

LaunchShape launch_shape(DeviceInfo const& device, std::int64_t count,
                         LaunchShapeOptions const& options = {});

template <int Dim>
LaunchShape launch_shape(DeviceInfo const& device, Box<Dim> const& box,
                         LaunchShapeOptions const& options = {}) {
  return launch_shape(device, box.size(), options);
}

}  // namespace selvage
