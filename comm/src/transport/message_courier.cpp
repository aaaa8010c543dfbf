#include "transport/message_courier.hpp"

#include "transport/communicator_state.hpp"
#include "transport/mpi_check.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace selvage::detail {
namespace {

/// Parcels follow each other in a buffer, each from the start of a cache line.
std::int64_t padded_to_lines(std::int64_t bytes) { return (bytes + 63) / 64 * 64; }

GrowingBuffers::Room from_offset(GrowingBuffers::Room const& room, std::int64_t offset) {
  return {room.for_mpi + offset, room.for_kernels + offset};
}

/// Drops the requests that have ended, from the last, and says whether all have.
bool have_ended(Requests& requests) {
  for (; !requests.empty(); requests.pop_back()) {
    int done = 0;
    check_mpi("a message", MPI_Test(&requests.back(), &done, MPI_STATUS_IGNORE));
    if (done == 0) return false;
  }
  return true;
}

}  // namespace

MessageCourier::MessageCourier(MpiConnection& connection, Round const& round)
    : connection_(connection),
      unposted_(state_of(connection.comm).unposted),
      round_(round),
      receives_(round.peers.size()),
      offsets_(round.peers.size()),
      headers_by_rank_(round.is_everywhere ? connection.comm.size() : 0) {
  auto const lock = connection.lock();
  departures_.reserve(round.peers.size());
  receptions_.reserve(round.peers.size());
  coming_.reserve(round.peers.size());
  for (int const peer : round.peers) {
    departures_.emplace_back(connection, peer);
    receptions_.emplace_back(connection, peer);
    uses_mpi_ |= connection.member_of(peer) < 0;
    connection.tally_of(peer);  // so that it is sent refusals
  }
}

MessageCourier::~MessageCourier() {
  may_leave_over_ = false;  // Kokkos may be ending, and the outbox with it
  try {
    while (step_ >= Step::sent && !has_given_up_ && mpi_is_running() && !test()) continue;
  } catch (std::exception const&) {  // NOLINT(bugprone-empty-catch): nobody wants the result
  }
  release();
}

void MessageCourier::claim(std::span<Consignment> sends) {
  require_mpi("selvage: an exchange");
  reap_leftovers();
  if (!headers_)
    headers_ = std::make_shared<std::vector<std::byte>>(sends.size() * connection_.header_bytes());
  auto const lock = connection_.lock();
  unposted_.reserve(unposted_.size() + 1);
  step_ = Step::claimed;
  sends_ = sends;
  outbox_bytes_ = 0;
  for (std::size_t p = 0; p < sends.size(); ++p) {
    offsets_[p] = outbox_bytes_;
    if (!round_.is_everywhere || sends[p].bytes > 0)
      outbox_bytes_ += padded_to_lines(departures_[p].claim(sends[p], round_.kind));
  }
  auto const outbox = round_.buffers->outbox(outbox_bytes_);
  for (std::size_t p = 0; p < sends.size(); ++p)
    if (departures_[p].is_claimed())
      sends[p].data = departures_[p].place(from_offset(outbox, offsets_[p]));
}

void MessageCourier::start(Turn const& turn, std::string_view description,
                           std::optional<StreamRef> const& stream) {
  if (round_.kind == BufferKind::staged) round_.buffers->stage_out(outbox_bytes_);
  if (stream) stream->fence();  // neither MPI nor a peer sees streams
  turn_ = turn;
  first_tested_.reset();
  disagreement_.clear();
  std::ranges::fill(receives_, Consignment{});
  coming_.clear();
  write_headers(description);

  step_ = Step::sent;
  if (round_.is_everywhere) {
    swap_headers();
  } else {
    for (int p = 0; p < std::ssize(receptions_); ++p) coming_.push_back(p);
  }
  auto const lock = connection_.lock();
  for (std::size_t p = 0; p < departures_.size(); ++p) {
    if (!receives_[p].is_agreed) departures_[p].unclaim();
    if (departures_[p].is_claimed())
      departures_[p].send(&(*headers_)[p * connection_.header_bytes()], send_requests_);
  }
  for (int const p : coming_) receptions_[p].expect();
  unposted_.push_back(this);
}

