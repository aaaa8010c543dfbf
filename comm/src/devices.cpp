#include <selvage/comm/detail/mpi_support.hpp>
#include <selvage/comm/devices.hpp>
#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

namespace selvage {

Kokkos::InitializationSettings choose_device(Communicator const& comm,
                                             Kokkos::InitializationSettings const& settings) {
  return choose_device(comm.on_this_node().rank(), settings);
}

// By address, since a launcher that shows each rank one device makes every number 0.
DeviceUse device_use(Communicator const& comm, DeviceInfo const& device) {
  detail::Hash hash;
  for (char const letter : device.address) hash.add(letter);
  Communicator const node = comm.on_this_node();
  auto const addresses = node.all_gather(std::array{hash.value()});
  bool const is_first =
      std::ranges::find(addresses, hash.value()) - addresses.begin() == node.rank();
  return {node.rank(), node.size(), comm.sum(is_first ? 1 : 0),
          static_cast<int>(std::ranges::count(addresses, hash.value()))};
}

BufferChoice choose_buffers(Buffers wanted) {
  return detail::choose_buffers(wanted, std::getenv("SELVAGE_BUFFERS"),
                                detail::mpi_reads_device_memory());
}

BufferChoice detail::choose_buffers(Buffers wanted, char const* variable, Answer answer) {
  std::string asker = "the .buffers option";
  if (std::string_view const text = variable != nullptr ? variable : "";
      wanted == Buffers::automatic && !text.empty()) {
    if (text != "direct" && text != "staged")
      fail("selvage: SELVAGE_BUFFERS is \"", text, "\", but may only be direct or staged");
    wanted = text == "direct" ? Buffers::direct : Buffers::staged;
    asker = "SELVAGE_BUFFERS";
  }
  if (wanted == Buffers::direct && answer == Answer::no)
    fail("selvage: ", asker,
         " asks for direct buffers, but MPI says that it cannot read device memory");
  if (wanted != Buffers::automatic) return {wanted == Buffers::direct, asker + " asks for it"};
  if (answer == Answer::unknown)
    return {false, "MPI does not say whether it can read device memory"};
  return {answer == Answer::yes,
          concatenate("MPI says that it ", answer == Answer::yes ? "can" : "cannot",
                      " read device memory")};
}

}  // namespace selvage
