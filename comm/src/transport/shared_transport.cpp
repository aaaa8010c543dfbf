#include "transport/mailboxes.hpp"
#include "transport/mpi_check.hpp"

#include <selvage/comm/detail/transport/transport.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

namespace selvage::detail {
namespace {

/// Parcels are packed where the peer reads them.
class SharedTransport final : public Transport {
 public:
  SharedTransport(Route const& route, std::shared_ptr<Mailboxes> mailboxes)
      : tag_(route.tag), patience_(route.patience), mailboxes_(std::move(mailboxes)) {
    NodeMemory const& memory = mailboxes_->memory();
    for (Parcel& parcel : route.sends) sends_.push_back({&parcel, memory.member_of(parcel.peer)});
    for (Parcel& parcel : route.receives) {
      bool const is_answered = std::ranges::any_of(route.sends, [&](Parcel const& reply) {
        return reply.peer == parcel.peer && Mailboxes::size_class_of(reply.bytes.size()) ==
                                                Mailboxes::size_class_of(parcel.bytes.size());
      });
      receives_.push_back(
          {&parcel, parcel.bytes, {memory.member_of(parcel.peer), tag_->value(), is_answered}});
    }
  }

  SharedTransport(SharedTransport const&) = delete;
  SharedTransport& operator=(SharedTransport const&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): only a failure of MPI itself throws
  ~SharedTransport() override {
    while (in_flight_ && mpi_is_running() && !test()) continue;
    release();
  }

  void claim() override {
    auto const lock = mailboxes_->lock();
    for (auto& [parcel, member, buffer] : sends_) {
      buffer = mailboxes_->claim(member, parcel->bytes.size());
      parcel->bytes = {buffer.data, parcel->bytes.size()};
    }
  }

  void start() override {
    auto const lock = mailboxes_->lock();
    for (auto const& [parcel, member, buffer] : sends_)
      mailboxes_->send(member, tag_->value(), buffer, parcel->bytes.size());
    for (Receive& receive : receives_) mailboxes_->expect(receive.arrival);
    in_flight_ = true;
  }

  // The peer may need this rank's core, or be waiting in MPI for a send of this rank's to move.
  bool test() override {
    if (is_done()) return true;
    require_mpi("selvage::PendingExchange");
    int found = 0;
    // A probe that finds a message need not drive MPI, and none comes from this rank.
    NodeMemory const& memory = mailboxes_->memory();
    MPI_Iprobe(memory.own_member(), 0, memory.group(), &found, MPI_STATUS_IGNORE);
    std::this_thread::yield();
    return false;
  }

  void wait() override {
    // A few microseconds, within which a peer that has a core of its own mostly answers.
    constexpr int spins = 1000;
    bool done = false;
    for (int spin = 0; spin < spins && !done; ++spin) done = is_done();
    for (Kokkos::Timer const timer; !done; done = test())
      if (patience_ > 0 && timer.seconds() > patience_) give_up();

    auto const lock = mailboxes_->lock();
    for (Send const& send : sends_) mailboxes_->end_send(send.member);
    for (auto const& [parcel, room, arrival] : receives_) {
      if (std::cmp_not_equal(arrival.note->bytes, room.size()))
        fail_on_length(tag_->communicator(), parcel->peer,
                       std::cmp_greater(arrival.note->bytes, room.size()));
      parcel->bytes = {arrival.data, room.size()};
    }
  }

  void release() override {
    if (!std::exchange(in_flight_, false)) return;
    auto const lock = mailboxes_->lock();
    for (Receive& receive : receives_) {
      if (receive.arrival.data == nullptr) tag_->spoil();
      mailboxes_->release(receive.arrival);
    }
  }

 private:
  struct Send {
    Parcel* parcel;
    int member;
    Mailboxes::Buffer buffer{};
  };

  struct Receive {
    Parcel* parcel;
    std::span<std::byte> room;
    Mailboxes::Arrival arrival;
  };

  bool is_done() {
    auto const lock = mailboxes_->lock();
    bool done = true;
    for (Receive& receive : receives_)
      done &= mailboxes_->has_arrived(receive.arrival, receive.room);
    for (Send const& send : sends_) done &= !mailboxes_->is_far_behind(send.member);
    return done;
  }

  void give_up() const {
    auto const lock = mailboxes_->lock();
    std::string late;
    for (Receive const& receive : receives_)
      if (receive.arrival.data == nullptr) add_late_peer(late, receive.parcel->peer, true);
    for (Send const& send : sends_)
      if (mailboxes_->is_far_behind(send.member)) add_late_peer(late, send.parcel->peer, false);
    if (!late.empty()) fail_on_waiting(tag_->communicator(), patience_, late);
  }

  std::shared_ptr<MessageTag const> tag_;
  double patience_;
  std::shared_ptr<Mailboxes> mailboxes_;
  std::vector<Send> sends_;
  std::vector<Receive> receives_;
  bool in_flight_ = false;
};

}  // namespace

// A quarter of the room, so that two exchanges can each have two buffers.
bool can_carry(Mailboxes const& mailboxes, int peer, std::int64_t bytes) {
  NodeMemory const& memory = mailboxes.memory();
  return memory.member_of(peer) >= 0 &&
         std::cmp_less_equal(bytes, (memory.slice_bytes() - Mailboxes::fixed_bytes) / 4);
}

std::unique_ptr<Transport> make_transport(Route const& route,
                                          std::shared_ptr<Mailboxes> const& mailboxes) {
  if (route.sends.empty() && route.receives.empty()) return nullptr;
  return std::make_unique<SharedTransport>(route, mailboxes);
}

}  // namespace selvage::detail
