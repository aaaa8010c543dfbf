#include "transport/eager_limit.hpp"

#include "transport/communicator_state.hpp"
#include "transport/environment.hpp"
#include "transport/mpi_check.hpp"

#include <array>
#include <vector>

namespace selvage::detail {
namespace {

constexpr std::array kibibytes_to_try{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96};

/// Limits are round numbers that count MPI's own header.
constexpr int bytes_for(int kibibytes) { return 1024 * kibibytes - 128; }

// MPI has no call that tells it, and it differs between networks. So each rank sends messages of
// many lengths to a distant one, and sees which end before their receives have been posted.
std::int64_t longest_that_leaves_unasked(Communicator const& comm, int tag) {
  constexpr int longest = bytes_for(kibibytes_to_try.back());
  std::vector<std::byte> const out(longest);
  std::vector<std::byte> in(longest);
  int const half_way = comm.size() / 2;
  int const to = (comm.rank() + half_way) % comm.size();
  int const from = (comm.rank() + comm.size() - half_way) % comm.size();
  MPI_Comm native = comm.native();
  std::array<MPI_Request, kibibytes_to_try.size()> sends{};
  sends.fill(MPI_REQUEST_NULL);

  // A failure leaves only a poor guess, and the next collective reports it.
  confirm_all_is_well(comm);
  for (std::size_t s = 0; s < sends.size(); ++s)
    MPI_Isend(out.data(), bytes_for(kibibytes_to_try[s]), MPI_BYTE, to, tag, native, &sends[s]);
  std::size_t ended = 0;
  for (int round = 0; round < 4; ++round) {
    MPI_Barrier(native);
    for (int done = 1; done != 0 && ended < sends.size(); ended += done != 0 ? 1 : 0)
      MPI_Test(&sends[ended], &done, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(native);
  for (std::size_t s = 0; s < sends.size(); ++s)
    MPI_Recv(in.data(), longest, MPI_BYTE, from, tag, native, MPI_STATUS_IGNORE);
  MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);

  // Cutting too short costs more than not cutting, so the most on any rank counts.
  ended = comm.max(ended);
  return ended == 0 || ended == sends.size() ? 0 : bytes_for(kibibytes_to_try[ended - 1]);
}

}  // namespace

std::int64_t eager_limit_of(Communicator const& comm, MessageTag const& tag) {
  auto& known = state_of(comm).eager_limit;
  if (known) return *known;
  double const given =
      comm.max(number_from_environment("SELVAGE_EAGER_BYTES", -1, 1e9, "from 0 to 10^9"));
  std::int64_t const limit = given >= 0 ? static_cast<std::int64_t>(given)
                                        : longest_that_leaves_unasked(comm, tag.value());
  known = limit;
  return limit;
}

}  // namespace selvage::detail
