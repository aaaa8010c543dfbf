#pragma once

#include "transport/free_extents.hpp"
#include "transport/node_memory.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace selvage::detail {

/// The buffers that one member holds in the rooms of a NodeMemory, by their offsets. Sizes are
/// powers of two.
///
/// A buffer that is free stays a *spare* of its size, which makes a warm exchange quick. When the
/// room has no gap for another size, the spares are broken up.
///
/// A member may come to hold buffers in other members' rooms. Those take at most an eighth of a
/// room, and go home through a list that their owner reads when it is short.
class SharedBuffers {
 public:
  /// The head of that list, in the owner's front. 0 ends it.
  using Homecoming = std::atomic<std::int64_t>;

  /// `homecoming` is its offset in each front. No more than `most_taken` are out at a time.
  SharedBuffers(NodeMemory const& memory, std::int64_t homecoming, std::int64_t most_taken);

  static std::int64_t size_for(std::int64_t bytes) {
    constexpr std::uint64_t pair_of_cache_lines = 128;
    return static_cast<std::int64_t>(
        std::max(std::bit_ceil<std::uint64_t>(bytes), pair_of_cache_lines));
  }

  std::optional<std::int64_t> take_spare(std::int64_t size);
  std::optional<std::int64_t> take_new(std::int64_t size);
  void give_back(std::int64_t offset, std::int64_t size);

  /// Whether a buffer that has just been read is worth holding on to.
  bool wants(std::int64_t size) const;

 private:
  /// What a buffer holds while it is on that list.
  struct Link {
    std::int64_t next;
    std::int64_t size;
  };

  static int class_of(std::int64_t size);
  std::int64_t most_foreign_bytes() const { return memory_.room_bytes / 8; }
  std::int64_t most_kept() const { return 2 * std::ssize(memory_.ranks); }
  Homecoming& homecoming_of(int member) const;

  void send_home(std::int64_t offset, std::int64_t size) const;
  void send_foreign_spares_home();
  void break_up_spares();

  NodeMemory const& memory_;
  std::int64_t homecoming_;
  FreeExtents gaps_;
  std::int64_t committed_end_;
  std::array<std::vector<std::int64_t>, 32> spares_;  // by class
  std::int64_t foreign_bytes_ = 0;
};

}  // namespace selvage::detail
