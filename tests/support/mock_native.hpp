#pragma once

// Selvage's backend for a MockDevice, with events and capture that behave as CUDA's do.

#include "mock_memory_traits.hpp"

#include <selvage/core/detail/native.hpp>

template <>
struct selvage::detail::Native<selvage::test::MockDevice> : Portable<test::MockDevice> {
  using Exec = test::MockDevice;
  using pinned_space = test::MockPinned;
  using managed_space = test::MockPinned;

  static std::uintptr_t stream_id(Exec const& exec) {
    return reinterpret_cast<std::uintptr_t>(exec.stream());
  }
  static Exec new_stream() { return Exec::on_new_stream(); }
  static bool is_busy(Exec const& exec) { return !exec.is_idle(); }

  class Event {
   public:
    void record(Exec const& exec) { mark_ = exec.mark(); }
    void wait() const { mark_.reach(); }
    bool is_complete() const { return mark_.is_passed(); }
    void hold_back(Exec const& exec) const {
      exec.enqueue([mark = mark_] { mark.reach(); });
    }

   private:
    Exec::Mark mark_{};
  };

  class Recording {
   public:
    Recording(Exec const& exec, std::function<void()> const& sequence)
        : work_(exec.capture(sequence)) {}
    void launch(Exec const& exec) const {
      for (auto const& work : work_) exec.enqueue(work);
    }

   private:
    std::vector<std::function<void()>> work_;
  };

  static inline std::uint64_t scratch_moves = 0;
  static std::uint64_t scratch_digest(Exec const& /*exec*/) { return scratch_moves; }

  /// The hints that have reached the backend, in words.
  static inline std::vector<std::string> hints;

  static void attach(Exec const& /*exec*/, void* block) {
    hints.push_back(concatenate("attach ", block));
  }
  static void advise(Exec const& /*exec*/, void const* data, std::size_t bytes, Advice advice) {
    hints.push_back(concatenate("advise ", data, ' ', bytes, ' ', static_cast<int>(advice)));
  }
  static void prefetch(Exec const& /*exec*/, void const* data, std::size_t bytes, Location to) {
    hints.push_back(
        concatenate("prefetch ", data, ' ', bytes, to == Location::device ? " device" : " host"));
  }

  /// The host memory that has been pinned.
  static inline std::vector<std::span<std::byte>> pinned;

  static std::shared_ptr<void> pin(Exec const& /*exec*/, std::span<std::byte> memory) {
    pinned.push_back(memory);
    return nullptr;
  }

  // MPI may read this, as a GPU-aware one reads a GPU's memory.
  static void* allocate_plain(std::size_t bytes) {
    return Kokkos::HostSpace().allocate("selvage::Arena::block", bytes);
  }
  static void free_plain(void* block, std::size_t bytes) {
    Kokkos::HostSpace().deallocate("selvage::Arena::block", block, bytes);
  }
  static void* allocate_detached(std::size_t bytes) { return allocate_plain(bytes); }
  static void free_detached(void* block, std::size_t bytes) { free_plain(block, bytes); }
};
