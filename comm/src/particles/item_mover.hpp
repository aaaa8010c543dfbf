#pragma once

#include "particles/migration_flight.hpp"
#include "particles/particle_link.hpp"

#include <selvage/comm/detail/particles/migrator.hpp>

#include <memory>
#include <span>
#include <vector>

namespace selvage::detail {

/// All that a Migration and a Router share: they differ only in how an item's fate is told.
class ItemMover : public Migrator {
 public:
  ItemMover(Link link, Neighbours neighbours, int dim, bool is_absorbing);
  ItemMover(ItemMover const&) = delete;
  ItemMover& operator=(ItemMover const&) = delete;
  ~ItemMover() override;

  std::span<int const> peers() const override { return neighbours_.peers; }

  int start(ParticleExec exec, Pace pace, ParticleSet const& set, RankArray const& ranks,
            FieldAdder add) override;
  bool test(int flight) override { return flights_[flight]->test(); }
  int size(int flight) override { return flights_[flight]->size(); }
  std::span<int const> lost(int flight) override { return flights_[flight]->lost(); }
  int finish(int flight, ParticleSet const& set, FieldAdder add) override {
    return flights_[flight]->finish(set, add);
  }
  void drop(int flight) noexcept override { flights_[flight]->drop(); }
  int take_up_dropped(ParticleExec exec) override;

 protected:
  Link const& link() const { return link_; }
  /// For a call that is no flight.
  ItemFields& spare_fields() { return spare_fields_; }

 private:
  /// Fills in what tells the fates of `items.count` items.
  virtual void locate(ParticleExec exec, ItemFields const& fields, ParticleSet const& set,
                      RankArray const& ranks, Whereabouts& items) = 0;

  /// The number of the oldest flight in this state, or -1.
  int oldest(MigrationFlight::State state) const;

  Link link_;
  Neighbours neighbours_;
  int dim_;
  bool is_absorbing_;
  ItemFields spare_fields_;
  Shipment refusals_;
  std::vector<std::unique_ptr<MigrationFlight>> flights_;
};

}  // namespace selvage::detail
