#pragma once

#include "transport/courier.hpp"
#include "transport/open_parcels.hpp"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace selvage::detail {

/// Takes open parcels by mail and by MPI. It learns all their lengths, and only then lays out the
/// inbox and posts its receives.
class MessageCourier final : public Courier {
 public:
  MessageCourier(MpiConnection& connection, Round const& round);
  MessageCourier(MessageCourier const&) = delete;
  MessageCourier& operator=(MessageCourier const&) = delete;
  ~MessageCourier() override;

  void claim(std::span<Consignment> sends) override;
  void start(Turn const& turn, std::string_view description,
             std::optional<StreamRef> const& stream) override;
  bool test() override;
  std::span<Consignment const> wait() override;
  std::string const& disagreement() const override { return disagreement_; }
  void release() noexcept override;

  /// For a rank that is waiting for any exchange, since a peer may be waiting for another.
  static void post_all_that_can(Communicator const& comm);

 private:
  using Clock = std::chrono::steady_clock;

  enum class Step : std::uint8_t { idle, claimed, sent, receiving, arrived, ended };

  void write_headers(std::string_view description);
  void swap_headers();
  bool advance(double seconds_waited);
  /// The oldest courier of its connection that has yet to post its receives, which goes first.
  MessageCourier& next_to_post() const;
  bool post_receives();
  void read_headers();
  bool agrees(int peer, OpenHeader const& theirs, std::string_view description);
  bool may_run_ahead(double seconds_waited) const;
  void leave_over(double patience);
  void stand_aside(double seconds_waited);
  double seconds_since_first_test();

  MpiConnection& connection_;
  std::vector<MessageCourier*>& unposted_;  // the communicator's
  Round const round_;
  std::vector<OpenDeparture> departures_;
  std::vector<OpenReception> receptions_;
  bool uses_mpi_ = false;
  bool may_leave_over_ = true;
  bool has_given_up_ = false;

  // Of this exchange.
  Step step_ = Step::idle;
  Turn turn_{};
  std::span<Consignment const> sends_;
  std::vector<Consignment> receives_;
  std::vector<int> coming_;  // the peers that send a message, by their place in the round
  std::vector<std::int64_t> offsets_;
  std::shared_ptr<std::vector<std::byte>> headers_;  // by peer
  std::vector<OpenHeader> headers_by_rank_;
  Requests send_requests_;
  Requests receive_requests_;
  std::int64_t outbox_bytes_ = 0;
  std::int64_t inbox_bytes_ = 0;
  std::optional<Clock::time_point> first_tested_;
  std::string disagreement_;
};

}  // namespace selvage::detail
