#pragma once

// What can be said of devices only with MPI's help.

#include <selvage/comm/communicator.hpp>
#include <selvage/core/device.hpp>

#include <Kokkos_Core.hpp>

namespace selvage {

/// As core's `choose_device`, with the rank on the node taken from MPI. Collective.
Kokkos::InitializationSettings choose_device(Communicator const& comm,
                                             Kokkos::InitializationSettings const& settings = {});

/// Where there is no device, a node counts as one.
struct DeviceUse {
  int rank_on_node = 0;
  int ranks_on_node = 1;
  int devices_in_use = 1;  ///< on all nodes
  int ranks_on_device = 1;
};

/// Collective.
DeviceUse device_use(Communicator const& comm, DeviceInfo const& device);

}  // namespace selvage
