#include "transport/swap_bytes.hpp"

#include "transport/message_tag.hpp"
#include "transport/mpi_check.hpp"

#include <algorithm>
#include <vector>

namespace selvage::detail {

void swap_bytes(Communicator const& comm, std::span<PeerBytes const> sends,
                std::span<PeerBytes const> receives) {
  constexpr std::size_t longest = std::size_t{1} << 30U;  // MPI's counts are `int`
  std::size_t parts = 0;
  for (auto const side : {sends, receives})
    for (PeerBytes const& each : side) parts += each.bytes.size() / longest + 1;
  std::vector<MPI_Request> requests;
  requests.reserve(parts);
  MessageTag const tag(comm);

  auto const post = [&](std::span<PeerBytes const> side, auto const& call) {
    for (auto const [peer, bytes] : side)
      for (std::size_t done = 0; done < bytes.size(); done += longest)
        check_mpi(
            "a message",
            call(bytes.data() + done, static_cast<int>(std::min(longest, bytes.size() - done)),
                 MPI_BYTE, peer, tag.value(), comm.native(), &requests.emplace_back()));
  };
  post(receives, MPI_Irecv);
  post(sends, MPI_Isend);
  for (MPI_Request& request : requests)
    check_mpi("MPI_Wait", MPI_Wait(&request, MPI_STATUS_IGNORE));
}

}  // namespace selvage::detail
