#pragma once

#include "ledger.hpp"

#include <selvage/core/arena.hpp>
#include <selvage/core/event.hpp>

#include <array>
#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace selvage::detail {

/// An arena's blocks. Each is one allocation from the system, kept in a bin by its size while
/// unused.
class BlockPool {
 public:
  BlockPool(MemorySource source, std::size_t cap);
  BlockPool(BlockPool const&) = delete;
  BlockPool& operator=(BlockPool const&) = delete;
  ~BlockPool();

  void* take(StreamRef const* stream, std::string_view label, std::size_t bytes);
  void give_back(std::span<StreamRef const> streams, void* address);
  void relabel(void* address, std::string_view label);
  bool owns(void const* address);

  void drain();
  void trim(std::size_t keep);
  void set_cap(std::size_t cap);

  ArenaReport report();
  MemorySource const& source() const { return source_; }

 private:
  struct Block {
    void* address;
    std::size_t bytes;
    Ledger::Row* account = nullptr;  ///< null while unused
    std::size_t requested = 0;
    std::vector<Event> events{};  ///< the first `pending` were recorded when it was freed
    std::size_t pending = 0;
    std::optional<StreamRef> only_stream{};
  };

  static constexpr std::size_t bin_count = 4 * 64;

  void* take_cached(std::size_t bin, StreamRef const* stream, std::string_view label,
                    std::size_t bytes);
  void* take_new(std::size_t block_bytes, std::string_view label, std::size_t bytes);
  void* hand_out(Block& block, std::string_view label, std::size_t bytes);
  Block& live_block(void* address);
  [[noreturn]] void refuse(std::string_view label, std::size_t bytes);

  MemorySource source_;
  /// Held while waiting for streams or the system, which `mutex_` never is, so a free never waits.
  std::recursive_mutex slow_mutex_;
  std::mutex mutex_;
  std::size_t cap_;
  std::size_t held_ = 0;
  std::unordered_map<void const*, Block> blocks_;
  std::array<std::vector<Block*>, bin_count> bins_;
  Ledger ledger_;
};

}  // namespace selvage::detail
