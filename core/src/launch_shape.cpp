#include <selvage/core/error.hpp>
#include <selvage/core/launch_shape.hpp>

#include <algorithm>

namespace selvage {

LaunchShape launch_shape(DeviceInfo const& device, std::int64_t count,
                         LaunchShapeOptions const& options) {
  char const* const call = "selvage::launch_shape: ";
  if (count < 0 || options.threads < 1)
    detail::fail(call, count, " items on blocks of ", options.threads, " threads");
  if (options.components < 1 || options.components > device.max_blocks[2])
    detail::fail(call, options.components, " components, but the device allows 1 to ",
                 device.max_blocks[2]);
  auto const groups_for = [](std::int64_t items, std::int64_t size) {
    return items == 0 ? 1 : (items - 1) / size + 1;
  };

  int const warps = std::min(options.threads, device.max_threads_per_block) / device.warp_size;
  int const threads = std::max(warps, 1) * device.warp_size;
  std::int64_t blocks = groups_for(count, threads);
  if (options.grid_stride) {
    std::int64_t const resident =
        std::int64_t{device.compute_units} * std::max(device.max_threads_per_unit / threads, 1);
    blocks = std::min(blocks, resident);
  }
  std::int64_t const rows = groups_for(blocks, device.max_blocks[0]);
  if (rows > device.max_blocks[1])
    detail::fail(call, count, " items are more than one grid holds; ask for .grid_stride");
  return {{static_cast<int>(groups_for(blocks, rows)), static_cast<int>(rows), options.components},
          threads};
}

}  // namespace selvage
