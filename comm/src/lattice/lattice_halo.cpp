#include "lattice/lattice_fills.hpp"
#include "pattern/site_lists.hpp"
#include "program/field_parts.hpp"
#include "program/index_compiler.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/lattice_halo.hpp>

namespace selvage {
namespace detail {

struct LatticeJob {
  HaloParts parts;

  void add_to(Hash& hash) const { hash.add(parts); }
  friend bool operator==(LatticeJob const&, LatticeJob const&) = default;
};

}  // namespace detail

namespace {

constexpr char const* lattice_halo_call = "selvage::LatticeHalo";

/// A site holds matrices or spinors, where a cell holds a few numbers.
constexpr int cells_for_a_site = 4;

}  // namespace

template <int Dim>
struct LatticeHalo<Dim>::State {
  State(Communicator const& comm, Lattice<Dim> const& sites, MessageOptions const& options)
      : lattice(sites),
        link(
            comm, lattice_halo_call,
            [&] {
              return detail::concatenate("a halo of ", sites.ghosts(), " for ",
                                         detail::describe_layout(sites.layout()));
            },
            options, cells_for_a_site * detail::cells_a_rank(sites.layout())) {}

  Refs take(detail::ExecRef exec, Refs given) {
    Refs const fields =
        intake.take(exec, given, [](detail::ViewInfo const& view, std::string const& /*subject*/) {
          return detail::FieldShape{view.element, view};
        });
    for (FieldRef const& field : fields) {
      auto const* const sites = std::get_if<detail::EntryShape>(&detail::shape_in(field).storage);
      if (sites == nullptr || sites->lattice_hash != lattice.hash())
        detail::fail(detail::naming(lattice_halo_call, field),
                     " is not a SiteField on this lattice");
    }
    return fields;
  }

  detail::Plan const& plan(detail::ExecRef exec, detail::HaloParts parts, Refs fields) {
    return plans.find_or_compile(link, exec, {parts}, fields, [&](auto const& format) {
      std::vector<detail::IndexTransfer> transfers(fields.size());
      for (int f = 0; f < std::ssize(fields); ++f) transfers[f] = {f, f};
      return detail::compile_indices(
          pattern, [parts](int part) { return (parts >> part & 1U) != 0; }, fields, transfers,
          {lattice_halo_call, format, Operation::fill,
           detail::concatenate(" in parts ", std::hex, std::showbase, parts)});
    });
  }

  Lattice<Dim> lattice;
  detail::Link link;
  detail::IndexPattern pattern{};
  detail::FieldIntake intake{lattice_halo_call};
  detail::PlanCache<detail::LatticeJob> plans{};
  detail::UntilFinalize<detail::Flights> fills{};  ///< made when Kokkos is known to be running
  detail::HaloShare to_bring{};
};

template <int Dim>
LatticeHalo<Dim>::LatticeHalo(Communicator const& comm, Lattice<Dim> const& lattice,
                              MessageOptions const& options) {
  detail::on_all_or_none(comm, [&] {
    state_ = std::make_shared<State>(comm, lattice, options);
    Layout<Dim> const& layout = lattice.layout();
    detail::check_ranks(lattice_halo_call, layout, comm);
    if (lattice.rank() != comm.rank())
      detail::fail(lattice_halo_call, ": rank ", comm.rank(), " was given the lattice of rank ",
                   lattice.rank());
    for (int d = 0; d < Dim; ++d)
      if (layout.is_periodic(d) && layout.domain().extent(d) % 2 != 0)
        detail::fail(lattice_halo_call, ": periodic axis ", d, " has the odd length ",
                     layout.domain().extent(d), ", so its ends are neighbours of the same parity");
    state_->pattern = detail::site_lists_of(lattice);
  });
}

template <int Dim>
LatticeHalo<Dim> LatticeHalo<Dim>::only(LatticeSelection const& selection) const {
  unsigned const named = selection.directions.parts_;
  if (named >> 4 * Dim != 0)
    detail::fail(lattice_halo_call, "::only: the lattice has only axes 0 to ", Dim - 1);
  if (selection.directions.from_empty_list_)
    state_->link.warn(detail::Slip::empty_list,
                      "a selection has an empty list of directions, which means all of them");
  LatticeHalo part = *this;
  part.parts_ &= detail::parts_of(selection.parity);
  if (named != 0) part.parts_ &= named;
  return part;
}

template <int Dim>
Communicator const& LatticeHalo<Dim>::communicator() const {
  return state_->link.communicator();
}

template <int Dim>
Lattice<Dim> const& LatticeHalo<Dim>::lattice() const {
  return state_->lattice;
}

template <int Dim>
bool LatticeHalo<Dim>::is_fresh(FieldRef const& field) const {
  return field && (parts_ & ~detail::FieldAccess::info(field)->freshness.fresh()) == 0;
}

template <int Dim>
PendingExchange LatticeHalo<Dim>::start_erased(detail::ExecRef exec, Need need, detail::Pace pace,
                                               Refs given) const {
  State& state = *state_;
  detail::Turn const turn = state.link.next_turn(pace);
  Refs const fields = state.take(exec, given);

  detail::HaloShare& share = state.to_bring;
  share.parts = 0;
  share.fields.clear();
  for (FieldRef const& field : fields) {
    detail::HaloParts const requested =
        need == Need::all ? 0 : detail::FieldAccess::info(field)->freshness.requested;
    share.parts |= parts_ & ~requested;
    if ((parts_ & ~requested) != 0) share.fields.push_back(field);
  }

  if (state.fills.get() == nullptr)
    state.fills = detail::UntilFinalize<detail::Flights>(std::make_shared<detail::LatticeFills>());
  PendingExchange exchange;
  if (share.parts != 0) {
    exchange = state.plan(exec, share.parts, share.fields).start(turn, exec, {share.fields});
  } else {
    state.link.take_back_turn();
  }
  auto& fills = static_cast<detail::LatticeFills&>(*state.fills.get());
  return {state.fills, fills.add(exec, std::move(exchange), share, parts_,
                                 need == Need::stale ? fields : Refs())};
}

template <int Dim>
ExchangeCost LatticeHalo<Dim>::prepare_erased(detail::ExecRef exec, Refs given) const {
  return state_->plan(exec, parts_, state_->take(exec, given)).cost();
}

template class LatticeHalo<1>;
template class LatticeHalo<2>;
template class LatticeHalo<3>;
template class LatticeHalo<4>;

}  // namespace selvage
