#pragma once

#include <selvage/comm/communicator.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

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

 private:
  Communicator comm_;
  int value_ = 0;
};

struct Parcel {
  int peer;
  std::span<std::byte> bytes;
};

struct Route {
  std::shared_ptr<MessageTag const> tag;
  std::vector<Parcel> sends;
  std::vector<Parcel> receives;
  /// MPI counts are `int`, so a longer parcel travels in parts.
  std::size_t longest_part = std::size_t{1} << 30U;
  /// If positive, `wait` gives up after this many seconds, and names the peers that it waits for.
  double patience = 0;
};

/// Moves the same parcels, one a peer each way, again and again.
class Transport {
 public:
  Transport() = default;
  Transport(Transport const&) = delete;
  Transport& operator=(Transport const&) = delete;
  /// Waits for parcels still in flight.
  virtual ~Transport() = default;

  /// Posts every receive and send.
  virtual void start() = 0;
  /// Whether `wait` would return at once.
  virtual bool test() = 0;
  /// Returns when all parcels have arrived, and those sent may be overwritten.
  virtual void wait() = 0;
};

/// Null if there is nothing to move.
std::unique_ptr<Transport> make_transport(Route const& route);

}  // namespace selvage::detail