void MessageCourier::write_headers(std::string_view description) {
  std::size_t const room = connection_.header_bytes() - sizeof(OpenHeader);
  for (std::size_t p = 0; p < sends_.size(); ++p) {
    OpenHeader const header{connection_.object, turn_.number, sends_[p].items, turn_.arguments,
                            sends_[p].bytes};
    std::byte* const place = headers_->data() + p * connection_.header_bytes();
    std::memcpy(place, &header, sizeof header);
    if (round_.is_everywhere) headers_by_rank_[round_.peers[p]] = header;
    if (room == 0) continue;
    std::memset(place + sizeof header, 0, room);
    description.copy(reinterpret_cast<char*>(place + sizeof header), room);
  }
}

void MessageCourier::swap_headers() {
  check_mpi("MPI_Alltoall",
            MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, headers_by_rank_.data(),
                         sizeof(OpenHeader), MPI_BYTE, connection_.native));
  for (int p = 0; p < std::ssize(round_.peers); ++p) {
    OpenHeader const& theirs = headers_by_rank_[round_.peers[p]];
    receives_[p].is_agreed = agrees(round_.peers[p], theirs, {});
    if (!receives_[p].is_agreed) continue;
    receives_[p].items = theirs.items;
    if (theirs.bytes > 0) coming_.push_back(p);
  }
}

bool MessageCourier::test() {
  require_mpi("selvage: an exchange");
  if (advance(0)) return true;
  double const waited = seconds_since_first_test();
  if (advance(waited)) return true;
  stand_aside(waited);
  return false;
}

std::span<Consignment const> MessageCourier::wait() {
  require_mpi("selvage: an exchange");
  // A few microseconds, within which a peer that has a core of its own mostly answers.
  for (int polls = uses_mpi_ ? 16 : 1000; polls > 0 && !advance(0); --polls) continue;
  while (step_ != Step::ended && !test()) continue;
  if (round_.kind == BufferKind::staged) round_.buffers->stage_in(std::exchange(inbox_bytes_, 0));
  return receives_;
}

bool MessageCourier::advance(double seconds_waited) {
  auto const lock = connection_.lock();
  while (step_ == Step::sent)
    if (!next_to_post().post_receives()) return false;
  if (step_ == Step::receiving) {
    if (!have_ended(receive_requests_)) return false;
    read_headers();
    step_ = Step::arrived;
  }
  if (!have_ended(send_requests_)) {
    if (!may_run_ahead(seconds_waited)) return false;
    leave_over(connection_.options.patience);
  }
  step_ = Step::ended;
  return true;
}

void MessageCourier::post_all_that_can(Communicator const& comm) {
  auto const& unposted = state_of(comm).unposted;
  for (std::size_t next = 0; next < unposted.size();) {
    MessageCourier& courier = *unposted[next];
    auto const lock = courier.connection_.lock();
    try {
      if (&courier.next_to_post() == &courier && courier.post_receives()) continue;
    } catch (std::exception const&) {  // NOLINT(bugprone-empty-catch): its own wait will meet it
    }
    ++next;
  }
}

MessageCourier& MessageCourier::next_to_post() const {
  return **std::ranges::find(unposted_, &connection_,
                             [](MessageCourier const* each) { return &each->connection_; });
}

bool MessageCourier::post_receives() {
  inbox_bytes_ = 0;
  for (int const p : coming_) {
    if (!receptions_[p].is_announced(round_.kind)) return false;
    offsets_[p] = inbox_bytes_;
    inbox_bytes_ += padded_to_lines(receptions_[p].room(round_.kind));
  }
  auto const inbox = round_.buffers->inbox(inbox_bytes_);
  receive_requests_.reserve(coming_.size() + inbox_bytes_ / connection_.options.longest_part);
  for (int const p : coming_)
    receives_[p].data =
        receptions_[p].receive(from_offset(inbox, offsets_[p]), round_.kind, receive_requests_);
  step_ = Step::receiving;
  std::erase(unposted_, this);
  return true;
}

