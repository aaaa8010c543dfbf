#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/devices.hpp>
#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace selvage {

Kokkos::InitializationSettings choose_device(Communicator const& comm,
                                             Kokkos::InitializationSettings const& settings) {
  return choose_device(comm.on_this_node().rank(), settings);
}

// By address, since a launcher that shows each rank one device makes every number 0.
DeviceUse device_use(Communicator const& comm, DeviceInfo const& device) {
  detail::Hash hash;
  hash.add(device.address);
  auto const [node, addresses] = detail::on_all_or_none(comm, [&] {
    Communicator const ranks = comm.on_this_node();
    return std::pair(ranks, ranks.all_gather(std::array{hash.value()}));
  });
  bool const is_first =
      std::ranges::find(addresses, hash.value()) - addresses.begin() == node.rank();
  return {node.rank(), node.size(), comm.sum(is_first ? 1 : 0),
          static_cast<int>(std::ranges::count(addresses, hash.value()))};
}

}  // namespace selvage
