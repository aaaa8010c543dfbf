#include "particles/particle_link.hpp"
#include "pattern/ghost_pattern.hpp"
#include "words/phases.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/particle_halo.hpp>
#include <selvage/core/detail/hash.hpp>

#include <cmath>
#include <utility>

namespace selvage::detail {
namespace {

constexpr char const* particle_halo_call = "selvage::ParticleHalo";
constexpr char const* ghosts_call = "selvage::ParticleGhosts";

struct FoundGhosts {
  ParticleEngine const* engine;
  std::unique_ptr<GhostList> list;
  std::shared_ptr<GhostSetInfo> info;
  std::vector<ItemParcel> sent;  ///< by peer, as a GhostList counts them
  std::vector<ItemParcel> held;
  int first_own = 0;  ///< among the ghosts
  std::uint32_t turn = 0;
};

struct GhostFlight {
  GhostFlight(Link const& link, Neighbours const& neighbours, ParticleExec exec, int dim)
      : fields(ghosts_call, dim), shipment(link, neighbours, exec) {}

  ItemFields fields;
  Shipment shipment;
  GhostSetRef set;  ///< null while it is free
  bool is_sum = false;
  GhostJob job{};
};

class GhostExchanger final : public GhostKeeper {
 public:
  GhostExchanger(Link link, Frame const& frame, GhostPattern pattern)
      : link_(std::move(link)),
        frame_(frame),
        pattern_(std::move(pattern)),
        neighbours_{pattern_.peers, false},
        positions_(particle_halo_call, frame.dim),
        headers_(for_headers(link_, neighbours_)) {}

  GhostSetRef find(ParticleExec exec, ParticleCount count, FieldAdder add) override {
    Turn turn = link_.next_turn(Pace::at_once);
    FoundGhosts* found = nullptr;
    int own = 0;
    try {
      found = &free_set(exec);
      own = list(exec, count, add, *found);
    } catch (...) {
      headers_.decline(turn);
      throw;
    }
    found->turn = turn.number;
    turn.arguments = as_arguments(0);
    end_on_error(headers_, [&] {
      headers_.claim(headers_.exec().instance, found->sent, 0);
      headers_.send(turn, "search for ghosts");
      place_ghosts(headers_.wait(), own, *found);
    });
    headers_.release();
    return found->info;
  }

  int start(GhostSetRef const& set, ParticleExec exec, Operation operation,
            FieldAdder add) override {
    Turn turn = link_.next_turn(Pace::overlapped);
    FoundGhosts const& found = *sets_[set->number];
    int number = 0;
    try {
      number = find_or_add(
          flights_,
          [&](GhostFlight const& each) {
            return !each.set && each.shipment.engine() == exec.engine;
          },
          [&] { return std::make_unique<GhostFlight>(link_, neighbours_, exec, frame_.dim); });
      flights_[number]->is_sum = operation == Operation::sum;
      take(exec, add, found, *flights_[number]);
      end_on_error(flights_[number]->shipment, [&] { pack(exec, found, *flights_[number]); });
    } catch (...) {
      headers_.decline(turn);
      throw;
    }

    GhostFlight& flight = *flights_[number];
    turn.arguments =
        as_arguments(Hash().add(flight.fields.signature(), operation, found.turn).value());
    end_on_error(flight.shipment, [&] {
      flight.shipment.send(turn, link_.is_checking() ? describe(flight, found) : "");
      auto const region = enter(Phase::copy);
      if (!flight.is_sum) found.list->fill_own(exec.instance, flight.job);
    });
    flight.set = set;
    return number;
  }

  bool test(int number) override {
    GhostFlight& flight = *flights_[number];
    GhostSetRef set = std::exchange(flight.set, nullptr);
    bool has_come = false;
    end_on_error(flight.shipment, [&] { has_come = flight.shipment.test(); });
    flight.set = std::move(set);
    return has_come;
  }

  void finish(int number) override {
    GhostFlight& flight = *flights_[number];
    GhostSetRef const set = std::exchange(flight.set, nullptr);
    FoundGhosts const& found = *sets_[set->number];
    end_on_error(flight.shipment, [&] {
      auto const arriving = flight.shipment.wait();
      if (!flight.shipment.disagreement().empty())
        fail(ghosts_call, ": ", flight.shipment.disagreement(), "; this rank's was a ",
             describe(flight, found));
      auto const region = enter(Phase::unpack);
      for (std::size_t p = 0; p < arriving.size(); ++p)
        arriving[p].first = (flight.is_sum ? found.sent : found.held)[p].first;
      void const* const exec = flight.shipment.exec().instance;
      if (flight.is_sum) {
        found.list->add_to_owners(exec, flight.job, flight.shipment.arriving());
      } else {
        found.list->unpack_ghosts(exec, flight.job, flight.shipment.arriving());
      }
    });
    flight.shipment.release();
  }