void MessageCourier::read_headers() {
  for (int const p : coming_) {
    OpenHeader theirs{};
    std::memcpy(&theirs, receptions_[p].header(), sizeof theirs);
    std::string_view const text(
        reinterpret_cast<char const*>(receptions_[p].header()) + sizeof theirs,
        connection_.header_bytes() - sizeof theirs);
    receives_[p].is_agreed = agrees(round_.peers[p], theirs, text.substr(0, text.find('\0')));
    if (!receives_[p].is_agreed) continue;
    receives_[p].items = theirs.items;
    receives_[p].bytes = theirs.bytes;
  }
}

bool MessageCourier::agrees(int peer, OpenHeader const& theirs, std::string_view description) {
  bool const is_in_step = theirs.object == connection_.object && theirs.turn == turn_.number;
  if (is_in_step && theirs.signature == turn_.arguments) return true;
  if (!is_in_step) connection_.set_broken();
  if (!disagreement_.empty()) return false;

  disagreement_ = concatenate("rank ", peer);
  if (!is_in_step) {
    disagreement_ += " is out of step with this one; make a new object";
  } else if (theirs.signature == declined) {
    disagreement_ += " had an error, and took no part";
  } else {
    disagreement_ +=
        " made another call, or passed other fields; all ranks must pass fields of "
        "the same types and components, in the same order";
    if (!description.empty()) disagreement_ += concatenate("; its call was a ", description);
  }
  return false;
}

// A peer posts its receives only while it waits in Selvage, and may be in an MPI call of the user's
// that needs this rank. But most MPIs move a message only while its sender is calling them.
bool MessageCourier::may_run_ahead(double seconds_waited) const {
  return may_leave_over_ && seconds_waited > time_for_slow_network(outbox_bytes_) &&
         has_room_for_leftover(round_.buffers->outbox_memory());
}

void MessageCourier::leave_over(double patience) {
  Leftover leftover{.bytes = round_.buffers->outbox_memory(), .patience = patience};
  leftover.memory = {std::exchange(headers_, nullptr), round_.buffers->give_up_outbox()};
  leftover.requests = std::exchange(send_requests_, {});
  add_leftover(std::move(leftover));
}

double MessageCourier::seconds_since_first_test() {
  if (!first_tested_) first_tested_ = Clock::now();
  return std::chrono::duration<double>(Clock::now() - *first_tested_).count();
}

void MessageCourier::stand_aside(double seconds_waited) {
  double const patience = connection_.options.patience;
  if (patience == 0 || seconds_waited <= patience) return connection_.stand_aside();

  has_given_up_ = true;
  first_tested_.reset();
  auto const lock = connection_.lock();
  std::string late;
  if (step_ == Step::sent) {
    MessageCourier& oldest = next_to_post();
    for (int const p : oldest.coming_)
      if (!oldest.receptions_[p].is_announced(oldest.round_.kind))
        late +=
            concatenate(late.empty() ? " to receive from rank " : ", and rank ", round_.peers[p]);
  }
  fail("selvage: rank ", connection_.comm.rank(), " has waited ", patience, " s",
       late.empty() ? " for its messages" : late, ", in an exchange of particles");
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory, on a path that has failed
void MessageCourier::release() noexcept {
  if (step_ == Step::idle) return;
  auto const lock = connection_.lock();
  if (step_ != Step::claimed && step_ != Step::ended) {
    connection_.set_broken();
    std::erase(unposted_, this);
    if (mpi_is_running()) {
      for (MPI_Request& request : receive_requests_) {
        if (request == MPI_REQUEST_NULL) continue;
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
      }
      if (may_leave_over_ && !send_requests_.empty()) leave_over(Leftover().patience);
    }
    receive_requests_.clear();
    send_requests_.clear();
  }
  for (OpenDeparture& departure : departures_) departure.unclaim();
  for (int const p : coming_) receptions_[p].release(departures_[p].letter_bytes());
  step_ = Step::idle;
}

}  // namespace selvage::detail
