// Prints what each rank runs on, for bug reports and job scripts.

#include "common/output.hpp"
#include "common/runtime.hpp"

#include <selvage/comm/buffers.hpp>
#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/devices.hpp>
#include <selvage/core/version.hpp>

#include <unistd.h>

#include <array>
#include <iostream>

namespace {

using namespace selvage;
using Exec = Kokkos::DefaultExecutionSpace;

std::string mpi_version() {
#ifdef SELVAGE_ENABLE_MPI
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string const all = text.data();
  return all.substr(0, all.find_first_of(",\n"));
#else
  return "no MPI";
#endif
}

std::string describe_rank(Communicator const& comm, DeviceInfo const& device,
                          DeviceUse const& use) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  BufferChoice const buffers =
      detail::runs_on_host<Exec> ? BufferChoice{true, "the data is on the host"} : choose_buffers();
  return detail::concatenate("\nRank ", comm.rank(), " on ", host.data(), ": number ",
                             use.rank_on_node, " of ", use.ranks_on_node, " there, and one of ",
                             use.ranks_on_device, " on its device\n", device, "Buffers   ", buffers,
                             '\n');
}

}  // namespace

int main(int argc, char** /*argv*/) {
  Runtime const runtime;
  auto const comm = Communicator::world();
  try {
    if (argc > 1) detail::fail("it takes no arguments, and prints what each rank runs on");
    DeviceInfo const device = device_info(Exec());
    DeviceUse const use = device_use(comm, device);
    std::string own;
    detail::on_all_or_none(comm, [&] { own = describe_rank(comm, device, use); });
    auto const all = comm.all_gather(own);
    if (comm.rank() != 0) return 0;
    std::cout << "Selvage " SELVAGE_VERSION_STRING ", Kokkos " << KOKKOS_VERSION_MAJOR << '.'
              << KOKKOS_VERSION_MINOR << '.' << KOKKOS_VERSION_PATCH << " (" << Exec::name()
              << "), " << mpi_version() << "\nRanks: " << comm.size()
              << ", devices in use: " << use.devices_in_use << '\n'
              << std::string(all.begin(), all.end());
    return tool::has_written_output("selvage-info") ? 0 : 2;
  } catch (Error const& error) {
    if (comm.rank() == 0) std::cerr << "selvage-info: " << error.what() << '\n';
    return 2;
  }
}
