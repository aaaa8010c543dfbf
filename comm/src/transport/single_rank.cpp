// The communicator and the transport of a build without MPI.

#include "transport/courier.hpp"
#include "transport/swap_bytes.hpp"

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/detail/transport/mpi_support.hpp>
#include <selvage/core/error.hpp>

#include <algorithm>
#include <limits>
#include <new>

namespace selvage {

Communicator Communicator::world() { return {}; }

Communicator Communicator::on_this_node() const { return *this; }

void Communicator::barrier() const {}

void Communicator::reduce_words(std::span<std::int64_t> /*words*/, detail::WordOp /*op*/) const {}

std::shared_ptr<detail::WordsInFlight> Communicator::start_words(
    std::span<std::int64_t const> words, detail::WordOp /*op*/) const {
  struct Finished final : detail::WordsInFlight {
    bool test() override { return true; }
    std::span<std::int64_t const> wait() override { return result; }

    std::vector<std::int64_t> result;
  };
  auto const finished = std::make_shared<Finished>();
  finished->result.assign(words.begin(), words.end());
  return finished;
}

void Communicator::gather_bytes(void const* own, std::size_t count, std::size_t element_bytes,
                                detail::FunctionRef<void*(std::size_t)> make_room) const {
  if (count > std::numeric_limits<int>::max())
    detail::fail("selvage::Communicator::all_gather: ", count, " values; the limit is 2^31 - 1");
  std::copy_n(static_cast<std::byte const*>(own), count * element_bytes,
              static_cast<std::byte*>(make_room(count)));
}

namespace detail {
namespace {

[[noreturn]] void refuse_peers() {
  fail("selvage: a build without MPI has no other rank to exchange with");
}

class NoConnection final : public Connection {
 public:
  std::int64_t header_bytes() const override { return 0; }
  std::int64_t guard_bytes(std::span<Parcel const> /*receives*/,
                           BufferKind /*kind*/) const override {
    return 0;
  }
  bool is_broken() const override { return false; }
  void send_refusals() override {}
  std::unique_ptr<Transport> make_transport(Route const& /*route*/) override { refuse_peers(); }
  std::unique_ptr<Courier> make_courier(Round const& /*round*/) override { refuse_peers(); }
};

}  // namespace

Answer mpi_reads_device_memory() { return Answer::unknown; }

void run_on_all_or_none(Communicator const& /*comm*/, FunctionRef<void()> steps) {
  try {
    steps();
  } catch (Error const&) {
    throw;
  } catch (std::bad_alloc const&) {
    fail("selvage: out of memory on rank 0");
  } catch (std::exception const& error) {
    fail(error.what(), " (on rank 0)");
  }
}

void swap_bytes(Communicator const& /*comm*/, std::span<PeerBytes const> /*sends*/,
                std::span<PeerBytes const> /*receives*/) {
  refuse_peers();
}

std::shared_ptr<Connection> Connection::open(Communicator const& /*comm*/,
                                             ConnectionOptions const& /*options*/) {
  return std::make_shared<NoConnection>();
}

}  // namespace detail
}  // namespace selvage
