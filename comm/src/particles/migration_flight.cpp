#include "particles/migration_flight.hpp"

#include "particles/particle_link.hpp"
#include "words/phases.hpp"

#include <algorithm>
#include <exception>
#include <limits>

namespace selvage::detail {

Strided side_values(ItemFields const& fields, ParticleExec exec, ItemArray const& array,
                    int count) {
  if (array.object == nullptr) return {};
  fields.check_space(exec, array);
  if (array.view.extents[0] < count)
    fail(fields.naming(array), " has ", array.view.extents[0], " entries, but the count is ",
         count);
  return {array.data, std::max<std::int64_t>(array.view.strides[0], 1) * array.view.element.bytes};
}

MigrationFlight::MigrationFlight(Link const& link, Neighbours const& neighbours, ParticleExec exec,
                                 int dim, bool is_absorbing)
    : link_(link),
      is_absorbing_(is_absorbing),
      fields_(link.call(), dim),
      movers_(exec.engine->make_movers()),
      leaving_(neighbours.peers.size()),
      shipment_(link, neighbours, exec) {}

void MigrationFlight::pack(ParticleExec exec, Pace pace, Whereabouts const& items) {
  auto const region = enter(Phase::pack);
  items_ = items;
  signature_ = fields_.signature();
  drops_lost_ = is_absorbing_;
  has_arrived_ = has_wait_failed_ = false;
  failed_on_.clear();
  starts_ = movers_->list(exec.instance, items, pace == Pace::at_once);
  for (int p = 0; p < std::ssize(leaving_); ++p)
    leaving_[p] = {nullptr, starts_[Fate::first_peer + p], count_of(Fate::first_peer + p)};
  try {
    movers_->pack(exec.instance, fields_.columns(),
                  shipment_.claim(exec.instance, leaving_, fields_.item_bytes()));
  } catch (...) {
    shipment_.release();
    throw;
  }
}

void MigrationFlight::send(Turn turn) {
  turn_ = turn.number;
  turn.arguments = as_arguments(signature_);
  try {
    shipment_.send(turn, link_.is_checking() ? "migration of " + fields_.describe() : "");
  } catch (...) {
    shipment_.release();
    throw;
  }
  state_ = State::held;
}

void MigrationFlight::wait() {
  if (has_arrived_) return;
  has_wait_failed_ = true;
  arriving_ = shipment_.wait();
  has_wait_failed_ = false;
  has_arrived_ = true;
  taken_by_peers_ = 0;
  for (std::size_t p = 0; p < arriving_.size(); ++p)
    taken_by_peers_ += arriving_[p].is_agreed ? leaving_[p].count : 0;
}

int MigrationFlight::size() {
  wait();
  return checked_size(true);
}

int MigrationFlight::checked_size(bool drops_lost) const {
  std::int64_t const size = shipment_.arrivals() + items_.count - taken_by_peers_ -
                            (drops_lost ? count_of(Fate::lost) : 0);
  if (size >= std::numeric_limits<int>::max())
    fail(link_.call(), ": this rank would have ", size, " particles; the limit is 2^31 - 2");
  return static_cast<int>(size);
}

std::span<int const> MigrationFlight::lost() {
  drops_lost_ = true;
  int const count = count_of(Fate::lost);
  return {movers_->read(shipment_.exec().instance, starts_[Fate::lost], count),
          static_cast<std::size_t>(count)};
}

int MigrationFlight::finish(ParticleSet const& set, FieldAdder add) {
  ParticleExec const exec = shipment_.exec();
  take_fields_again(set, add);
  int size = 0;
  try {
    size = make_room(set, add);
  } catch (...) {
    fields_.take(exec, add);  // since some vectors may have grown
    failed_on_ = identify(exec, fields_);
    throw;
  }

  auto const region = enter(Phase::unpack);
  auto const arrivals = static_cast<int>(shipment_.arrivals());
  Unpacking job{arriving_.data(), arrivals, items_.count + arrivals - size, drops_lost_};
  std::vector<Stray> strays = find_strays(job);
  std::string trouble = describe_strays(strays);
  if (!shipment_.disagreement().empty())
    trouble += concatenate(trouble.empty() ? "" : "; and ", shipment_.disagreement(),
                           "; no particle has moved between it and this rank, which passed ",
                           fields_.describe());
  job.arriving = shipment_.arriving();
  movers_->unpack(exec.instance, items_, fields_.columns(), job);
  shipment_.release();
  state_ = State::free;

  VectorSizes const exactly{static_cast<std::size_t>(size), static_cast<std::size_t>(size)};
  if (fields_.any_can_grow()) fields_.take(exec, add, exactly);
  set.slots.describe(exec, exactly);
  if (!trouble.empty())
    throw MigrationError(
        concatenate(link_.call(), ": on rank ", link_.communicator().rank(), ", ", trouble,
                    ". All others have moved, and the count is now ", size),
        size, std::move(strays));
  return size;
}

void MigrationFlight::take_fields_again(ParticleSet const& set, FieldAdder add) {
  ParticleExec const exec = shipment_.exec();
  fields_.take(exec, add);
  if (fields_.signature() != signature_)
    fail(link_.call(), ": finish takes the same fields as the start, in the same order, and not ",
         fields_.describe());
  if (set.slots.is_given() != items_.slots.is_given())
    fail(link_.call(), ": finish takes .slots if the start did, and only then");
  checked_count(link_.call(), items_.count, fields_);
  side_values(fields_, exec, set.slots.describe(exec, {}), items_.count);
}

int MigrationFlight::make_room(ParticleSet const& set, FieldAdder add) {
  wait();
  int const size = checked_size(drops_lost_);
  ParticleExec const exec = shipment_.exec();
  ItemArray slots = set.slots.describe(exec, {});
  ItemArray const* small = fields_.shorter_than(size, false);
  if (set.slots.is_given() && !slots.can_grow && slots.view.extents[0] < size) small = &slots;
  if (small != nullptr)
    throw NoRoomError(
        concatenate(fields_.naming(*small), " has ", small->view.extents[0], " entries, but with ",
                    shipment_.arrivals(), " arrivals rank ", link_.communicator().rank(), " needs ",
                    size,
                    "; nothing is lost, so enlarge the Views and repeat the call on this rank"),
        size);

  VectorSizes const enough{static_cast<std::size_t>(size)};
  if (fields_.shorter_than(size, true) != nullptr) fields_.take(exec, add, enough);
  if (slots.can_grow) slots = set.slots.describe(exec, enough);
  items_.slots = side_values(fields_, exec, slots, size);
  items_.positions = fields_.positions();
  std::ranges::copy(fields_.velocities(), items_.velocities);
  return size;
}

std::vector<Stray> MigrationFlight::find_strays(Unpacking const& job) {
  std::vector<Stray> strays;
  if (starts_[Fate::first_peer] == (drops_lost_ ? count_of(Fate::lost) : 0)) return strays;

  int const* const listed = movers_->read(shipment_.exec().instance, 0, starts_.back());
  std::vector<int> holes;
  for (int fate = 0; fate + 1 < std::ssize(starts_); ++fate) {
    for (int const item : std::span(listed + starts_[fate], count_of(fate))) {
      if (job.leaves(fate)) {
        holes.push_back(item);
      } else if (fate < Fate::first_peer) {
        strays.push_back({static_cast<Stray::Cause>(fate), item, item});
      }
    }
  }
  std::ranges::sort(holes);
  std::ranges::sort(strays, {}, &Stray::index);
  for (int hole = job.arrivals; hole < job.leavers; ++hole) {
    int const survivor = job.survivor_for(holes.data(), items_.count, hole);
    auto const stray = std::ranges::lower_bound(strays, survivor, {}, &Stray::index);
    if (stray != strays.end() && stray->index == survivor) stray->index_now = holes[hole];
  }
  return strays;
}

std::string MigrationFlight::describe_strays(std::span<Stray const> strays) const {
  static_assert(static_cast<int>(Stray::Cause::lost) == Fate::lost &&
                static_cast<int>(Stray::Cause::not_finite) == Fate::not_finite &&
                static_cast<int>(Stray::Cause::too_far) == Fate::too_far);
  constexpr char const* by_position[] = {
      "has left by an open side or into a hole, which needs .absorbing or a call of lost()",
      "has a position that is not finite", "is further from its box than the stated reach"};
  constexpr char const* by_rank[] = {"has the rank -1, which needs .absorbing or a call of lost()",
                                     "", "is for a rank that is not among the peers"};
  // The first of each cause.
  std::string text;
  for (int fate = 0; fate < Fate::first_peer; ++fate) {
    auto const stray = std::ranges::find(strays, static_cast<Stray::Cause>(fate), &Stray::cause);
    if (stray == strays.end()) continue;
    text += concatenate(text.empty() ? "" : "; ", items_.is_by_rank ? "item " : "particle ",
                        stray->index);
    if (!items_.is_by_rank)
      text += " at " +
              describe_position(shipment_.exec(), items_.positions, items_.frame.dim, stray->index);
    text += concatenate(' ', items_.is_by_rank ? by_rank[fate] : by_position[fate]);
    if (count_of(fate) > 1) text += concatenate(", like ", count_of(fate) - 1, " more");
  }
  return text.empty() ? text : text + "; those stay on this rank as they were";
}

void MigrationFlight::drop() noexcept {
  try {
    if (!has_wait_failed_) wait();
  } catch (std::exception const&) {  // NOLINT(bugprone-empty-catch): `finish` will meet it again
  }
  state_ =
      !failed_on_.empty() || std::uncaught_exceptions() > 0 ? State::interrupted : State::dropped;
}

void MigrationFlight::take_up(ParticleExec exec) {
  if (exec.engine != engine())
    fail(link_.call(), ": the unfinished migration started on ", engine()->name,
         ", and cannot end on ", exec.engine->name);
  shipment_.move_to(exec.instance);
  state_ = State::held;
}

bool MigrationFlight::is_repeated_by(ParticleExec exec, int count, ItemFields const& fields) const {
  return count == items_.count && fields.signature() == signature_ &&
         failed_on_ == identify(exec, fields);
}

// Larger Views are elsewhere, and another species may have the same types and count.
std::string MigrationFlight::identify(ParticleExec exec, ItemFields const& fields) const {
  if (items_.is_by_rank || items_.count == 0) return fields.describe();
  return describe_position(exec, fields.positions(), items_.frame.dim, 0) +
         describe_position(exec, fields.positions(), items_.frame.dim, items_.count - 1);
}

std::string MigrationFlight::describe_loss() const {
  if (has_arrived_ && shipment_.arrivals() == 0 && taken_by_peers_ == 0) return {};
  return concatenate("a migration was never finished on rank ", link_.communicator().rank(),
                     ", so ", shipment_.arrivals(), " arrivals are lost, and ", taken_by_peers_,
                     " particles that were sent are here too");
}

}  // namespace selvage::detail
