#include <selvage/core/detail/native.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <selvage/core/error.hpp>

#include <algorithm>
#include <iomanip>

namespace selvage::detail {
namespace {

/// The tiles of one card share its place on the bus, and differ in their UUIDs. A device's number
/// would not do for them, since each rank may be shown one tile as its device 0.
std::string address_of(sycl::device const& device, int id) {
  namespace intel = sycl::ext::intel::info::device;
  std::string address = device.has(sycl::aspect::ext_intel_pci_address)
                            ? device.get_info<intel::pci_address>()
                            : std::to_string(id);
  if (!device.has(sycl::aspect::ext_intel_device_info_uuid)) return address;
  address += '/';
  for (unsigned const byte : device.get_info<intel::uuid>())
    address += concatenate(std::hex, std::setfill('0'), std::setw(2), byte);
  return address;
}

}  // namespace

DeviceInfo Native<Kokkos::SYCL>::info(Exec const& exec) {
  namespace core = sycl::info::device;
  namespace intel = sycl::ext::intel::info::device;
  sycl::device const device = exec.sycl_queue().get_device();
  auto const all = Kokkos::Impl::get_sycl_devices();

  DeviceInfo facts{.id = static_cast<int>(std::ranges::find(all, device) - all.begin()),
                   .name = device.get_info<core::name>(),
                   .vendor = device.get_info<core::vendor>()};
  facts.address = address_of(device, facts.id);
  facts.total_memory = device.get_info<core::global_mem_size>();
  facts.free_memory = device.has(sycl::aspect::ext_intel_free_memory)
                          ? device.get_info<intel::free_memory>()
                          : facts.total_memory;
  facts.largest_allocation =
      std::min<std::size_t>(facts.free_memory, device.get_info<core::max_mem_alloc_size>());
  facts.compute_units = static_cast<int>(device.get_info<core::max_compute_units>());
  facts.warp_size = static_cast<int>(std::ranges::max(device.get_info<core::sub_group_sizes>()));
  facts.max_threads_per_block = static_cast<int>(device.get_info<core::max_work_group_size>());
  facts.max_threads_per_unit = facts.max_threads_per_block;
  // oneAPI assumes by default that a global index fits an int.
  facts.max_blocks = {std::numeric_limits<int>::max() / facts.max_threads_per_block, 65535, 65535};
  facts.shared_memory_per_block = device.get_info<core::local_mem_size>();
  facts.max_argument_bytes = device.get_info<core::max_parameter_size>();
  facts.integrated = device.is_cpu();
  facts.has_managed_memory = device.has(sycl::aspect::usm_shared_allocations);
  return facts;
}

// Kokkos numbers only the devices of the driver that it was built for, and has no public list.
int Native<Kokkos::SYCL>::count_devices() {
  return static_cast<int>(Kokkos::Impl::get_sycl_devices().size());
}

// SYCL prefetches only towards a device.
void Native<Kokkos::SYCL>::prefetch(Exec const& exec, void const* data, std::size_t bytes,
                                    Location to) {
  sycl::queue& queue = exec.sycl_queue();
  if (to == Location::device &&
      sycl::get_pointer_type(data, queue.get_context()) == sycl::usm::alloc::shared)
    queue.prefetch(data, bytes);
}

}  // namespace selvage::detail

#endif
