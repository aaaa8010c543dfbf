#pragma once

#include <selvage/containers/parity.hpp>

#include <cstdint>
#include <vector>

namespace selvage::detail {

/// Parts of a lattice's halo, as a bit for each direction's even sites and then one for its odd.
using HaloParts = std::uint16_t;

constexpr HaloParts parts_of(Parity parity) {
  if (parity == Parity::all) return 0xffff;
  return parity == Parity::even ? 0x5555 : 0xaaaa;
}

/// Which parts of a SiteField's halo hold their owners' values.
struct HaloFreshness {
  /// A fill in flight, as its halo knows it.
  struct Arriving {
    HaloParts parts;
    void* fills;
    int number;
  };

  /// The parts that need no new fill. This changes when a fill starts, and so alike on all ranks.
  HaloParts requested = 0;
  /// Those whose last fill failed.
  HaloParts failed = 0;
  std::vector<Arriving> arriving{};

  HaloParts fresh() const {
    HaloParts parts = requested;
    for (Arriving const& fill : arriving) parts &= static_cast<HaloParts>(~fill.parts);
    return parts;
  }

  void make_stale(HaloParts parts) { requested &= static_cast<HaloParts>(~parts); }
};

}  // namespace selvage::detail
