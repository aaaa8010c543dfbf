// The communicator and the transport of a build without MPI.

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/transport/mpi_support.hpp>
#include <selvage/comm/detail/transport/transport.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <limits>

namespace selvage {

Communicator Communicator::world() { return {}; }

Communicator Communicator::on_this_node() const { return *this; }

void Communicator::barrier() const {}

template <class Wide>
Wide Communicator::all_reduce(Wide value, detail::Reduction /*how*/) const {
  return value;
}

template double Communicator::all_reduce(double, detail::Reduction) const;
template std::int64_t Communicator::all_reduce(std::int64_t, detail::Reduction) const;
template std::uint64_t Communicator::all_reduce(std::uint64_t, detail::Reduction) const;

std::vector<int> Communicator::gather_counts(std::size_t count) const {
  if (count > std::numeric_limits<int>::max())
    detail::fail("selvage::Communicator::all_gather: ", count, " values; the limit is 2^31 - 1");
  return std::vector<int>(size_, static_cast<int>(count));
}

void Communicator::gather_bytes(void const* own, std::size_t element_bytes,
                                std::span<int const> counts, void* all) const {
  std::copy_n(static_cast<std::byte const*>(own), counts[rank_] * element_bytes,
              static_cast<std::byte*>(all));
}

namespace detail {

Answer mpi_reads_device_memory() { return Answer::unknown; }

MessageTag::MessageTag(Communicator const& comm) : comm_(comm) {}

MessageTag::~MessageTag() = default;

std::unique_ptr<Transport> make_transport(Route const& route) {
  if (!route.sends.empty() || !route.receives.empty())
    fail("selvage: a build without MPI has no other rank to exchange with");
  return nullptr;
}

std::shared_ptr<Mailboxes> mailboxes_of(Communicator const& /*comm*/) { return nullptr; }

bool can_carry(Mailboxes const& /*mailboxes*/, int /*peer*/, std::int64_t /*bytes*/) {
  return false;
}

std::unique_ptr<Transport> make_transport(Route const& route,
                                          std::shared_ptr<Mailboxes> const& /*mailboxes*/) {
  return make_transport(route);
}

}  // namespace detail
}  // namespace selvage
