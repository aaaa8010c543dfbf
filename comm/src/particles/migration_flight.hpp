#pragma once

#include "runtime/shipment.hpp"

#include <selvage/comm/detail/particles/migrator.hpp>
#include <selvage/comm/particle_errors.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace selvage::detail {

/// The values of an array that has at least `count`, or none if it was not given.
Strided side_values(ItemFields const& fields, ParticleExec exec, ItemArray const& array, int count);

/// One migration at a time, from its list of movers to its last error.
class MigrationFlight {
 public:
  enum class State : std::uint8_t {
    free,
    held,        ///< by a PendingMigration
    dropped,     ///< by that, with particles on their way
    interrupted  ///< likewise, because of an exception, so the next start may be a second try
  };

  /// The link and the neighbours outlive it.
  MigrationFlight(Link const& link, Neighbours const& neighbours, ParticleExec exec, int dim,
                  bool is_absorbing);

  State state() const { return state_; }
  ParticleEngine const* engine() const { return shipment_.engine(); }
  std::uint32_t turn() const { return turn_; }
  ItemFields& fields() { return fields_; }

  /// Lists and packs the movers of `fields()`. After it throws, the peers still wait for the turn.
  void pack(ParticleExec exec, Pace pace, Whereabouts const& items);
  void send(Turn turn);

  bool test() { return has_arrived_ || shipment_.test(); }
  int size();
  std::span<int const> lost();
  int finish(ParticleSet const& set, FieldAdder add);

  void drop() noexcept;
  void take_up(ParticleExec exec);
  /// Whether a start with `count` of these fields repeats the call whose `finish` threw.
  bool is_repeated_by(ParticleExec exec, int count, ItemFields const& fields) const;
  /// In words, for when it will never be finished.
  std::string describe_loss() const;

 private:
  void wait();
  int count_of(int fate) const { return starts_[fate + 1] - starts_[fate]; }
  int checked_size(bool drops_lost) const;
  void take_fields_again(ParticleSet const& set, FieldAdder add);
  int make_room(ParticleSet const& set, FieldAdder add);
  std::string identify(ParticleExec exec, ItemFields const& fields) const;
  std::vector<Stray> find_strays(Unpacking const& job);
  std::string describe_strays(std::span<Stray const> strays) const;

  Link const& link_;
  bool is_absorbing_;
  ItemFields fields_;
  std::unique_ptr<MoverList> movers_;
  std::vector<ItemParcel> leaving_;
  Shipment shipment_;

  // Of this migration.
  State state_ = State::free;
  std::uint32_t turn_ = 0;
  std::uint64_t signature_ = 0;
  Whereabouts items_;
  std::span<int const> starts_;
  std::span<ItemParcel const> arriving_;
  int taken_by_peers_ = 0;
  bool drops_lost_ = false;
  bool has_arrived_ = false;
  bool has_wait_failed_ = false;
  std::string failed_on_;  // what `identify` said when `finish` threw
};

}  // namespace selvage::detail