 private:
  struct Tables {
    ParticleEngine const* engine;
    UploadedTables uploaded{};
    GhostTables tables{};
  };

  static void end_on_error(Shipment& shipment, FunctionRef<void()> steps) {
    try {
      steps();
    } catch (...) {
      shipment.release();
      throw;
    }
  }

  static std::string describe(GhostFlight const& flight, FoundGhosts const& found) {
    return concatenate(flight.is_sum ? "sum of " : "fill of ", flight.fields.describe(),
                       ", for the ghosts that call ", found.turn, " found");
  }

  FoundGhosts& free_set(ParticleExec exec) {
    auto const suits = [&](FoundGhosts const& each) {
      return each.engine == exec.engine && each.info.use_count() == 1;
    };
    return *sets_[find_or_add(sets_, suits, [&] {
      std::vector<ItemParcel> const by_peer(neighbours_.peers.size());
      auto const info =
          std::make_shared<GhostSetInfo>(GhostSetInfo{static_cast<int>(sets_.size())});
      return std::make_unique<FoundGhosts>(
          FoundGhosts{exec.engine, exec.engine->make_ghosts(), info, by_peer, by_peer});
    })];
  }

  GhostTables const& tables_for(ParticleExec exec) {
    auto const suits = [&](Tables const& each) { return each.engine == exec.engine; };
    int const number = find_or_add(tables_, suits, [&] {
      auto made = std::make_unique<Tables>(Tables{exec.engine});
      UploadedTables& all = made->uploaded;
      made->tables = {all.add(exec, pattern_.own),
                      all.add(exec, pattern_.searches),
                      all.add(exec, pattern_.cuts),
                      all.add(exec, pattern_.masks),
                      all.add(exec, pattern_.regions),
                      all.add(exec, pattern_.targets),
                      static_cast<int>(pattern_.searches.size()),
                      static_cast<int>(pattern_.targets.size())};
      return made;
    });
    return tables_[number]->tables;
  }

  /// Returns how many of this rank's ghosts are of its own particles.
  int list(ParticleExec exec, ParticleCount count, FieldAdder add, FoundGhosts& found) {
    auto const region = enter(Phase::plan);
    positions_.take(exec, add);
    found.info->owned = checked_count(particle_halo_call, count, positions_);
    auto const [starts, stray, are_too_many] =
        found.list->find(exec.instance, frame_, tables_for(exec), pattern_.targets,
                         positions_.positions(), found.info->owned);
    if (are_too_many) fail(particle_halo_call, ": a rank's particles may have 2^31 - 2 ghosts");
    if (stray >= 0)
      fail(particle_halo_call, ": particle ", stray, " at ",
           describe_position(exec, positions_.positions(), frame_.dim, stray),
           " is in no box of rank ", link_.communicator().rank(), "; migrate first");

    int own = 0;
    std::ranges::fill(found.sent, ItemParcel{});
    for (std::size_t t = pattern_.targets.size(); t-- > 0;) {
      int const peer = pattern_.targets[t].peer;
      (peer == GhostTarget::own_rank ? own : found.sent[peer].count) += starts[t + 1] - starts[t];
      if (peer != GhostTarget::own_rank) found.sent[peer].first = starts[t];
    }
    return own;
  }

  void place_ghosts(std::span<ItemParcel const> arriving, int own, FoundGhosts& found) const {
    if (!headers_.disagreement().empty()) fail(particle_halo_call, ": ", headers_.disagreement());
    std::int64_t const size = headers_.arrivals() + own;
    if (found.info->owned + size >= std::numeric_limits<int>::max())
      fail(particle_halo_call, ": ", found.info->owned, " particles and ", size,
           " ghosts; together they may be 2^31 - 2");
    found.info->size = static_cast<int>(size);
    found.first_own = 0;
    for (std::size_t p = 0; p < arriving.size(); ++p) {
      bool const is_below = neighbours_.peers[p] < link_.communicator().rank();
      found.held[p] = {nullptr, arriving[p].first + (is_below ? 0 : own), arriving[p].count};
      if (is_below) found.first_own += arriving[p].count;
    }
  }

