#pragma once

// The two ends of a parcel that is *open*: its length comes with it. The mailboxes are locked
// during their calls.
//
// The header goes by mail if the peer shares memory with this rank, and else in an MPI message. The
// items follow it in the same letter or message if they fit, and else in MPI messages of their own.
// So a receiver tells from the length of what comes first whether there is more.

#include "transport/courier.hpp"
#include "transport/mpi_connection.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace selvage::detail {

/// It is laid out like a Header, so that a broken connection's refusal reads as one.
struct OpenHeader {
  std::uint64_t object;
  std::uint32_t turn;
  int items;
  std::uint64_t signature;
  std::int64_t bytes;  ///< of the items
};

static_assert(sizeof(OpenHeader) == sizeof(Header));

using Requests = std::vector<MPI_Request>;

class OpenDeparture {
 public:
  OpenDeparture(MpiConnection& connection, int peer);

  /// Settles the route. Returns how much of the outbox it needs, with its header.
  std::int64_t claim(Consignment const& items, BufferKind kind);
  /// Gives it that much, and returns where kernels write its items.
  std::byte* place(GrowingBuffers::Room const& room);
  /// `header` has the connection's length, and stays in place until the requests end.
  void send(std::byte const* header, Requests& requests);
  void unclaim();

  bool is_claimed() const { return is_claimed_; }
  std::int64_t letter_bytes() const { return letter_.bytes; }

 private:
  MpiConnection& connection_;
  int peer_;
  int member_;

  // Of this exchange.
  std::int64_t bytes_ = 0;
  bool is_claimed_ = false;
  bool is_whole_ = false;
  bool lies_in_letter_ = false;
  Mailboxes::Letter letter_{};
  std::byte* parcel_ = nullptr;
};

class OpenReception {
 public:
  OpenReception(MpiConnection& connection, int peer);

  int peer() const { return peer_; }

  void expect();
  /// Whether it is known how long the parcel is. MPI gives the oldest message of the peer's, so
  /// earlier exchanges must have posted their receives.
  bool is_announced(BufferKind kind);
  /// How much of the inbox it needs, with its header.
  std::int64_t room(BufferKind kind) const;
  /// Gives it that much, and returns where kernels read its items.
  std::byte* receive(GrowingBuffers::Room const& room, BufferKind kind, Requests& requests);

  /// Once the requests have ended. A description follows it when checking.
  std::byte const* header() const { return header_; }
  /// `reply_bytes` is the length of the last letter to the peer, whose next may use this one's.
  void release(std::int64_t reply_bytes);

 private:
  enum class Step : std::uint8_t { idle, expected, announced };

  void take_letter();
  bool probe(BufferKind kind);
  void read_length();

  MpiConnection& connection_;
  int peer_;
  Mailboxes::Arrival letter_;
  std::vector<std::byte> lone_header_;

  // Of this exchange.
  Step step_ = Step::idle;
  bool is_whole_ = false;
  std::byte* in_letter_ = nullptr;  // null if the letter overflowed
  std::byte const* header_ = nullptr;
  std::int64_t bytes_ = 0;
};

}  // namespace selvage::detail
