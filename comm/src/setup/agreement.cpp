#include "setup/agreement.hpp"

#include <selvage/core/detail/hash.hpp>
#include <selvage/core/error.hpp>

#include <string_view>

namespace selvage::detail {
namespace {

std::string text_of(Communicator const& comm, int rank, std::string_view own) {
  auto const letters = comm.all_gather(comm.rank() == rank ? own : std::string_view());
  return {letters.begin(), letters.end()};
}

}  // namespace

void require_agreement(Communicator const& comm, char const* call, std::string const& description) {
  std::uint64_t const hash = Hash().add(description).value();
  if (comm.min(hash) == comm.max(hash)) return;

  std::string const first = text_of(comm, 0, description);
  int const other = comm.min(description == first ? comm.size() : comm.rank());
  fail(call, ": ranks disagree. Rank 0 has ", first, ", but rank ", other, " has ",
       text_of(comm, other, description));
}

}  // namespace selvage::detail
