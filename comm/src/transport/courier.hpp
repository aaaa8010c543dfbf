#pragma once

// What the runtime asks of whatever moves parcels whose lengths their receivers do not know.

#include "transport/transport.hpp"

#include <selvage/comm/detail/words/growing_buffers.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace selvage::detail {

/// The items that go to one peer in one exchange, or come from it.
struct Consignment {
  int items = 0;
  std::int64_t bytes = 0;
  std::byte* data = nullptr;  ///< where kernels write or read them

  /// Of one that comes: whether the peer's turn was like this rank's. Both see the same, so
  /// particles move between two ranks in both directions or in neither.
  bool is_agreed = true;
};

/// In place of a turn's arguments, from a rank that has thrown and will take nothing.
inline constexpr std::uint64_t declined = 0;

/// All that it refers to outlives the courier.
struct Round {
  std::span<int const> peers;  ///< rising, and each has this rank among its own
  /// Whether they are all the other ranks. Then a collective takes the headers, and a peer that
  /// gets no items gets no message.
  bool is_everywhere;
  GrowingBuffers* buffers;
  BufferKind kind;
};

/// Takes one exchange at a time, each by the calls below in their order. Consignments are by peer.
class Courier {
 public:
  Courier() = default;
  Courier(Courier const&) = delete;
  Courier& operator=(Courier const&) = delete;
  /// Waits for parcels still in flight.
  virtual ~Courier() = default;

  /// Gives each its `data`.
  virtual void claim(std::span<Consignment> sends) = 0;
  /// As for a Transport. `description` is shown to a peer that disagrees, when checking.
  virtual void start(Turn const& turn, std::string_view description,
                     std::optional<StreamRef> const& stream) = 0;
  /// Whether `wait` would return at once. After either throws, it may be called again.
  virtual bool test() = 0;
  virtual std::span<Consignment const> wait() = 0;
  /// Says how the first peer that is not agreed differs, or is empty.
  virtual std::string const& disagreement() const = 0;
  /// Says that what came has been read or, after an error at any step, is not wanted.
  virtual void release() noexcept = 0;
};

}  // namespace selvage::detail
