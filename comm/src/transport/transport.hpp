#pragma once

// What the runtime asks of whatever moves its bytes.

#include <selvage/comm/communicator.hpp>
#include <selvage/comm/detail/words/parcel_buffers.hpp>
#include <selvage/core/detail/stream_ref.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace selvage::detail {

/// A large stretch of a parcel that may lie elsewhere in one run, at its *home*.
struct ParcelPiece {
  std::int64_t offset;  ///< in the parcel
  std::int64_t bytes;
  std::byte* home = nullptr;  ///< set before each exchange, if it has one
};

/// What goes to one peer, or comes from it. It begins with room for a header.
struct Parcel {
  int peer;
  std::int64_t offset;  ///< in its buffer
  std::int64_t bytes;
  std::uint64_t signature;          ///< of its contents, on which both ends must agree
  std::vector<ParcelPiece> pieces;  ///< none, or all but the header

  // The transport's answers, in each exchange.

  /// Where to write it or read it. It may be outside its buffer, unless that is direct.
  std::byte* data = nullptr;
  /// Whether the pieces that have a home travel from there or to there, and so need no copy.
  bool uses_homes = false;

  bool lies_in(std::byte const* buffer) const { return data == buffer + offset; }
};

/// How far into their buffer these reach. They are in order.
inline std::int64_t end_of(std::span<Parcel const> parcels) {
  return parcels.empty() ? 0 : parcels.back().offset + parcels.back().bytes;
}

enum class BufferKind : std::uint8_t {
  host,    ///< kernels reach any host memory
  staged,  ///< the host reaches the buffers, and a transport stages what kernels see
  direct   ///< only MPI and kernels reach the buffers
};

/// What is the same in each exchange. All that it refers to outlives the transport.
struct Route {
  std::span<Parcel> sends;
  std::span<Parcel> receives;
  ParcelBuffers* buffers;
  BufferKind kind;
  std::string_view description;  ///< shown to a peer that disagrees, when checking
};

/// What differs from one exchange to the next.
struct Turn {
  std::uint32_t number = 0;
  /// A digest of whatever else both ends must agree on.
  std::uint64_t arguments = 0;
  /// Whether `wait` follows `start` with none of the user's code in between.
  bool is_waited_for_at_once = false;
};

/// Moves the same parcels again and again, each time by the calls below in their order.
class Transport {
 public:
  Transport() = default;
  Transport(Transport const&) = delete;
  Transport& operator=(Transport const&) = delete;
  /// Waits for parcels still in flight.
  virtual ~Transport() = default;

  /// Settles where the outgoing parcels are to be written.
  virtual void claim() = 0;
  /// Sends them once `stream` has written them, and has read the last incoming ones. Work that
  /// blocks has no stream.
  virtual void start(Turn const& turn, std::optional<StreamRef> const& stream) = 0;
  /// Whether `wait` would return at once. It throws if a peer is too late.
  virtual bool test() = 0;
  /// Returns when all parcels have arrived and are as expected, and the next may be written. Later
  /// work on the stream sees them.
  virtual void wait() = 0;
  /// Says that the incoming parcels have been read or, after an error at any step, are not wanted.
  virtual void release() noexcept = 0;
};

class Courier;
struct Round;

struct ConnectionOptions {
  bool shared_memory = true;
  /// Whether headers have to travel by themselves, since some rank has direct buffers.
  bool any_direct = false;
  /// If positive, a transport gives up on a peer after this many seconds.
  double patience = 0;
  /// No MPI message is longer. A longer parcel travels in parts.
  std::int64_t longest_part = 0;
};

/// Keeps one exchange object's parcels apart from every other's.
class Connection {
 public:
  /// Collective, within `on_all_or_none`, with the same options on all ranks.
  static std::shared_ptr<Connection> open(Communicator const& comm,
                                          ConnectionOptions const& options);

  Connection() = default;
  Connection(Connection const&) = delete;
  Connection& operator=(Connection const&) = delete;
  virtual ~Connection() = default;

  virtual std::int64_t header_bytes() const = 0;
  /// How much spare room must follow an inbox of these parcels.
  virtual std::int64_t guard_bytes(std::span<Parcel const> receives, BufferKind kind) const = 0;
  /// After an error that has left its ranks out of step for good.
  virtual bool is_broken() const = 0;
  /// Takes the place of an exchange once it is broken, so that no peer waits for that.
  virtual void send_refusals() = 0;

  /// For a route with at least one parcel. The connection outlives it.
  virtual std::unique_ptr<Transport> make_transport(Route const& route) = 0;
  /// Likewise for a round with at least one peer. A connection has only transports or only
  /// couriers.
  virtual std::unique_ptr<Courier> make_courier(Round const& round) = 0;
};

}  // namespace selvage::detail
