#pragma once

#include <selvage/comm/detail/runtime/flights.hpp>
#include <selvage/core/detail/until_finalize.hpp>

#include <utility>

namespace selvage {
namespace detail {
class Plan;
}

/// An exchange in flight. Until it is finished, its sources may be read but not written, its
/// destinations may not be touched, and its fields must stay allocated.
///
/// The calls that return one are [[nodiscard]], not the class, whose assignment nvcc would warn of.
class PendingExchange {
 public:
  /// An exchange that is already finished.
  PendingExchange() = default;
  /// @cond
  PendingExchange(detail::UntilFinalize<detail::Flights> flights, int number)
      : flights_(std::move(flights)), number_(number) {}
  /// @endcond
  PendingExchange(PendingExchange&&) noexcept = default;
  PendingExchange(PendingExchange const&) = delete;
  PendingExchange& operator=(PendingExchange const&) = delete;

  /// Finishes the exchange that this held before.
  PendingExchange& operator=(PendingExchange&& other) noexcept {
    PendingExchange previous(std::move(other));
    std::swap(flights_, previous.flights_);
    std::swap(number_, previous.number_);
    return *this;
  }

  /// Finishes. An error then ends the program, so call `finish` to catch one.
  ~PendingExchange();

  /// Lets MPI make progress, and says whether `finish` would return without waiting for a peer.
  /// If it throws, the exchange has ended.
  bool test();

  /// Waits for the messages, and enqueues their unpacking on the instance that the exchange started
  /// on. It does not fence. Calling it again does nothing.
  void finish();

 private:
  friend detail::Plan;

  detail::UntilFinalize<detail::Flights> flights_;
  int number_ = 0;
};

}  // namespace selvage
