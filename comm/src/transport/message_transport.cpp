#include "transport/message_transport.hpp"

#include "transport/departure.hpp"
#include "transport/reception.hpp"
#include "transport/staging.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <vector>

namespace selvage::detail {
namespace {

/// Takes all the parcels of a route through an exchange together, since a peer that is kept waiting
/// may hold up another.
class MessageTransport final : public Transport {
 public:
  MessageTransport(MpiConnection& connection, Route const& route)
      : connection_(connection), route_(route) {
    std::int64_t const header_bytes = connection.header_bytes();
    if (route.kind == BufferKind::direct)
      lone_headers_ = std::make_unique_for_overwrite<std::byte[]>(
          route.receives.size() * header_bytes +
          connection.guard_bytes(route.receives, route.kind));

    auto const lock = connection.lock();
    receptions_.reserve(route.receives.size());
    for (Parcel& parcel : route.receives) {
      std::byte* const header =
          lone_headers_ ? &lone_headers_[receptions_.size() * header_bytes] : nullptr;
      uses_mpi_ |= receptions_.emplace_back(connection, route_, parcel, header).uses_mpi();
    }
    departures_.reserve(route.sends.size());
    for (Parcel& parcel : route.sends)
      uses_mpi_ |= departures_.emplace_back(connection, route_, parcel).uses_mpi();
  }

  MessageTransport(MessageTransport const&) = delete;
  MessageTransport& operator=(MessageTransport const&) = delete;

  ~MessageTransport() override {
    may_leave_over_ = false;  // Kokkos may be ending, and the outbox with it
    try {
      if (step_ == Step::in_flight && mpi_is_running()) await_parcels();
      if (letters_copied_) {
        letters_copied_->wait();
        auto const lock = connection_.lock();
        connection_.mailboxes->release_copied();
      }
    } catch (std::exception const&) {  // NOLINT(bugprone-empty-catch): nobody wants the result
    }
    release();
  }

  void claim() override {
    if (uses_mpi_) {
      require_mpi("selvage: an exchange");
      reap_leftovers();
    }
    auto const lock = connection_.lock();
    step_ = Step::claimed;
    for (Departure& departure : departures_) departure.claim();
  }

  void start(Turn const& turn, std::optional<StreamRef> const& stream) override {
    if (stream) bring_to_host(*stream);
    auto const lock = connection_.lock();
    if (connection_.mailboxes) connection_.mailboxes->release_copied();
    step_ = Step::posting;
    first_tested_.reset();
    // Mail goes first, since nothing has to be there to meet it.
    for (Departure& departure : departures_)
      if (!departure.uses_mpi()) departure.send(turn);
    for (Reception& reception : receptions_) reception.expect(turn);
    for (Departure& departure : departures_)
      if (departure.uses_mpi()) departure.send(turn);
    step_ = Step::in_flight;
  }

  bool test() override {
    if (uses_mpi_) require_mpi("selvage::PendingExchange::test");
    double const waited = first_tested_ ? seconds_since(*first_tested_) : 0;
    if (advance(waited)) return true;
    if (!first_tested_) first_tested_ = Clock::now();
    stand_aside(waited);
    return false;
  }

