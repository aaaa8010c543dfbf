#include "mpi_check.hpp"

#include <selvage/comm/detail/transport.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail {
namespace {

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(Route const& route) : tag_(route.tag) {
    add_parts(route.receives, route.longest_part);
    receives_ = parts_.size();
    add_parts(route.sends, route.longest_part);
    requests_.assign(parts_.size(), MPI_REQUEST_NULL);
  }

  MpiTransport(MpiTransport const&) = delete;
  MpiTransport& operator=(MpiTransport const&) = delete;

  ~MpiTransport() override {
    if (mpi_is_running()) wait_for_all();
  }

  // Messages with one peer and tag cannot overtake each other, so posting in order pairs them.
  void start() override {
    MPI_Comm comm = tag_->communicator().native();
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      auto const [peer, bytes] = parts_[i];
      auto const count = static_cast<int>(bytes.size());
      note(i, i < receives_ ? MPI_Irecv(bytes.data(), count, MPI_BYTE, peer, tag_->value(), comm,
                                        &requests_[i])
                            : MPI_Isend(bytes.data(), count, MPI_BYTE, peer, tag_->value(), comm,
                                        &requests_[i]));
    }
  }

  bool test() override {
    require_mpi("selvage::PendingExchange::test");
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      int done = 0;
      note(i, MPI_Test(&requests_[i], &done, MPI_STATUS_IGNORE));
      if (requests_[i] != MPI_REQUEST_NULL) return false;
    }
    return true;
  }

  void wait() override {
    require_mpi("selvage::PendingExchange::finish");
    wait_for_all();
    if (error_ == MPI_SUCCESS) return;
    int const code = std::exchange(error_, MPI_SUCCESS);
    int kind = 0;
    MPI_Error_class(code, &kind);
    if (kind == MPI_ERR_TRUNCATE)
      fail("selvage: rank ", error_peer_, " sent more than rank ", tag_->communicator().rank(),
           " expected; all ranks must pass like fields, in the same order");
    fail("selvage: a message to or from rank ", error_peer_, " failed: ", mpi_error_text(code));
  }

 private:
  void add_parts(std::span<Parcel const> parcels, std::size_t longest) {
    for (auto const& [peer, bytes] : parcels)
      for (std::size_t done = 0; done < bytes.size(); done += longest)
        parts_.push_back({peer, bytes.subspan(done, std::min(longest, bytes.size() - done))});
  }

  // One by one, because MPI_Waitall leaves the others in flight when one request fails.
  void wait_for_all() {
    for (std::size_t i = 0; i < requests_.size(); ++i)
      note(i, MPI_Wait(&requests_[i], MPI_STATUS_IGNORE));
  }

  // An error is kept until every request has ended, so that no peer is left waiting.
  void note(std::size_t part, int code) {
    if (code == MPI_SUCCESS || error_ != MPI_SUCCESS) return;
    error_ = code;
    error_peer_ = parts_[part].peer;
  }

  std::shared_ptr<MessageTag const> tag_;
  std::vector<Parcel> parts_;
  std::size_t receives_ = 0;
  std::vector<MPI_Request> requests_;
  int error_ = MPI_SUCCESS;
  int error_peer_ = 0;
};

}  // namespace

std::unique_ptr<Transport> make_transport(Route const& route) {
  if (route.sends.empty() && route.receives.empty()) return nullptr;
  return std::make_unique<MpiTransport>(route);
}

}  // namespace selvage::detail
