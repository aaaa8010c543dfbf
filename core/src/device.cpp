#include <selvage/core/device.hpp>
#include <selvage/core/error.hpp>

#include <charconv>
#include <cstdlib>
#include <iomanip>
#include <ranges>
#include <string_view>
#include <vector>

namespace selvage {
namespace {

using DefaultNative = detail::Native<Kokkos::DefaultExecutionSpace>;

int whole_number(char const* variable, std::string_view text) {
  int value = -1;
  auto const read = std::from_chars(text.data(), text.data() + text.size(), value);
  if (read.ptr != text.data() + text.size() || value < 0)
    detail::fail("selvage: ", variable, " has \"", text, "\" where a whole number should be");
  return value;
}

/// The vendor's numbers for the devices that Kokkos counts from 0.
std::vector<int> visible_devices() {
  std::vector<int> ids(DefaultNative::count_devices());
  for (std::size_t id = 0; id < ids.size(); ++id) ids[id] = static_cast<int>(id);
  char const* const variable = "KOKKOS_VISIBLE_DEVICES";
  if (char const* const list = std::getenv(variable); list != nullptr && !ids.empty()) {
    ids.clear();
    for (auto const item : std::views::split(std::string_view(list), ','))
      ids.push_back(whole_number(variable, {item.begin(), item.end()}));
  }
  return ids;
}

}  // namespace

int device_count() { return static_cast<int>(visible_devices().size()); }

// Slurm is last because an mpiexec inside a job step leaves its variable at the daemon's value.
std::optional<int> launcher_local_rank() {
  for (char const* const variable :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
        "PMI_LOCAL_RANK", "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"})
    if (char const* const text = std::getenv(variable)) return whole_number(variable, text);
  return std::nullopt;
}

Kokkos::InitializationSettings choose_device(int local_rank,
                                             Kokkos::InitializationSettings settings) {
  if (local_rank < 0) detail::fail("selvage::choose_device: the local rank is ", local_rank);
  std::vector<int> const ids = visible_devices();
  if (ids.empty()) return settings;
  int const chosen = local_rank % static_cast<int>(ids.size());
  DefaultNative::select_device(ids[chosen]);
  return settings.set_device_id(chosen);
}

void start_profiler() { DefaultNative::set_profiling(true); }
void stop_profiler() { DefaultNative::set_profiling(false); }

std::ostream& operator<<(std::ostream& out, DeviceInfo const& device) {
  auto const row = [&](char const* name, auto const&... parts) {
    out << detail::concatenate(std::left, std::setw(10), name, parts..., '\n');
  };
  auto const yes_or_no = [](bool answer) { return answer ? "yes" : "no"; };
  constexpr unsigned to_mebibytes = 20;
  row("Device", device.name, " (", device.vendor, "), ",
      device.id < 0
          ? "the host"
          : detail::concatenate("number ", device.id, " at ", device.address, ", capability ",
                                device.capability_major, '.', device.capability_minor));
  row("Memory", device.total_memory >> to_mebibytes, " MiB, ", device.free_memory >> to_mebibytes,
      " MiB free, ", device.largest_allocation >> to_mebibytes, " MiB at most in one allocation");
  row("Units", device.compute_units, ", each of up to ", device.max_threads_per_unit,
      " threads in warps of ", device.warp_size);
  row("Blocks", "up to ", device.max_threads_per_block, " threads and ",
      device.shared_memory_per_block, " bytes of shared memory");
  row("Launches", "up to ", device.max_blocks[0], " x ", device.max_blocks[1], " x ",
      device.max_blocks[2], " blocks and ", device.max_argument_bytes, " bytes of arguments");
  row("Support", "integrated: ", yes_or_no(device.integrated),
      ", managed memory: ", yes_or_no(device.has_managed_memory),
      ", memory pools: ", yes_or_no(device.has_memory_pools));
  return out;
}

}  // namespace selvage