  void wait() override {
    await_parcels();
    if (route_.kind == BufferKind::staged) bring_to_device();
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory, on a path that has failed
  void release() noexcept override {
    if (step_ == Step::idle) return;
    auto const lock = connection_.lock();
    if (step_ == Step::posting || step_ == Step::in_flight) {
      connection_.set_broken();
      if (may_leave_over_ && mpi_is_running() && !have_all_left()) leave_over(false);
    }
    for (Reception& reception : receptions_) reception.release();
    for (Departure& departure : departures_) departure.release();
    if (connection_.is_broken()) connection_.discard_unwanted();
    step_ = Step::idle;
  }

 private:
  using Clock = std::chrono::steady_clock;

  enum class Step : std::uint8_t { idle, claimed, posting, in_flight, ended };

  static double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

  void bring_to_host(StreamRef const& stream) {
    stream_ = stream;
    if (route_.kind == BufferKind::staged) {
      auto const lock = connection_.lock();
      stage_sends(route_, connection_.mailboxes.get());
    }
    stream.fence();  // neither MPI nor a peer sees streams
  }

  // Waiting here for a letter's copy would be a second wait, so a later exchange releases it.
  void bring_to_device() {
    auto const lock = connection_.lock();
    stage_receives(route_, connection_.mailboxes.get());
    if (!stream_ || std::ranges::none_of(receptions_, &Reception::is_in_letter)) return;
    if (!letters_copied_) letters_copied_ = std::make_shared<Event>();
    stream_->record(*letters_copied_);
    for (Reception& reception : receptions_)
      if (reception.is_in_letter()) reception.release_letter_after(letters_copied_);
  }

  void await_parcels() {
    if (uses_mpi_) require_mpi("selvage::PendingExchange::finish");
    // A few microseconds, within which a peer that has a core of its own mostly answers.
    constexpr int tests_of_mpi = 16;
    if (!poll(uses_mpi_ ? tests_of_mpi : 1000, 0)) {
      auto const began = Clock::now();
      double waited = 0;
      while (!poll(uses_mpi_ ? tests_of_mpi : 1, waited)) {
        stand_aside(waited);
        waited = seconds_since(began);
      }
    }

    // One peer's long message may have spoiled another's, so its fault says more.
    for (bool const spoiled : {false, true})
      for (Reception const& reception : receptions_)
        if (!reception.fault().empty() && reception.is_spoiled() == spoiled)
          throw Error(reception.fault());
    for (Departure const& departure : departures_)
      if (std::string const fault = departure.fault(); !fault.empty()) throw Error(fault);
  }

  bool poll(int times, double seconds_waited) {
    for (; times > 0; --times)
      if (advance(seconds_waited)) return true;
    return false;
  }

  // The sends come first, so that little stands between the last arrival and the unpack.
  bool advance(double seconds_waited) {
    if (step_ == Step::ended) return true;
    auto const lock = connection_.lock();
    bool const all_have_left = have_all_left();
    bool const is_held_back = std::ranges::any_of(departures_, &Departure::is_held_back);
    bool all_have_come = true;
    for (Reception& reception : receptions_) all_have_come &= reception.advance();
    if (!all_have_come || is_held_back) return false;
    if (!all_have_left) {
      if (!may_run_ahead(seconds_waited)) return false;
      leave_over(true);
    }
    step_ = Step::ended;
    return true;
  }

  bool have_all_left() {
    bool all = true;
    for (Departure& departure : departures_) {
      departure.advance();
      all &= departure.has_left();
    }
    return all;
  }

  // Most MPIs move a message only while its sender is calling them. So a peer gets the time that a
  // slow network would take, unless it is already known to be late.
  bool may_run_ahead(double seconds_waited) const {
    bool const is_overdue = seconds_waited > time_for_slow_network(end_of(route_.sends));
    auto const may_be_left = [&](Departure const& departure) {
      auto const refuses_it = [&](Reception const& reply) {
        return reply.is_refusal() && reply.peer() == departure.peer();
      };
      bool const may_not_be_coming = departure.is_one_way() || connection_.is_broken();
      return departure.has_left() || std::ranges::any_of(receptions_, refuses_it) ||
             (may_not_be_coming && !departure.reads_homes() &&
              (is_overdue || departure.is_peer_late()));
    };
    return may_leave_over_ && std::ranges::all_of(departures_, may_be_left) &&
           (connection_.is_broken() || has_room_for_leftover(bytes_to_leave()));
  }

  std::int64_t bytes_to_leave() const {
    std::int64_t bytes = route_.buffers->outbox_memory();
    for (Departure const& departure : departures_)
      if (!departure.has_left()) bytes += departure.bytes_that_mpi_may_hold();
    return bytes;
  }

  void leave_over(bool is_wanted) {
    Leftover leftover{.bytes = bytes_to_leave()};
    leftover.memory.push_back(route_.buffers->give_up_outbox());
    if (is_wanted && !connection_.is_broken()) leftover.patience = connection_.options.patience;
    std::vector<Departure*> late;
    for (Departure& departure : departures_) {
      if (departure.has_left()) continue;
      late.push_back(&departure);
      departure.hand_over(leftover);
    }
    auto const added = add_leftover(std::move(leftover));
    for (Departure* const departure : late) departure->note_left_over(added);
  }

  void stand_aside(double seconds_waited) {
    if (double const patience = connection_.options.patience;
        patience > 0 && seconds_waited > patience)
      give_up();
    connection_.stand_aside();
  }

  void give_up() {
    auto const lock = connection_.lock();
    std::string late;
    auto const add = [&](char const* what, int peer) {
      late += concatenate(late.empty() ? "" : ", and", what, " rank ", peer);
    };
    for (Reception& reception : receptions_)
      if (!reception.advance()) add(" to receive from", reception.peer());
    for (Departure& departure : departures_)
      if (!departure.has_left() || departure.is_held_back()) add(" to send to", departure.peer());
    if (!late.empty())
      fail("selvage: rank ", connection_.comm.rank(), " has waited ", connection_.options.patience,
           " s", late, ", in a ", route_.description);
  }

  MpiConnection& connection_;
  Route const route_;
  std::unique_ptr<std::byte[]> lone_headers_;
  std::vector<Reception> receptions_;
  std::vector<Departure> departures_;
  bool uses_mpi_ = false;
  bool may_leave_over_ = true;
  Step step_ = Step::idle;
  std::optional<Clock::time_point> first_tested_;
  std::optional<StreamRef> stream_;
  std::shared_ptr<Event> letters_copied_;
};

}  // namespace

std::unique_ptr<Transport> make_message_transport(MpiConnection& connection, Route const& route) {
  return std::make_unique<MessageTransport>(connection, route);
}

}  // namespace selvage::detail
