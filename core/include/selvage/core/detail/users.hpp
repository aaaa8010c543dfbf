#pragma once

#include <selvage/core/detail/stream_ref.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/event.hpp>

#include <memory>
#include <span>
#include <vector>

namespace selvage::detail {

/// The streams that have used some data. It orders a write after all earlier uses, and a read after
/// earlier writes, with events and without blocking the host.
class Users {
 public:
  /// Announces work on `exec` that is about to be enqueued.
  template <class Exec>
  void add(Exec const& exec, [[maybe_unused]] bool writes) {
    if constexpr (is_blocking<Exec>) {
      wait();
    } else {
      std::size_t user = find(StreamRef(exec));
      if (user == streams_.size()) {
        auto const own = std::make_shared<Exec>(exec);
        user = append(StreamRef(*own), UntilFinalize<void>(own));
      }
      order_after_others(user, writes);
    }
  }

  /// Blocks until no stream can touch the data, even through a View that was handed out long ago.
  void wait() {
    if (!uses_.empty()) fence_all();
  }

  /// The same, but only if work has been announced since the last wait.
  void wait_for_announced();

  /// None once Kokkos has ended.
  std::span<StreamRef const> streams() const;

 private:
  struct Use {
    UntilFinalize<void> instance;
    Event event{};
    bool pending = false;
    bool wrote = false;
    bool event_follows_writes = false;
  };

  void fence_all();
  std::size_t find(StreamRef const& stream) const;
  std::size_t append(StreamRef const& stream, UntilFinalize<void> instance);
  void order_after_others(std::size_t user, bool writes);

  std::vector<StreamRef> streams_;
  std::vector<Use> uses_;
};

}  // namespace selvage::detail
