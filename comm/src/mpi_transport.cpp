#include "mpi_check.hpp"

#include <selvage/comm/detail/transport.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail {
namespace {

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(Route const& route) : tag_(route.tag), patience_(route.patience) {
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
      if (requests_[i] == MPI_REQUEST_NULL) continue;
      int done = 0;
      MPI_Status status{};
      note(i, MPI_Test(&requests_[i], &done, &status));
      if (done != 0) note_length(i, status);
    }
    return std::ranges::count(requests_, MPI_REQUEST_NULL) == std::ssize(requests_);
  }

  void wait() override {
    require_mpi("selvage::PendingExchange::finish");
    if (patience_ > 0) wait_with_patience();
    wait_for_all();
    if (error_ == MPI_SUCCESS) return;
    int const code = std::exchange(error_, MPI_SUCCESS);
    int kind = 0;
    MPI_Error_class(code, &kind);
    if (kind == MPI_ERR_TRUNCATE || kind == MPI_ERR_COUNT)
      fail("selvage: rank ", error_peer_, " sent ", kind == MPI_ERR_COUNT ? "less" : "more",
           " than rank ", tag_->communicator().rank(),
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
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      if (requests_[i] == MPI_REQUEST_NULL) continue;
      MPI_Status status{};
      note(i, MPI_Wait(&requests_[i], &status));
      note_length(i, status);
    }
  }

  void wait_with_patience() {
    double const start = MPI_Wtime();
    while (!test()) {
      if (MPI_Wtime() - start < patience_) continue;
      std::string late;
      for (std::size_t i = 0; i < requests_.size(); ++i) {
        if (requests_[i] == MPI_REQUEST_NULL) continue;
        late += concatenate(late.empty() ? "" : ", and",
                            i < receives_ ? " to receive from" : " to send to", " rank ",
                            parts_[i].peer);
        if (i < receives_) MPI_Cancel(&requests_[i]);
        MPI_Request_free(&requests_[i]);
      }
      fail("selvage: rank ", tag_->communicator().rank(), " has waited ", patience_, " s", late);
    }
  }

  void note_length(std::size_t part, MPI_Status const& status) {
    int bytes = 0;
    if (part >= receives_ || error_ != MPI_SUCCESS) return;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (std::cmp_not_equal(bytes, parts_[part].bytes.size())) note(part, MPI_ERR_COUNT);
  }

  // An error is kept until every request has ended, so that no peer is left waiting.
  void note(std::size_t part, int code) {
    if (code == MPI_SUCCESS || error_ != MPI_SUCCESS) return;
    error_ = code;
    error_peer_ = parts_[part].peer;
  }

  std::shared_ptr<MessageTag const> tag_;
  double patience_;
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
