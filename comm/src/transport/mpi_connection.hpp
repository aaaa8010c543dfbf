#pragma once

#include "transport/leftovers.hpp"
#include "transport/mailboxes.hpp"
#include "transport/message_tag.hpp"
#include "transport/transport.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace selvage::detail {

/// A parcel's first bytes. When checking, its route's description follows.
struct Header {
  std::uint64_t object;
  std::uint32_t turn;
  /// How many MPI messages this object has sent to this peer, once this parcel's are counted. From
  /// it, a receiver that expected something else knows how many to take in or to stop waiting for.
  std::uint32_t messages_sent;
  std::uint64_t signature;
  std::int64_t bytes;

  friend bool operator==(Header const&, Header const&) = default;
};

/// A header with this for its `bytes` comes alone, from a connection that is broken.
inline constexpr std::int64_t refusal_bytes = -1;

/// A stretch of a parcel that is one MPI message.
struct ParcelCut {
  std::int64_t offset;
  int bytes;
  int piece = -1;  ///< of the parcel, if it lies in one
};

/// How a parcel travels. Ends that agree on the parcel agree on this.
///
/// Those that do not still agree on where the header goes, which depends on the peer alone: by mail
/// if that shares memory with this rank, and else in the first MPI message. A first message that
/// has more than a header is the only one.
struct Passage {
  int member = -1;                ///< the peer in the mailboxes, if it is
  std::int64_t letter_bytes = 0;  ///< by mail: nothing, the header, or all
  std::vector<ParcelCut> cuts{};  ///< the rest
};

/// The seconds that a peer gets to take in so many bytes, before their sender runs ahead.
inline double time_for_slow_network(std::int64_t bytes) {
  constexpr double latency = 0.01;
  constexpr double bytes_a_second = 1e8;
  return latency + static_cast<double>(bytes) / bytes_a_second;
}

/// Connects ranks by MPI's messages and, on one node, by mail.
class MpiConnection final : public Connection {
 public:
  /// The MPI messages that have been posted for one peer.
  struct Tally {
    std::uint32_t sends = 0;
    std::uint32_t receives = 0;
    std::int64_t unconfirmed_bytes = 0;  ///< sent one way, and perhaps still in MPI's buffers
    std::weak_ptr<Leftover> last_left_over{};
  };

  MpiConnection(Communicator const& ranks, ConnectionOptions const& chosen);
  MpiConnection(MpiConnection const&) = delete;
  MpiConnection& operator=(MpiConnection const&) = delete;
  ~MpiConnection() override;

  std::int64_t header_bytes() const override;
  std::int64_t guard_bytes(std::span<Parcel const> receives, BufferKind kind) const override;
  bool is_broken() const override { return is_broken_; }
  void send_refusals() override;
  std::unique_ptr<Transport> make_transport(Route const& route) override;
  std::unique_ptr<Courier> make_courier(Round const& round) override;

  /// The peer in the mailboxes, or -1.
  int member_of(int peer) const { return mailboxes ? mailboxes->memory().member_of(peer) : -1; }
  Passage passage_of(Parcel const& parcel, BufferKind kind) const;
  Tally& tally_of(int peer) { return tallies_[peer]; }
  void set_broken() { is_broken_ = true; }
  /// Takes in what has come and has no receive, since its sender may be waiting.
  void discard_unwanted() const noexcept;
  /// For a rank that is waiting.
  void stand_aside() const;

  /// To be held while the mailboxes are used.
  std::unique_lock<std::mutex> lock() const {
    return mailboxes ? mailboxes->lock() : std::unique_lock<std::mutex>();
  }

  Communicator const comm;
  MPI_Comm native;
  ConnectionOptions const options;
  std::shared_ptr<Mailboxes> const mailboxes;  ///< null if it uses none
  /// No other object that any of its processes has ever had shares this number.
  std::uint64_t const object;
  MessageTag const tag;
  std::int64_t const eager_limit;  ///< 0 if no parcel is cut for it

 private:
  std::map<int, Tally> tallies_;
  bool is_broken_ = false;
};

}  // namespace selvage::detail
