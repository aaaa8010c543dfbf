#pragma once

#include <selvage/comm/config.hpp>
#include <selvage/comm/detail/transport/reduced_words.hpp>
#include <selvage/comm/pending_reduction.hpp>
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

}  // namespace detail

/// The least or greatest of the ranks' values, and where it is.
template <class T, class Where>
struct Located {
  T value;
  Where where;
  int rank;
};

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

  /// Takes a number, a complex one, an ExactSum, or a `std::array`, `Kokkos::Array` or
  /// `std::vector` of those, which is summed entry by entry.
  template <detail::Reducible T>
  T sum(T value) const {
    return reduce(std::move(value), detail::Reduction::sum);
  }

  /// This and `max` take numbers and arrays of them, and are NaN if any rank's value is.
  template <detail::Ordered T>
  T min(T value) const {
    return reduce(std::move(value), detail::Reduction::min);
  }

  template <detail::Ordered T>
  T max(T value) const {
    return reduce(std::move(value), detail::Reduction::max);
  }

  bool any(bool value) const { return max(value); }
  bool all(bool value) const { return min(value); }

  /// `where` is a number or a Point. Of equal values the one with the lowest wins, so the result
  /// need not depend on the ranks.
  template <detail::Number T, detail::OfFixedSize Where = int>
  Located<T, Where> min_at(T value, Where const& where = {}) const {
    return locate(value, where, detail::Reduction::min);
  }

  template <detail::Number T, detail::OfFixedSize Where = int>
  Located<T, Where> max_at(T value, Where const& where = {}) const {
    return locate(value, where, detail::Reduction::max);
  }

  // These return at once, and take all but a `std::vector`.

  template <detail::OfFixedSize T>
  [[nodiscard]] PendingReduction<T> start_sum(T const& value) const {
    return start(value, detail::Reduction::sum);
  }

  template <detail::Ordered T>
  [[nodiscard]] PendingReduction<T> start_min(T const& value) const {
    return start(value, detail::Reduction::min);
  }

  template <detail::Ordered T>
  [[nodiscard]] PendingReduction<T> start_max(T const& value) const {
    return start(value, detail::Reduction::max);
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
    using Wire = detail::Wire<T>;
    auto const reduce_in = [&](auto words) {
      Wire::write(value, how, words.data());
      reduce_words(words, detail::word_op<T>(how));
      Wire::read(value, how, words.data());
    };
    if constexpr (detail::OfFixedSize<T>) {
      reduce_in(std::array<std::int64_t, Wire::count>{});
    } else {
      require_one_length(value.size(), Wire::each);
      reduce_in(std::vector<std::int64_t>(value.size() * Wire::each));
    }
    return value;
  }

  template <class T, class Where>
  Located<T, Where> locate(T value, Where where, detail::Reduction how) const {
    static_assert(detail::Ordered<Where>, "a location is a number or a Point");
    std::array<std::int64_t, detail::Wire<Where>::count + 2> words{};
    detail::Wire<T>::write(value, how, words.data());
    detail::Wire<Where>::write(where, detail::Reduction::min, &words[1]);
    words.back() = rank_;
    reduce_words(words, detail::WordOp::first_row);
    detail::Wire<T>::read(value, how, words.data());
    detail::Wire<Where>::read(where, detail::Reduction::min, &words[1]);
    return {value, where, static_cast<int>(words.back())};
  }

  template <class T>
  PendingReduction<T> start(T const& value, detail::Reduction how) const {
    static_assert(detail::OfFixedSize<T>, "a reduction that starts takes no std::vector");
    std::array<std::int64_t, detail::Wire<T>::count> words{};
    detail::Wire<T>::write(value, how, words.data());
    return {start_words(words, detail::word_op<T>(how)), how};
  }

  void require_one_length(std::size_t entries, std::size_t words_each) const;
  void reduce_words(std::span<std::int64_t> words, detail::WordOp op) const;
  std::shared_ptr<detail::WordsInFlight> start_words(std::span<std::int64_t const> words,
                                                     detail::WordOp op) const;

  void gather_bytes(void const* own, std::size_t count, std::size_t element_bytes,
                    detail::FunctionRef<void*(std::size_t)> make_room) const;

  std::shared_ptr<detail::CommunicatorState> state_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace selvage
