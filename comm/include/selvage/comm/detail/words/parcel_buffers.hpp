#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace selvage::detail {

/// An engine's buffers, as a transport uses them.
class ParcelBuffers {
 public:
  virtual std::byte* outbox() const = 0;
  virtual std::byte* inbox() const = 0;
  /// What the outbox takes, which may be more than its parcels.
  virtual std::int64_t outbox_memory() const = 0;
  /// Hands over the outbox, which a late peer has yet to read. The next exchange gets another.
  virtual std::shared_ptr<void> give_up_outbox() = 0;

  // Staged buffers have a copy that only kernels see. These enqueue a copy of a part of that, in
  // order with the exchange's kernels.
  virtual void stage_out(std::int64_t offset, std::span<std::byte> to) = 0;
  virtual void stage_in(std::int64_t offset, std::span<std::byte const> from) = 0;
  /// Lets those copies use other host memory at full speed, for as long as the result lives.
  virtual std::shared_ptr<void> pin(std::span<std::byte> memory) = 0;

 protected:
  ~ParcelBuffers() = default;
};

}  // namespace selvage::detail
