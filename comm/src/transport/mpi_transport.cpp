#include "transport/mpi_check.hpp"

#include <selvage/comm/detail/transport/transport.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace selvage::detail {
namespace {

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(Route const& route) : tag_(route.tag), patience_(route.patience) {
    add_parts(route.receives, route.longest_part, true);
    add_parts(route.sends, route.longest_part, false);
  }

  MpiTransport(MpiTransport const&) = delete;
  MpiTransport& operator=(MpiTransport const&) = delete;

  ~MpiTransport() override {
    if (!mpi_is_running()) return;
    wait_for_all();
    for (Part& part : parts_) free_request(part);
  }

  // Messages with one peer and tag cannot overtake each other, so starting in order pairs them.
  // MPI_Startall has no order.
  void start() override {
    MPI_Comm comm = tag_->communicator().native();
    for (Part& part : parts_) {
      std::byte* const data = part.parcel->bytes.data() + part.offset;
      if (part.request == MPI_REQUEST_NULL || data != part.data) {
        free_request(part);
        part.data = data;
        int const peer = part.parcel->peer;
        note(part, part.receives ? MPI_Recv_init(data, part.bytes, MPI_BYTE, peer, tag_->value(),
                                                 comm, &part.request)
                                 : MPI_Send_init(data, part.bytes, MPI_BYTE, peer, tag_->value(),
                                                 comm, &part.request));
      }
      part.active = part.request != MPI_REQUEST_NULL;
      if (part.active) note(part, MPI_Start(&part.request));
    }
  }

  bool test() override {
    require_mpi("selvage::PendingExchange::test");
    for (Part& part : parts_) {
      if (!part.active) continue;
      int done = 0;
      MPI_Status status{};
      int const code = MPI_Test(&part.request, &done, &status);
      if (done != 0 || code != MPI_SUCCESS) end(part, code, status);
    }
    return std::ranges::none_of(parts_, &Part::active);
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
      fail_on_length(tag_->communicator(), error_peer_, kind == MPI_ERR_TRUNCATE);
    fail("selvage: a message to or from rank ", error_peer_, " failed: ", mpi_error_text(code));
  }

  void release() override {
    if (std::ranges::any_of(parts_, &Part::active) && mpi_is_running()) {
      tag_->spoil();
      drain();
    }
    for (Part& part : parts_) {
      if (!std::exchange(part.active, false) || !mpi_is_running()) continue;
      if (part.receives) {
        MPI_Cancel(&part.request);
        MPI_Wait(&part.request, MPI_STATUS_IGNORE);
      }
      free_request(part);
    }
  }

 private:
  /// One persistent request, which is made anew if its parcel has moved.
  struct Part {
    Parcel const* parcel;
    std::size_t offset;
    int bytes;
    bool receives;
    bool active = false;
    std::byte* data = nullptr;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void add_parts(std::span<Parcel const> parcels, std::size_t longest, bool receives) {
    for (Parcel const& parcel : parcels)
      for (std::size_t done = 0; done < parcel.bytes.size(); done += longest)
        parts_.push_back({&parcel, done,
                          static_cast<int>(std::min(longest, parcel.bytes.size() - done)),
                          receives});
  }

  static void free_request(Part& part) {
    if (part.request != MPI_REQUEST_NULL) MPI_Request_free(&part.request);
  }

  // One by one, because MPI_Waitall leaves the others in flight when one request fails.
  void wait_for_all() {
    for (Part& part : parts_) {
      if (!part.active) continue;
      MPI_Status status{};
      int const code = MPI_Wait(&part.request, &status);
      end(part, code, status);
    }
  }

  // After an error, a part may or may not have a counterpart. One that has should get to end: a
  // cancelled receive strands the peer's send, and UCX then aborts in MPI_Finalize.
  void drain() {
    constexpr double seconds = 0.5;
    for (double const start = MPI_Wtime(); !test() && MPI_Wtime() - start < seconds;) continue;
    error_ = MPI_SUCCESS;
  }

  void wait_with_patience() {
    double const start = MPI_Wtime();
    while (!test()) {
      if (MPI_Wtime() - start < patience_) continue;
      std::string late;
      for (Part const& part : parts_)
        if (part.active) add_late_peer(late, part.parcel->peer, part.receives);
      fail_on_waiting(tag_->communicator(), patience_, late);
    }
  }

  void end(Part& part, int code, MPI_Status const& status) {
    part.active = false;
    if (part.receives && code == MPI_SUCCESS) {
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      if (bytes != part.bytes) code = MPI_ERR_COUNT;
    }
    note(part, code);
  }

  // An error is kept until every request has ended, so that no peer is left waiting.
  void note(Part const& part, int code) {
    if (code == MPI_SUCCESS || error_ != MPI_SUCCESS) return;
    error_ = code;
    error_peer_ = part.parcel->peer;
  }

  std::shared_ptr<MessageTag const> tag_;
  double patience_;
  std::vector<Part> parts_;
  int error_ = MPI_SUCCESS;
  int error_peer_ = 0;
};

}  // namespace

std::unique_ptr<Transport> make_transport(Route const& route) {
  if (route.sends.empty() && route.receives.empty()) return nullptr;
  return std::make_unique<MpiTransport>(route);
}

}  // namespace selvage::detail
