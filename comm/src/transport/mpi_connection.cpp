#include "transport/mpi_connection.hpp"

#include "transport/communicator_state.hpp"
#include "transport/eager_limit.hpp"
#include "transport/message_courier.hpp"
#include "transport/message_transport.hpp"
#include "transport/mpi_check.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>
#include <utility>

namespace selvage::detail {
namespace {

std::shared_ptr<Mailboxes> mailboxes_of(Communicator const& comm) {
  auto& known = state_of(comm).mailboxes;
  if (known) return *known;
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  std::shared_ptr<Mailboxes> made;
  if (auto memory = NodeMemory::open(comm))
    made = std::make_shared<Mailboxes>(std::move(*memory), level == MPI_THREAD_MULTIPLE);
  confirm_all_is_well(comm);  // so that all remember them, or none
  known = made;
  return made;
}

// Counted for the process, since MPI may give a stray of a freed communicator to a later one.
std::uint64_t new_object_number(Communicator const& comm) {
  static std::atomic<std::uint64_t> highest = 0;
  std::uint64_t const number = comm.max(++highest);
  for (std::uint64_t seen = highest; seen < number && !highest.compare_exchange_weak(seen, number);)
    continue;
  return number;
}

}  // namespace

std::shared_ptr<Connection> Connection::open(Communicator const& comm,
                                             ConnectionOptions const& options) {
  return std::make_shared<MpiConnection>(comm, options);
}

MpiConnection::MpiConnection(Communicator const& ranks, ConnectionOptions const& chosen)
    : comm(ranks),
      native(ranks.native()),
      options(chosen),
      mailboxes(chosen.shared_memory ? mailboxes_of(ranks) : nullptr),
      object(new_object_number(ranks)),
      tag(ranks),
      eager_limit((mailboxes ? mailboxes->memory().members() : 1) == ranks.size()
                      ? 0
                      : eager_limit_of(ranks, tag)) {
  auto const held = lock();
  if (mailboxes) mailboxes->open(object);
}

MpiConnection::~MpiConnection() {
  auto const held = lock();
  if (mailboxes) mailboxes->close(object);
  discard_unwanted();
}

void MpiConnection::discard_unwanted() const noexcept {
  if (comm.size() > 1 && mpi_is_running()) discard_strays(native, tag.value());
}

void MpiConnection::stand_aside() const {
  MessageCourier::post_all_that_can(comm);
  if (!mailboxes) return;
  // The peer may need this rank's core, or be waiting in MPI for a send of this rank's to move.
  // A probe that finds a message need not drive MPI, and none comes from this rank.
  require_mpi("selvage::PendingExchange");
  int found = 0;
  MPI_Iprobe(comm.rank(), 0, native, &found, MPI_STATUS_IGNORE);
  std::this_thread::yield();
}

void MpiConnection::send_refusals() {
  if (!mpi_is_running()) return;
  auto const held = lock();
  auto const text = std::make_shared<std::vector<std::byte>>(header_bytes());
  Header const header{
      .object = object, .turn = 0, .messages_sent = 0, .signature = 0, .bytes = refusal_bytes};
  std::memcpy(text->data(), &header, sizeof header);
  Leftover leftover{.memory = {text}};
  for (auto const& [peer, tally] : tallies_) {
    if (int const member = member_of(peer); member >= 0) {
      mailboxes->send(object, mailboxes->claim(member, header_bytes()), text->data());
      mailboxes->end_send(member);
    } else {
      MPI_Isend(text->data(), static_cast<int>(text->size()), MPI_BYTE, peer, tag.value(), native,
                &leftover.requests.emplace_back(MPI_REQUEST_NULL));
    }
  }
  add_leftover(std::move(leftover));
  discard_unwanted();
}

std::int64_t MpiConnection::header_bytes() const {
  constexpr std::int64_t with_description = 1024;
  return options.patience > 0 ? with_description : std::int64_t{sizeof(Header)};
}

// Given too long a message, Open MPI reports the error but writes it all. So whatever MPI receives
// before the ends are known to agree goes where the longest message of all would fit.
std::int64_t MpiConnection::guard_bytes(std::span<Parcel const> receives, BufferKind kind) const {
  auto const uses_mpi = [&](Parcel const& parcel) {
    return !passage_of(parcel, kind).cuts.empty();
  };
  return std::ranges::any_of(receives, uses_mpi) ? options.longest_part : 0;
}

std::unique_ptr<Transport> MpiConnection::make_transport(Route const& route) {
  return make_message_transport(*this, route);
}

std::unique_ptr<Courier> MpiConnection::make_courier(Round const& round) {
  return std::make_unique<MessageCourier>(*this, round);
}

Passage MpiConnection::passage_of(Parcel const& parcel, BufferKind kind) const {
  Passage passage{member_of(parcel.peer)};
  auto const cut = [&](std::int64_t offset, std::int64_t bytes, int piece = -1) {
    for (std::int64_t done = 0; done < bytes; done += options.longest_part)
      passage.cuts.push_back(
          {offset + done, static_cast<int>(std::min(options.longest_part, bytes - done)), piece});
  };

  bool const header_may_be_in_buffer = kind == BufferKind::host || !options.any_direct;
  if (passage.member >= 0) {
    bool const goes_by_mail =
        header_may_be_in_buffer && parcel.bytes <= mailboxes->longest_letter();
    passage.letter_bytes = goes_by_mail ? parcel.bytes : header_bytes();
    if (passage.letter_bytes == parcel.bytes) return passage;
  } else if (header_may_be_in_buffer && parcel.pieces.empty() && eager_limit > 0 &&
             parcel.bytes > eager_limit && parcel.bytes - header_bytes() <= 2 * eager_limit) {
    // Two messages that MPI sends at once arrive sooner than one that has to ask. Three do not.
    std::int64_t const rest = parcel.bytes - header_bytes();
    std::int64_t const first = std::min(rest, eager_limit);
    cut(0, header_bytes());
    cut(header_bytes(), first);
    cut(header_bytes() + first, rest - first);
    return passage;
  } else if (header_may_be_in_buffer && parcel.pieces.empty() &&
             parcel.bytes <= options.longest_part) {
    cut(0, parcel.bytes);
    return passage;
  } else {
    cut(0, header_bytes());
  }

  if (parcel.pieces.empty()) cut(header_bytes(), parcel.bytes - header_bytes());
  for (int p = 0; p < std::ssize(parcel.pieces); ++p)
    cut(parcel.pieces[p].offset, parcel.pieces[p].bytes, p);
  return passage;
}

}  // namespace selvage::detail
