#pragma once

// What can be said of devices only with MPI's help.

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/core/arenas.hpp>
#include <selvage/core/device.hpp>

#include <Kokkos_Core.hpp>

#include <ostream>
#include <string>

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

struct BufferChoice {
  bool direct;
  std::string reason;

  friend std::ostream& operator<<(std::ostream& out, BufferChoice const& choice) {
    return out << (choice.direct ? "direct" : "staged") << ", because " << choice.reason;
  }
};

/// Throws if `direct` is asked for and MPI says that it cannot read device memory.
BufferChoice choose_buffers(Buffers wanted = Buffers::automatic);

/// Memory that both `exec` and this MPI can use: the device's if MPI can read it, and else pinned.
template <detail::ExecutionSpace Exec>
Arena const& mpi_arena(Exec const& exec) {
  bool const direct = !detail::runs_on_host<Exec> && choose_buffers().direct;
  return mpi_arena(exec, direct ? Location::device : Location::host);
}

}  // namespace selvage
