#pragma once

#include <selvage/comm/communicator.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace selvage::detail {

/// A tag that no other live exchange object has on a communicator. Taking one is collective, and
/// giving it back is not.
class MessageTag {
 public:
  /// The number of tags that every MPI has.
  static constexpr int count = 32768;

  explicit MessageTag(Communicator const& comm);
  MessageTag(MessageTag const&) = delete;
  MessageTag& operator=(MessageTag const&) = delete;
  ~MessageTag();

  Communicator const& communicator() const { return comm_; }
  int value() const { return value_; }

  /// After a message was given up on, which may still come. The tag is then never given back.
  void spoil() const { spoilt_ = true; }
  bool is_spoilt() const { return spoilt_; }

 private:
  Communicator comm_;
  int value_ = 0;
  mutable bool spoilt_ = false;
};

/// A transport reads where the bytes are at each start, and may point them at memory of its own.
struct Parcel {
  int peer;
  std::span<std::byte> bytes;
};

/// Parcels to or from one peer pair up in order. They outlive the transport.
struct Route {
  std::shared_ptr<MessageTag const> tag;
  std::span<Parcel> sends;
  std::span<Parcel> receives;
  /// MPI counts are `int`, so a longer parcel travels in parts.
  std::size_t longest_part = std::size_t{1} << 30U;
  /// If positive, `wait` gives up after this many seconds, and names the peers that it waits for.
  double patience = 0;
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
  virtual void claim() {}
  /// Posts every receive and send.
  virtual void start() = 0;
  /// Whether `wait` would return at once.
  virtual bool test() = 0;
  /// Returns when all parcels have arrived, and those sent may be overwritten.
  virtual void wait() = 0;
  /// Says that the incoming parcels have been read or, after an error, are not wanted.
  virtual void release() = 0;
};

/// By MPI's messages. Null if there is nothing to move.
std::unique_ptr<Transport> make_transport(Route const& route);

/// Both ends of a message get the same answer.
bool can_carry(Mailboxes const& mailboxes, int peer, std::int64_t bytes);

/// Through shared memory. Null if there is nothing to move.
std::unique_ptr<Transport> make_transport(Route const& route,
                                          std::shared_ptr<Mailboxes> const& mailboxes);

}  // namespace selvage::detail
