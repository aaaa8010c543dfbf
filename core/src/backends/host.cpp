#include <selvage/core/detail/backends/portable.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string_view>

namespace selvage::detail {
namespace {

/// The value on the first "key : value" line of one of Linux's files.
std::string value_in(char const* path, std::string_view key, char const* otherwise) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::size_t const start = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && start != std::string::npos) return line.substr(start);
  }
  return otherwise;
}

}  // namespace

DeviceInfo host_info(int threads) {
  DeviceInfo host{.name = value_in("/proc/cpuinfo", "model name", "CPU"),
                  .vendor = value_in("/proc/cpuinfo", "vendor_id", "unknown vendor")};
  host.total_memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (char const* const path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (std::size_t limit = 0; std::ifstream(path) >> limit)
      host.total_memory = std::min(host.total_memory, limit);
  std::string const kibibytes = value_in("/proc/meminfo", "MemAvailable", "");
  host.free_memory = kibibytes.empty()
                         ? host.total_memory
                         : std::min<std::size_t>(host.total_memory, std::stoull(kibibytes) * 1024);
  host.largest_allocation = host.free_memory;

  host.compute_units = threads;
  host.shared_memory_per_block =
      Kokkos::TeamPolicy<Kokkos::DefaultHostExecutionSpace>::scratch_size_max(0);
  host.max_argument_bytes = std::numeric_limits<int>::max();
  host.integrated = true;
  host.has_managed_memory = true;
  return host;
}

}  // namespace selvage::detail
