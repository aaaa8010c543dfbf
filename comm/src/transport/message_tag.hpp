#pragma once

#include <selvage/comm/communicator.hpp>

#include <array>
#include <cstdint>

namespace selvage::detail {

/// An MPI tag that nothing else alive has on a communicator. Taking one is collective, and giving
/// it back is not. Tags are taken in turn, so that one rests long before it has a new owner.
class MessageTag {
 public:
  /// The number of tags that every MPI has.
  static constexpr int count = 32768;

  struct Ledger {
    using Bits = std::array<std::uint64_t, count / 64>;

    Bits in_use{};
    Bits just_given_back{};
    int next = 0;
  };

  explicit MessageTag(Communicator const& comm);
  MessageTag(MessageTag const&) = delete;
  MessageTag& operator=(MessageTag const&) = delete;
  ~MessageTag();

  /// Where a new communicator's tags begin, since MPI may give it the strays of a freed one.
  static int after_latest();

  int value() const { return value_; }

 private:
  Communicator comm_;
  int value_ = 0;
};

}  // namespace selvage::detail