  void take(ParticleExec exec, FieldAdder add, FoundGhosts const& found,
            GhostFlight& flight) const {
    if (exec.engine != found.engine)
      fail(ghosts_call, ": they were found on ", found.engine->name, ", so ", exec.engine->name,
           " cannot exchange them");
    auto const [number, owned, size] = *found.info;
    ItemFields& fields = flight.fields;
    fields.take(exec, add, {static_cast<std::size_t>(owned + size)});
    if (ItemArray const* const array = fields.shorter_than(owned + size, true))
      fail(fields.naming(*array), " has ", array->view.extents[0], " entries, but ", owned,
           " particles and ", size, " ghosts need ", owned + size);
    fields.require_distinct();
    if (flight.is_sum) fields.require_addends();
    if (NumberKind const kind = fields.positions().kind;
        kind != NumberKind::none && kind != frame_.kind)
      fail(ghosts_call, ": the positions are not of the Geometry's type");
    flight.job = {fields.columns(),
                  fields.positions(),
                  frame_.dim,
                  owned,
                  size,
                  owned + found.first_own,
                  static_cast<int>(neighbours_.peers.size())};
  }

  static void pack(ParticleExec exec, FoundGhosts const& found, GhostFlight& flight) {
    auto const region = enter(Phase::pack);
    ItemParcel const* const leaving = flight.shipment.claim(
        exec.instance, flight.is_sum ? found.held : found.sent, flight.fields.item_bytes());
    if (flight.is_sum) {
      found.list->pack_ghosts(exec.instance, flight.job, leaving);
    } else {
      found.list->pack_owners(exec.instance, flight.job, leaving);
    }
  }

  Link link_;
  Frame frame_;
  GhostPattern pattern_;
  Neighbours neighbours_;
  ItemFields positions_;
  Shipment headers_;
  std::vector<std::unique_ptr<Tables>> tables_;
  std::vector<std::unique_ptr<FoundGhosts>> sets_;
  std::vector<std::unique_ptr<GhostFlight>> flights_;
};

void check_cutoff(Frame const& frame, double cutoff) {
  constexpr int most_periods = 16;
  if (!std::isfinite(cutoff) || cutoff <= 0)
    fail(particle_halo_call, ": a cutoff of ", cutoff, "; it must be finite and positive");
  if (frame.kind == NumberKind::int32 && cutoff > max_ghost_width)
    fail(particle_halo_call, ": a cutoff of ", cutoff, " cells; the limit is ", max_ghost_width);
  for (int d = 0; d < frame.dim; ++d)
    if (double const length = frame.axes[d].hi - frame.axes[d].lo;
        frame.sides[d][0] == SideKind::periodic && cutoff > most_periods * length)
      fail(particle_halo_call, ": a cutoff of ", cutoff, " is over ", most_periods,
           " times the length ", length, " of periodic axis ", d);
}

}  // namespace

template <int Dim>
UntilFinalize<Flights> make_particle_halo(Communicator const& comm, Levels<Dim> const& levels,
                                          Frame const& frame, ParticleHaloOptions const& options) {
  return on_all_or_none(comm, [&] {
    check_ranks(particle_halo_call, levels[0], comm);
    check_cutoff(frame, options.cutoff);
    auto const describe = [&] {
      return concatenate(describe_geometry(levels, frame), ", cutoff ", std::setprecision(17),
                         options.cutoff);
    };
    Link link = link_for_particles(comm, particle_halo_call, describe, options.messages);
    auto const region = enter(Phase::pattern);
    return UntilFinalize<Flights>(std::make_shared<GhostExchanger>(
        std::move(link), frame,
        GhostPattern(Territory(levels), frame, comm.rank(), options.cutoff)));
  });
}

template UntilFinalize<Flights> make_particle_halo(Communicator const&, Levels<1> const&,
                                                   Frame const&, ParticleHaloOptions const&);
template UntilFinalize<Flights> make_particle_halo(Communicator const&, Levels<2> const&,
                                                   Frame const&, ParticleHaloOptions const&);
template UntilFinalize<Flights> make_particle_halo(Communicator const&, Levels<3> const&,
                                                   Frame const&, ParticleHaloOptions const&);

}  // namespace selvage::detail
