#pragma once

#include "transport/mpi_connection.hpp"
#include "transport/mpi_message.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace selvage::detail {

/// The sending end of one parcel. The mailboxes are locked during its calls.
class Departure {
 public:
  Departure(MpiConnection& connection, Route const& route, Parcel& parcel);

  int peer() const { return parcel_.peer; }
  bool uses_mpi() const { return !messages_.empty(); }
  /// Whether nothing comes back in the same exchange, to show that the peer has got this far.
  bool is_one_way() const { return is_one_way_; }

  void claim();
  void send(Turn const& turn);

  void advance() {
    while (left_ < messages_.size() && messages_[left_].has_ended()) ++left_;
  }
  /// Whether MPI had finished with its bytes by then.
  bool has_left() const { return left_ == messages_.size(); }
  /// Whether the peer has too much mail still to read.
  bool is_held_back() {
    return is_one_way_ && is_mail_unended_ && connection_.mailboxes->is_too_far_ahead_of(member_);
  }
  /// Whether MPI reads it from memory that is not the transport's to keep.
  bool reads_homes() const { return parcel_.uses_homes; }
  /// Whether an earlier parcel, which was left over, is still on its way.
  bool is_peer_late() const { return is_still_left(tally_.last_left_over); }
  /// Those of earlier parcels, for as long as this one has not left.
  std::int64_t bytes_that_mpi_may_hold() const {
    return std::max<std::int64_t>(confirmed_bytes_ - parcel_.bytes, 0);
  }

  void hand_over(Leftover& leftover);
  void note_left_over(std::weak_ptr<Leftover> const& leftover) { tally_.last_left_over = leftover; }

  /// Empty, unless MPI has failed.
  std::string fault() const;
  void release();

 private:
  void count_unconfirmed();
  void write_header(std::byte* where, Turn const& turn) const;

  MpiConnection& connection_;
  Route const& route_;
  Parcel& parcel_;
  MpiConnection::Tally& tally_;
  int member_ = -1;
  std::int64_t letter_bytes_ = 0;
  bool is_one_way_;
  std::vector<MpiMessage> messages_;
  std::size_t left_ = 0;              // of the messages, those that are known to have
  std::int64_t confirmed_bytes_ = 0;  // what this parcel's leaving will show to have been received
  std::optional<Mailboxes::Letter> claimed_;
  bool is_mail_unended_ = false;
  std::shared_ptr<std::vector<std::byte>> own_header_;  // where the host cannot reach the parcel's
};

}  // namespace selvage::detail
