#pragma once

#include <selvage/comm/detail/engine/particle_engine.hpp>
#include <selvage/core/for_each_chunk.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <new>

namespace selvage::detail {

/// Shares a loop over items among a host's threads, with one chunk for each.
class HostChunks {
 public:
  /// `effort` is about the nanoseconds that an item takes.
  HostChunks(HostThreads const& threads, void const* exec, std::int64_t items, double effort)
      : threads_(threads), exec_(exec), items_(items) {
    constexpr double worth_a_thread = 2500;
    double const wanted = static_cast<double>(items) * effort / worth_a_thread;
    if (wanted >= 2) count_ = static_cast<int>(std::min<double>(wanted, threads.count(exec)));
  }

  int count() const { return count_; }

  /// Chunks begin at multiples of 32, so that the blocks of a host's marks are whole.
  int begin_of(int chunk) const {
    return static_cast<int>(chunk == count_ ? items_ : items_ * chunk / count_ / 32 * 32);
  }

  /// Calls `body(chunk)`, which may run out of memory.
  void run(char const* label, FunctionRef<void(int)> body) const {
    if (count_ == 1 && !Kokkos::Profiling::profileLibraryLoaded()) return body(0);
    std::atomic<bool> has_failed = false;
    threads_.launch(exec_, label, count_, [&](int chunk) {
      try {
        body(chunk);
      } catch (std::bad_alloc const&) {
        has_failed = true;
      }
    });
    if (has_failed) throw std::bad_alloc();
  }

  /// Calls `body(begin, end)` for the items of each chunk.
  void run_ranges(char const* label, FunctionRef<void(int, int)> body) const {
    if (items_ > 0) run(label, [&](int chunk) { body(begin_of(chunk), begin_of(chunk + 1)); });
  }

  /// Calls `body(part)` for the `parts` that an earlier loop had for its chunks.
  void run_parts(char const* label, int parts, FunctionRef<void(int)> body) const {
    if (items_ == 0) return;
    run(label, [&](int chunk) {
      for (int part = chunk; part < parts; part += count_) body(part);
    });
  }

 private:
  HostThreads threads_;
  void const* exec_;
  std::int64_t items_;
  int count_ = 1;
};

/// Calls `visit(parcel, begin, end)` for the parts of parcels that have the numbers in a range.
template <class Visit>
void for_each_part(ItemParcel const* parcels, int count, int begin, int end, Visit const& visit) {
  if (count == 0) return;
  for (ItemParcel const* each = &parcel_of(parcels, count, begin);
       each != parcels + count && each->first < end; ++each) {
    int const first = std::max(begin, each->first);
    int const last = std::min(end, each->first + each->count);
    if (first < last) visit(*each, first, last);
  }
}

}  // namespace selvage::detail
