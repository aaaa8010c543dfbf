#pragma once

#include <selvage/comm/detail/engine/pack_engine.hpp>
#include <selvage/comm/pending_exchange.hpp>
#include <selvage/containers/field_ref.hpp>

#include <deque>
#include <span>
#include <vector>

namespace selvage::detail {

/// Some parts of some fields' halos.
struct HaloShare {
  HaloParts parts = 0;
  std::vector<FieldRef> fields{};
};

/// A lattice halo's fills and refreshes in flight, which keep their fields' HaloFreshness true.
class LatticeFills final : public Flights {
 public:
  /// Numbers a call on `exec` whose `exchange` brings `brought`, and which does not end before all
  /// of `needed` is there, whichever fills bring it.
  int add(ExecRef exec, PendingExchange exchange, HaloShare const& brought, HaloParts needed_parts,
          std::span<FieldRef const> needed);

  bool test(int number) override;
  void finish(int number) override;

 private:
  struct Fill {
    PendingExchange exchange;
    HaloShare brought;
    HaloShare needed;
  };

  // These two concern a fill's own exchange. If either throws, what it was to bring is stale.
  bool has_come(int number);
  void land(int number);
  void note_landing(int number, bool has_failed);
  /// Null if none is left.
  static HaloFreshness::Arriving const* other_fill_of(HaloShare const& needed);
  void retire(int number);

  std::deque<Fill> fills_;
  std::vector<int> idle_;
};

}  // namespace selvage::detail
