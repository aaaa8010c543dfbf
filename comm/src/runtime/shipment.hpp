#pragma once

#include "runtime/link.hpp"
#include "transport/courier.hpp"

#include <selvage/comm/detail/engine/particle_engine.hpp>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace selvage::detail {

/// The ranks that an object's items may travel between.
struct Neighbours {
  std::vector<int> peers;
  bool is_everywhere;  ///< as in a Round
};

/// What a Channel is to a plan, for items whose numbers change: it takes one exchange at a time
/// through its buffers and a transport. The kernels are its caller's. Parcels are by peer.
class Shipment {
 public:
  /// The link and the neighbours outlive it.
  Shipment(Link const& link, Neighbours const& neighbours, ParticleExec exec);

  ParticleEngine const* engine() const { return engine_; }
  /// That of the last exchange to begin.
  ParticleExec exec() const { return {engine_, buffers_->exec()}; }
  /// Has the rest of an exchange run on another instance.
  void move_to(void const* exec) { buffers_->begin(exec); }

  /// Begins an exchange of such parcels. Returns where kernels are to write them.
  ItemParcel const* claim(void const* exec, std::span<ItemParcel const> leaving, int item_bytes);
  void send(Turn const& turn, std::string_view description);
  bool test() { return !courier_ || courier_->test(); }
  /// The parcels that have come, one after another from 0. Their total may pass an int.
  std::span<ItemParcel> wait();
  std::int64_t arrivals() const { return arrivals_; }
  /// Where kernels read those, with whatever `first` they have been given.
  ItemParcel const* arriving();
  /// Empty, unless some peer is not agreed.
  std::string_view disagreement() const;
  void release() noexcept;

  /// After an error, goes through a turn that peers wait for, and tells them that it took nothing.
  void decline(Turn turn);

 private:
  Link const& link_;
  ParticleEngine const* engine_;
  std::unique_ptr<ItemBuffers> buffers_;
  std::vector<Consignment> sends_;
  std::vector<ItemParcel> leaving_;
  std::vector<ItemParcel> arriving_;
  std::int64_t arrivals_ = 0;
  // Null with no peer. It goes first, while the rest is there.
  std::unique_ptr<Courier> courier_;
};

/// A turn's arguments for a digest, which are never those of a rank that declines.
inline std::uint64_t as_arguments(std::uint64_t digest) { return digest | 1U; }

}  // namespace selvage::detail
