#include "particles/item_mover.hpp"

#include <cstdio>
#include <utility>

namespace selvage::detail {

ItemMover::ItemMover(Link link, Neighbours neighbours, int dim, bool is_absorbing)
    : link_(std::move(link)),
      neighbours_(std::move(neighbours)),
      dim_(dim),
      is_absorbing_(is_absorbing),
      spare_fields_(link_.call(), dim),
      refusals_(for_headers(link_, neighbours_)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory, on a path that has failed
ItemMover::~ItemMover() {
  for (auto const& flight : flights_) {
    if (flight->state() == MigrationFlight::State::free) continue;
    flight->drop();
    if (std::string const loss = flight->describe_loss(); !loss.empty())
      std::fprintf(stderr, "%s: warning: %s\n", link_.call(), loss.c_str());
  }
}

int ItemMover::start(ParticleExec exec, Pace pace, ParticleSet const& set, RankArray const& ranks,
                     FieldAdder add) {
  using State = MigrationFlight::State;
  // A second try takes no turn, since the other ranks have ended that migration.
  if (int const failed = oldest(State::interrupted); failed >= 0) {
    spare_fields_.take(exec, add);
    int const count = checked_count(link_.call(), set.count, spare_fields_);
    if (!flights_[failed]->is_repeated_by(exec, count, spare_fields_))
      fail(link_.call(),
           ": an exception left a migration unfinished, and this call is not seen to "
           "repeat it, with the same particles; finish what unfinished() returns");
    return take_up_dropped(exec);
  }

  Turn const turn = link_.next_turn(pace);
  int number = 0;
  try {
    if (oldest(State::dropped) >= 0)
      fail(link_.call(),
           ": an earlier migration was never finished, and still holds its arrivals; "
           "finish what unfinished() returns");
    number = find_or_add(
        flights_,
        [&](MigrationFlight const& each) {
          return each.state() == State::free && each.engine() == exec.engine;
        },
        [&] {
          return std::make_unique<MigrationFlight>(link_, neighbours_, exec, dim_, is_absorbing_);
        });
    ItemFields& fields = flights_[number]->fields();
    fields.take(exec, add);
    Whereabouts items{.count = checked_count(link_.call(), set.count, fields),
                      .peer_count = static_cast<int>(neighbours_.peers.size())};
    locate(exec, fields, set, ranks, items);
    flights_[number]->pack(exec, pace, items);
    flights_[number]->send(turn);
  } catch (...) {
    refusals_.decline(turn);
    throw;
  }
  return number;
}

int ItemMover::take_up_dropped(ParticleExec exec) {
  int number = oldest(MigrationFlight::State::interrupted);
  if (number < 0) number = oldest(MigrationFlight::State::dropped);
  if (number < 0) fail(link_.call(), "::unfinished: no migration was left unfinished");
  flights_[number]->take_up(exec);
  return number;
}

int ItemMover::oldest(MigrationFlight::State state) const {
  int found = -1;
  for (int number = 0; number < std::ssize(flights_); ++number)
    if (flights_[number]->state() == state &&
        (found < 0 || flights_[number]->turn() < flights_[found]->turn()))
      found = number;
  return found;
}

}  // namespace selvage::detail
