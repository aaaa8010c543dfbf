#pragma once

#include <selvage/core/detail/native.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/error.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace selvage {

/// Instances whose work may overlap. On a host, where launches block, all are the default instance.
/// Copies share the streams, and any thread may use them.
template <detail::ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class StreamPool {
  struct State;

 public:
  static constexpr int max_size = 1024;

  explicit StreamPool(int size = 4) {
    if (size < 1 || size > max_size)
      detail::fail("selvage::StreamPool: the size is from 1 to ", max_size, ", not ", size);
    state_ = detail::UntilFinalize(std::make_shared<State>(size));
  }

  int size() const { return static_cast<int>(state().streams.size()); }

  /// Stream `index` modulo the size, so that a box's number will do.
  Exec operator[](std::size_t index) const {
    State& pool = state();
    index = pool.single_scopes > 0 ? 0 : index % pool.streams.size();
    pool.used[index] = true;
    return pool.streams[index];
  }

  /// The streams in turn.
  Exec next() const { return (*this)[state().turn++]; }

  /// Waits for the streams that were handed out since the pool last fenced them.
  void fence_used() const { fence(false); }
  void fence_all() const { fence(true); }

  /// While one lives, the pool hands out stream 0 alone, so that all its work is in one order.
  class [[nodiscard]] SingleStream {
   public:
    explicit SingleStream(StreamPool const& pool) : state_(pool.state_) {
      ++pool.state().single_scopes;
    }
    SingleStream(SingleStream const&) = delete;
    SingleStream& operator=(SingleStream const&) = delete;
    ~SingleStream() {
      if (state_.get() != nullptr) --state_.get()->single_scopes;
    }

   private:
    detail::UntilFinalize<State> state_;
  };

  SingleStream single_stream() const { return SingleStream(*this); }

 private:
  struct State {
    explicit State(int size) : used(size) {
      if (!Kokkos::is_initialized()) detail::fail("selvage::StreamPool: Kokkos is not initialized");
      while (streams.size() < used.size()) streams.push_back(detail::Native<Exec>::new_stream());
    }

    std::vector<Exec> streams;
    std::vector<std::atomic<bool>> used;
    std::atomic<std::size_t> turn = 0;
    std::atomic<int> single_scopes = 0;
  };

  State& state() const {
    if (state_.get() == nullptr)
      detail::fail("selvage::StreamPool: moved from, or Kokkos has ended");
    return *state_.get();
  }

  void fence(bool unused_too) const {
    State& pool = state();
    for (std::size_t s = 0; s < pool.streams.size(); ++s)
      if (pool.used[s].exchange(false) || unused_too)
        pool.streams[s].fence("selvage::StreamPool::fence");
  }

  detail::UntilFinalize<State> state_;
};

}  // namespace selvage
