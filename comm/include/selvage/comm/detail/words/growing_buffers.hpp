#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace selvage::detail {

/// The buffers of parcels whose lengths change, as a transport uses them.
class GrowingBuffers {
 public:
  /// The same bytes, unless the buffers are staged.
  struct Room {
    std::byte* for_mpi;
    std::byte* for_kernels;
  };

  // One that is too small grows by a factor, and loses what it held.
  virtual Room outbox(std::int64_t bytes) = 0;
  virtual Room inbox(std::int64_t bytes) = 0;

  virtual std::int64_t outbox_memory() const = 0;
  /// Hands over the outbox, which a late peer has yet to read.
  virtual std::shared_ptr<void> give_up_outbox() = 0;

  // For staged buffers: these enqueue a copy of the first so many bytes.
  virtual void stage_out(std::int64_t bytes) = 0;
  virtual void stage_in(std::int64_t bytes) = 0;

 protected:
  ~GrowingBuffers() = default;
};

}  // namespace selvage::detail
