#pragma once

#include "transport/mpi_check.hpp"
#include "transport/mpi_connection.hpp"

#include <cstddef>
#include <utility>
#include <vector>

namespace selvage::detail {

/// One cut of a parcel as a persistent request, which is made anew if its bytes have moved.
class MpiMessage {
 public:
  /// A confirmed send does not end before its receive has begun, however small it is.
  enum class Kind : std::uint8_t { receive, send, confirmed_send };

  explicit MpiMessage(ParcelCut const& where) : cut(where) {}
  MpiMessage(MpiMessage&& other) noexcept
      : cut(other.cut),
        kind_(other.kind_),
        data_(other.data_),
        request_(std::exchange(other.request_, MPI_REQUEST_NULL)) {}
  MpiMessage(MpiMessage const&) = delete;
  MpiMessage& operator=(MpiMessage const&) = delete;
  MpiMessage& operator=(MpiMessage&&) = delete;
  ~MpiMessage() {
    if (mpi_is_running()) free_request();
  }

  /// Its place in a parcel at `data`, or at its piece's home if the parcel uses those.
  std::byte* place_in(Parcel const& parcel, std::byte* data) const {
    if (cut.piece < 0 || !parcel.uses_homes) return data + cut.offset;
    ParcelPiece const& piece = parcel.pieces[cut.piece];
    return piece.home != nullptr ? piece.home + (cut.offset - piece.offset) : data + cut.offset;
  }

  /// Messages with one peer and tag cannot overtake each other, so starting in order pairs them.
  /// MPI_Startall has no order.
  void start(Kind kind, MpiConnection const& connection, int peer, std::byte* data) {
    if (request_ == MPI_REQUEST_NULL || data != data_ || kind != kind_) {
      free_request();
      data_ = data;
      kind_ = kind;
      auto const make = [&](auto const& init) {
        check_mpi("making a request", init(data, cut.bytes, MPI_BYTE, peer, connection.tag.value(),
                                           connection.native, &request_));
      };
      if (kind == Kind::receive) make(MPI_Recv_init);
      if (kind == Kind::send) make(MPI_Send_init);
      if (kind == Kind::confirmed_send) make(MPI_Ssend_init);
    }
    check_mpi("MPI_Start", MPI_Start(&request_));
    is_active_ = true;
  }

  bool has_ended() {
    if (!is_active_) return true;
    int done = 0;
    code_ = MPI_Test(&request_, &done, &status_);
    is_active_ = done == 0 && code_ == MPI_SUCCESS;
    return !is_active_;
  }

  // Of one that has ended.

  int code() const { return code_; }

  bool is_whole() const { return code_ == MPI_SUCCESS && received_bytes() == cut.bytes; }

  bool was_too_long() const {
    int kind = MPI_SUCCESS;
    if (code_ != MPI_SUCCESS) MPI_Error_class(code_, &kind);
    return kind == MPI_ERR_TRUNCATE;
  }

  int received_bytes() const {
    int bytes = 0;
    MPI_Get_count(&status_, MPI_BYTE, &bytes);
    return bytes;
  }

  /// Ends a receive. False if a message had already been matched with it.
  bool cancel() {
    if (!std::exchange(is_active_, false)) return false;
    int cancelled = 0;
    MPI_Cancel(&request_);
    MPI_Wait(&request_, &status_);
    MPI_Test_cancelled(&status_, &cancelled);
    free_request();
    return cancelled != 0;
  }

  /// Gives away a send that has not ended.
  void hand_over(std::vector<MPI_Request>& requests) {
    if (!is_active_) return;
    requests.push_back(request_);
    request_ = MPI_REQUEST_NULL;
    is_active_ = false;
  }

  ParcelCut const cut;

 private:
  void free_request() {
    if (request_ != MPI_REQUEST_NULL) MPI_Request_free(&request_);
  }

  Kind kind_ = Kind::receive;
  std::byte* data_ = nullptr;
  MPI_Request request_ = MPI_REQUEST_NULL;
  bool is_active_ = false;
  int code_ = MPI_SUCCESS;
  MPI_Status status_{};
};

}  // namespace selvage::detail
