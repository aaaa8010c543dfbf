#include "transport/departure.hpp"

#include "transport/staging.hpp"

#include <algorithm>
#include <cstring>

namespace selvage::detail {

Departure::Departure(MpiConnection& connection, Route const& route, Parcel& parcel)
    : connection_(connection),
      route_(route),
      parcel_(parcel),
      tally_(connection.tally_of(parcel.peer)),
      is_one_way_(!std::ranges::binary_search(route.receives, parcel.peer, {}, &Parcel::peer)) {
  Passage const passage = connection.passage_of(parcel, route.kind);
  member_ = passage.member;
  letter_bytes_ = passage.letter_bytes;
  for (ParcelCut const& cut : passage.cuts) messages_.emplace_back(cut);
  left_ = messages_.size();
}

void Departure::claim() {
  parcel_.data = route_.buffers->outbox() + parcel_.offset;
  // A one-way parcel is packed, so that it can be left behind for a late peer.
  parcel_.uses_homes = uses_mpi() && !is_one_way_ &&
                       std::ranges::any_of(parcel_.pieces, [](ParcelPiece const& piece) {
                         return piece.home != nullptr;
                       });
  if (route_.kind == BufferKind::direct && !own_header_)
    own_header_ = std::make_shared<std::vector<std::byte>>(connection_.header_bytes());
  if (member_ < 0) return;
  claimed_ = connection_.mailboxes->claim(member_, letter_bytes_);
  if (!uses_mpi() && claimed_->data != nullptr && lies_in_letter(route_.kind, parcel_.bytes))
    parcel_.data = claimed_->data;
}

void Departure::send(Turn const& turn) {
  std::byte* const header = own_header_ ? own_header_->data() : parcel_.data;
  write_header(header, turn);
  if (claimed_) {
    connection_.mailboxes->send(connection_.object, *claimed_, header);
    claimed_.reset();
    is_mail_unended_ = true;
  }
  left_ = 0;
  if (is_one_way_ && uses_mpi()) count_unconfirmed();
  for (MpiMessage& message : messages_) {
    bool const confirms = confirmed_bytes_ > 0 && &message == &messages_.back();
    message.start(confirms ? MpiMessage::Kind::confirmed_send : MpiMessage::Kind::send, connection_,
                  peer(),
                  message.cut.offset == 0 ? header : message.place_in(parcel_, parcel_.data));
    ++tally_.sends;
  }
}

// MPI buffers small messages without limit. So now and then one waits for its receiver, and if it
// is left over it counts for those before it too.
void Departure::count_unconfirmed() {
  constexpr std::int64_t step = std::int64_t{4} << 20U;
  confirmed_bytes_ = 0;
  tally_.unconfirmed_bytes += std::max(parcel_.bytes, least_leftover_bytes);
  if (tally_.unconfirmed_bytes >= step)
    confirmed_bytes_ = std::exchange(tally_.unconfirmed_bytes, 0);
}

void Departure::write_header(std::byte* where, Turn const& turn) const {
  Header const header{connection_.object, turn.number,
                      tally_.sends + static_cast<std::uint32_t>(messages_.size()),
                      parcel_.signature ^ turn.arguments, parcel_.bytes};
  std::memcpy(where, &header, sizeof header);
  std::size_t const room = connection_.header_bytes() - sizeof header;
  if (room == 0) return;
  std::size_t const letters =
      route_.description.copy(reinterpret_cast<char*>(where + sizeof header), room);
  std::memset(where + sizeof header + letters, 0, room - letters);
}

void Departure::hand_over(Leftover& leftover) {
  if (is_one_way_ && confirmed_bytes_ == 0)
    tally_.unconfirmed_bytes -= std::min(tally_.unconfirmed_bytes, parcel_.bytes);
  if (own_header_) leftover.memory.push_back(std::move(own_header_));
  for (MpiMessage& message : messages_) message.hand_over(leftover.requests);
}

std::string Departure::fault() const {
  for (MpiMessage const& message : messages_)
    if (message.code() != MPI_SUCCESS)
      return concatenate("selvage: a message to rank ", peer(),
                         " failed: ", mpi_error_text(message.code()));
  return {};
}

void Departure::release() {
  if (claimed_) connection_.mailboxes->unclaim(*claimed_);
  claimed_.reset();
  if (std::exchange(is_mail_unended_, false)) connection_.mailboxes->end_send(member_);
}

}  // namespace selvage::detail
