#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>

namespace selvage {

/// What an execution space runs on. A host describes its processor as a device whose blocks have
/// one thread.
struct DeviceInfo {
  int id = -1;  ///< the vendor's number for it in this process; -1 for a host
  std::string name{};
  std::string vendor{};
  std::string address{};  ///< tells apart the devices of one node; empty for a host
  int capability_major = 0;
  int capability_minor = 0;

  std::size_t total_memory = 0;
  std::size_t free_memory = 0;  ///< at the time of the query
  std::size_t largest_allocation = 0;

  int compute_units = 1;
  int warp_size = 1;
  int max_threads_per_unit = 1;
  int max_threads_per_block = 1;
  std::array<int, 3> max_blocks{1 << 30, 1 << 30, 1 << 30};
  std::size_t shared_memory_per_block = 0;
  std::size_t max_argument_bytes = 0;

  bool integrated = false;  ///< it uses the host's physical memory
  bool has_managed_memory = false;
  bool has_memory_pools = false;  ///< the vendor's own; an Arena works everywhere
};

/// A line for each group of values.
std::ostream& operator<<(std::ostream& out, DeviceInfo const& device);

/// Hints about managed memory.
enum class Advice : std::uint8_t {
  prefer_device,
  prefer_host,
  no_preference,
  read_mostly,
  not_read_mostly
};

enum class Location : std::uint8_t { host, device };

/// Who may touch managed memory: every stream, or at first only the host.
enum class Attach : std::uint8_t { global, host };

}  // namespace selvage
