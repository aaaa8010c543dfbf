#include "transport/reception.hpp"

#include "transport/staging.hpp"

#include <algorithm>
#include <cstring>

namespace selvage::detail {

Reception::Reception(MpiConnection& connection, Route const& route, Parcel& parcel,
                     std::byte* lone_header)
    : connection_(connection),
      route_(route),
      parcel_(parcel),
      tally_(connection.tally_of(parcel.peer)),
      lone_header_(lone_header) {
  Passage const passage = connection.passage_of(parcel, route.kind);
  for (ParcelCut const& cut : passage.cuts) messages_.emplace_back(cut);
  if (passage.member < 0) return;

  letter_bytes_ = passage.letter_bytes;
  auto const reply = std::ranges::lower_bound(route.sends, peer(), {}, &Parcel::peer);
  bool const is_answered_alike =
      reply != route.sends.end() && reply->peer == peer() &&
      SharedBuffers::size_for(reply->bytes) == SharedBuffers::size_for(letter_bytes_);
  letter_ = {&connection.mailboxes->slot(connection.object, passage.member), is_answered_alike};
}

void Reception::expect(Turn const& turn) {
  earlier_receives_ = tally_.receives;
  expected_ = {connection_.object, turn.number,
               earlier_receives_ + static_cast<std::uint32_t>(messages_.size()),
               parcel_.signature ^ turn.arguments, parcel_.bytes};
  posted_ = ended_ = 0;
  has_header_ = is_spoiled_ = is_refusal_ = false;
  fault_.clear();
  parcel_.data = route_.buffers->inbox() + parcel_.offset;
  parcel_.uses_homes = uses_mpi() && turn.is_waited_for_at_once &&
                       std::ranges::any_of(parcel_.pieces, [](ParcelPiece const& piece) {
                         return piece.home != nullptr;
                       });

  if (letter_.slot != nullptr) {
    connection_.mailboxes->expect(letter_);
    expects_letter_ = true;
  }
  std::size_t const header_messages = expects_letter_ ? 0 : 1;
  post_up_to(turn.is_waited_for_at_once ? header_messages : messages_.size());
}

bool Reception::advance() {
  if (!has_header_) has_header_ = take_header();
  if (!has_header_) return false;
  for (; ended_ < posted_; ++ended_) {
    MpiMessage& message = messages_[ended_];
    if (!message.has_ended()) return false;
    if (!fault_.empty() || message.is_whole()) continue;
    connection_.set_broken();
    is_refusal_ = message.code() == MPI_SUCCESS;  // which came in place of a part
    fault_ = concatenate(
        "selvage: a message from rank ", peer(), " failed: ",
        message.code() == MPI_SUCCESS ? "it was cut short" : mpi_error_text(message.code()));
    get_back_in_step(earlier_receives_ + ended_ + 1);
  }
  return true;
}

void Reception::release_letter_after(std::shared_ptr<Event const> copied) {
  connection_.mailboxes->release_after(letter_, std::move(copied));
  expects_letter_ = false;
}

void Reception::release() {
  if (std::exchange(expects_letter_, false)) connection_.mailboxes->release(letter_);
  if (ended_ < posted_ && mpi_is_running())
    for (; posted_ > ended_; --posted_) messages_[posted_ - 1].cancel();
}

std::byte* Reception::header_place() const {
  return lone_header_ != nullptr ? lone_header_ : parcel_.data;
}

void Reception::post_up_to(std::size_t count) {
  for (; posted_ < count; ++posted_, ++tally_.receives) {
    MpiMessage& message = messages_[posted_];
    message.start(
        MpiMessage::Kind::receive, connection_, peer(),
        message.cut.offset == 0 ? header_place() : message.place_in(parcel_, parcel_.data));
  }
}

bool Reception::take_header() {
  if (expects_letter_) {
    Mailboxes& mailboxes = *connection_.mailboxes;
    if (!mailboxes.has_arrived(letter_)) return false;
    std::byte* const letter =
        mailboxes.contents_of(letter_, std::span(header_place(), letter_bytes_));
    check_header(letter);
    if (!fault_.empty() || uses_mpi() || letter == parcel_.data) return true;
    if (lies_in_letter(route_.kind, parcel_.bytes)) {
      parcel_.data = letter;
    } else {
      std::memcpy(parcel_.data, letter, letter_bytes_);
    }
    return true;
  }

  MpiMessage& first = messages_[0];
  if (!first.has_ended()) return false;
  if (first.is_whole()) ended_ = 1;
  if (first.was_too_long()) {
    // MPI need not deliver any of it. But it had more than a header, and so was the only one.
    refuse_contents(messages_.size() == 1 ? "more" : "other fields");
    get_back_in_step(earlier_receives_ + 1);
  } else if (first.code() != MPI_SUCCESS) {
    refuse_for_good("a message that failed: " + mpi_error_text(first.code()));
  } else if (first.received_bytes() < static_cast<int>(sizeof(Header))) {
    refuse_for_good("a message of another exchange");
  } else {
    check_header(header_place());
  }
  return true;
}

void Reception::check_header(std::byte const* bytes) {
  Header header{};
  std::memcpy(&header, bytes, sizeof header);
  if (header == expected_) return post_up_to(messages_.size());
  if (header.object != expected_.object) return refuse_unknown();
  if (header.bytes == refusal_bytes) {
    is_refusal_ = true;
    return refuse_for_good("word that it refuses further exchanges; make a new one");
  }

  if (header.turn != expected_.turn) {
    connection_.set_broken();
    fault_ = concatenate("selvage: rank ", peer(), " sent its exchange number ", header.turn,
                         " when rank ", connection_.comm.rank(), " was at number ", expected_.turn,
                         ", so they are out of step; all ranks must start an object's exchanges in "
                         "the same order, and a call that threw counts as one");
  } else {
    std::string_view const text(reinterpret_cast<char const*>(bytes + sizeof header),
                                connection_.header_bytes() - sizeof header);
    char const* const by_length = header.bytes > expected_.bytes ? "more" : "less";
    refuse_contents(header.bytes == expected_.bytes ? "other fields" : by_length,
                    std::string(text.substr(0, text.find('\0'))));
  }
  get_back_in_step(header.messages_sent);
}

void Reception::refuse_contents(char const* how, std::string const& theirs) {
  fault_ =
      concatenate("selvage: rank ", peer(), " sent ", how, " than rank ", connection_.comm.rank(),
                  " expected; all ranks must pass fields of the same types, components, factors "
                  "and index order, and start exchanges in the same order. This is a ",
                  route_.description);
  if (!theirs.empty()) fault_ += ", and that is a " + theirs;
  if (connection_.options.patience == 0) fault_ += "; SELVAGE_CHECK=60 shows what that is";
}

void Reception::refuse_unknown() {
  is_spoiled_ = true;
  if (expects_letter_ || messages_[0].received_bytes() <= connection_.header_bytes())
    return refuse_for_good("a message of another exchange");
  // It had more than a header, and so was the only one.
  fault_ = concatenate("selvage: rank ", peer(), " sent a message of another exchange");
  get_back_in_step(earlier_receives_ + 1);
}

void Reception::refuse_for_good(std::string const& cause) {
  connection_.set_broken();
  fault_ = concatenate("selvage: rank ", connection_.comm.rank(), " is out of step with rank ",
                       peer(), ", which sent ", cause);
  get_back_in_step(earlier_receives_ + (expects_letter_ ? 0 : 1));
}

/// Makes the receives as many as the sends, so that no peer is left waiting and no send stranded.
void Reception::get_back_in_step(std::uint32_t messages_sent) {
  // The counts may wrap round, but their differences are small.
  auto const count_after = [&](std::uint32_t earlier) {
    return static_cast<std::int32_t>(messages_sent - earlier);
  };
  std::int32_t const coming = std::max(count_after(earlier_receives_), expects_letter_ ? 0 : 1);
  // A later exchange's receives are then paired wrongly, as its header will show.
  if (tally_.receives != earlier_receives_ + posted_ && std::cmp_not_equal(coming, posted_))
    connection_.set_broken();

  for (; std::cmp_greater(posted_, coming); --posted_) {
    if (messages_[posted_ - 1].cancel()) {
      --tally_.receives;
    } else {
      connection_.set_broken();
    }
  }
  for (; count_after(tally_.receives) > 0; ++tally_.receives)
    discard_next(connection_.native, peer(), connection_.tag.value());
}

}  // namespace selvage::detail
