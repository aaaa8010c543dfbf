#include <selvage/core/detail/users.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail {

void Users::fence_all() {
  for (StreamRef const& stream : streams()) stream.fence();
  for (Use& use : uses_) use.pending = use.wrote = false;
}

void Users::wait_for_announced() {
  if (std::ranges::any_of(uses_, &Use::pending)) wait();
}

std::span<StreamRef const> Users::streams() const {
  if (uses_.empty() || uses_[0].instance.get() == nullptr) return {};
  return streams_;
}

std::size_t Users::find(StreamRef const& stream) const {
  return std::ranges::find(streams_, stream) - streams_.begin();
}

std::size_t Users::append(StreamRef const& stream, UntilFinalize<void> instance) {
  // Long-lived data would otherwise keep every short-lived instance that has touched it.
  constexpr std::size_t most_kept = 32;
  for (std::size_t user = streams_.size(); streams_.size() >= most_kept && user-- > 0;) {
    if (streams_[user].is_busy()) continue;
    streams_.erase(streams_.begin() + static_cast<std::ptrdiff_t>(user));
    uses_.erase(uses_.begin() + static_cast<std::ptrdiff_t>(user));
  }
  uses_.push_back({std::move(instance)});
  streams_.push_back(stream);
  return streams_.size() - 1;
}

void Users::order_after_others(std::size_t user, bool writes) {
  for (std::size_t other = 0; other < uses_.size(); ++other) {
    Use& use = uses_[other];
    if (other == user || !use.pending || !(writes || use.wrote)) continue;
    // Readers share one event, so that they do not wait for what the writer has gone on to.
    if (writes || !use.event_follows_writes) streams_[other].record(use.event);
    use.event_follows_writes = true;
    streams_[user].wait_for(use.event);
    if (writes) use.pending = use.wrote = false;
  }
  uses_[user].pending = true;
  if (!writes) return;
  uses_[user].wrote = true;
  uses_[user].event_follows_writes = false;
}

}  // namespace selvage::detail
