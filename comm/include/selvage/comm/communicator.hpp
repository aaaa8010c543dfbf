#pragma once

#include <selvage/comm/config.hpp>
#include <selvage/core/detail/function_ref.hpp>

#ifdef SELVAGE_ENABLE_MPI
#include <mpi.h>
#endif

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

namespace selvage {

class Communicator;

namespace detail {

struct CommunicatorState;

CommunicatorState& state_of(Communicator const& comm);

enum class Reduction : std::uint8_t { sum, min, max };

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double);

}  // namespace detail

/// The ranks that exchange with each other, on a private duplicate of an MPI communicator.
///
/// Copies share the duplicate. In a build without MPI there is `world()` alone, with one rank.
class Communicator {
 public:
#ifdef SELVAGE_ENABLE_MPI
  /// Collective.
  explicit Communicator(MPI_Comm ranks);

  /// The duplicate, on which point-to-point messages are Selvage's alone.
  MPI_Comm native() const;
#endif

  /// All ranks. The first call is collective, and later ones share its duplicate.
  static Communicator world();

  // Moving copies, so that there is no empty state to check for.
  Communicator(Communicator const&) = default;
  Communicator& operator=(Communicator const&) = default;
  ~Communicator() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// The ranks that share this one's memory, in the same order. Collective.
  Communicator on_this_node() const;

  // The collectives that let one source serve builds with and without MPI.

  void barrier() const;

  template <detail::Number T>
  T sum(T value) const {
    return reduce(value, detail::Reduction::sum);
  }

  /// This and `max` are NaN if any rank's value is.
  template <detail::Number T>
  T min(T value) const {
    return reduce(value, detail::Reduction::min);
  }

  template <detail::Number T>
  T max(T value) const {
    return reduce(value, detail::Reduction::max);
  }

  /// Every rank's values, in rank order. There may be 2^31 - 1 in all.
  template <std::ranges::contiguous_range Values>
  auto all_gather(Values const& values) const {
    using T = std::ranges::range_value_t<Values>;
    static_assert(std::is_trivially_copyable_v<T>, "all_gather sends values as bytes");
    std::vector<T> all;
    gather_bytes(std::ranges::data(values), std::ranges::size(values), sizeof(T),
                 [&](std::size_t count) -> void* {
                   all.resize(count);
                   return all.data();
                 });
    return all;
  }

 private:
  friend detail::CommunicatorState& detail::state_of(Communicator const& comm);

  Communicator() = default;

  template <class T>
  T reduce(T value, detail::Reduction how) const {
    using Integer = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, Integer>;
    return static_cast<T>(all_reduce(static_cast<Wide>(value), how));
  }

  template <class Wide>
  Wide all_reduce(Wide value, detail::Reduction how) const;
  void gather_bytes(void const* own, std::size_t count, std::size_t element_bytes,
                    detail::FunctionRef<void*(std::size_t)> make_room) const;

  std::shared_ptr<detail::CommunicatorState> state_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace selvage
