#pragma once

#include <selvage/core/detail/spaces.hpp>
#include <selvage/core/detail/stream_ref.hpp>
#include <selvage/core/detail/until_finalize.hpp>
#include <selvage/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace selvage {
namespace detail {

class Allocation;
class BlockPool;

/// Where an arena gets its blocks.
struct MemorySource {
  std::string name;
  std::string_view space;
  /// Whether both the host and a separate device can reach it.
  bool shared;
  /// Whether only streams touch it, so that the stream that frees a block may have it back at once.
  bool only_on_streams;
  void* (*allocate)(std::size_t bytes);
  void (*free)(void* block, std::size_t bytes);
};

template <class Space>
MemorySource source_of() {
  constexpr bool on_host = can_reach<Kokkos::HostSpace, Space>;
  return {Space::name(),
          Space::name(),
          on_host && !runs_on_host<Space>,
          !on_host,
          [](std::size_t bytes) { return Space().allocate("selvage::Arena::block", bytes); },
          [](void* block, std::size_t bytes) {
            Space().deallocate("selvage::Arena::block", block, bytes);
          }};
}

}  // namespace detail

/// Names the request, and the labels that hold the most.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

struct ArenaOptions {
  /// The most bytes that the arena may hold, in use or not.
  std::size_t cap = std::numeric_limits<std::size_t>::max();
};

struct ArenaReport {
  /// Bytes are as requested.
  struct Row {
    std::string label;
    std::int64_t count = 0;  ///< of allocations ever made
    std::size_t live_bytes = 0;
    std::size_t peak_bytes = 0;
  };

  std::string arena;
  std::size_t held_bytes = 0;  ///< taken from the system
  std::size_t live_bytes = 0;
  std::vector<Row> rows{};  ///< by falling live bytes, and then peak bytes
};

std::ostream& operator<<(std::ostream& out, ArenaReport const& report);

/// A pool of labelled allocations in one kind of memory, which are freed in stream order.
///
/// Copies share the pool, and any thread may use it. Its memory goes back to the system with the
/// last copy, or at Kokkos::finalize.
class Arena {
 public:
  template <class MemorySpace>
    requires Kokkos::is_memory_space_v<MemorySpace>
  explicit Arena(MemorySpace const& /*space*/, ArenaOptions const& options = {})
      : Arena(detail::source_of<MemorySpace>(), options) {}

  Arena(detail::MemorySource source, ArenaOptions const& options);

  /// Uninitialised memory, aligned to 64 bytes, for work on `exec`. If the host can reach it, the
  /// host may use it at once too. Zero bytes give a null pointer.
  template <detail::ExecutionSpace Exec>
  [[nodiscard]] void* allocate([[maybe_unused]] Exec const& exec, std::string_view label,
                               std::size_t bytes) const {
    if constexpr (detail::is_blocking<Exec>) {
      return take(nullptr, label, bytes);
    } else {
      detail::StreamRef const stream(exec);
      return take(&stream, label, bytes);
    }
  }

  /// Returns at once. The memory is not reused while work already on `exec` may touch it.
  template <detail::ExecutionSpace Exec>
  void deallocate([[maybe_unused]] Exec const& exec, void* address) const {
    if constexpr (detail::is_blocking<Exec>) {
      give_back({}, address);
    } else {
      detail::StreamRef const stream(exec);
      give_back({&stream, 1}, address);
    }
  }

  /// Waits for the frees that are still pending on streams.
  void drain() const;

  /// Drains, and gives unused blocks back to the system until it holds at most `keep` bytes.
  void trim(std::size_t keep = 0) const;

  /// Trims to the new cap, as far as live allocations allow.
  void set_cap(std::size_t cap) const;

  /// Whether `address` is that of a live allocation.
  bool owns(void const* address) const;

  ArenaReport report() const;

 private:
  friend class detail::Allocation;

  detail::BlockPool& pool() const;
  void* take(detail::StreamRef const* stream, std::string_view label, std::size_t bytes) const;
  void give_back(std::span<detail::StreamRef const> streams, void* address) const;

  detail::UntilFinalize<detail::BlockPool> pool_;
};

}  // namespace selvage
