#include "program/field_parts.hpp"
#include "program/index_compiler.hpp"
#include "runtime/plan_cache.hpp"
#include "setup/describe_domain.hpp"

#include <selvage/comm/detail/setup/collective.hpp>
#include <selvage/comm/lattice_halo.hpp>
#include <selvage/comm/pattern.hpp>

#include <algorithm>

namespace selvage {
namespace {

constexpr char const* lattice_halo_call = "selvage::LatticeHalo";

template <int Dim>
Face direction_of(RegionCopy<Dim> const& copy, Box<Dim> const& destination) {
  int axis = 0;
  auto const& corner = copy.destination_region.lo;
  while (corner[axis] >= destination.lo[axis] && corner[axis] < destination.hi[axis]) ++axis;
  return corner[axis] < destination.lo[axis] ? backward(axis) : forward(axis);
}

/// Appends a list for each parity of each copy. `end` chooses this rank's region.
template <int Dim>
void add_site_lists(std::vector<detail::IndexCopy>& lists, Lattice<Dim> const& lattice, int peer,
                    std::span<RegionCopy<Dim> const> copies, Box<Dim> RegionCopy<Dim>::* end) {
  for (auto const& copy : copies) {
    int const direction =
        detail::number_of(direction_of(copy, lattice.layout().box(copy.destination)));
    std::array<detail::IndexCopy, 2> halves{{{peer, 2 * direction}, {peer, 2 * direction + 1}}};
    Box<Dim> const& region = copy.*end;
    for (Point<Dim> point = region.lo; point[Dim - 1] < region.hi[Dim - 1];) {
      halves[parity_of(point) == Parity::odd ? 1 : 0].indices.push_back(lattice.site_at(point));
      for (int d = 0; ++point[d] == region.hi[d] && d < Dim - 1; ++d) point[d] = region.lo[d];
    }
    for (auto& half : halves) {
      std::ranges::copy(copy.wraps.coordinates, half.wraps.begin());
      if (!half.indices.empty()) lists.push_back(std::move(half));
    }
  }
}

template <int Dim>
detail::IndexPattern site_lists_of(Lattice<Dim> const& lattice) {
  auto const regions = Pattern<Dim>::halo(lattice.layout(), lattice.rank(),
                                          {.ghosts = lattice.ghosts(), .faces_only = true});
  detail::IndexPattern lists{lattice.rank()};
  auto const add_all = [&](auto& into, auto const& messages, auto end) {
    add_site_lists(into, lattice, lattice.rank(), regions.local(), end);
    for (auto const& message : messages)
      add_site_lists<Dim>(into, lattice, message.peer, message.copies, end);
    std::ranges::stable_sort(into, {}, &detail::IndexCopy::peer);
  };
  add_all(lists.sends, regions.sends(), &RegionCopy<Dim>::source_region);
  add_all(lists.receives, regions.receives(), &RegionCopy<Dim>::destination_region);
  return lists;
}

}  // namespace

template <int Dim>
struct LatticeHalo<Dim>::State {
  State(Communicator const& comm, Lattice<Dim> const& sites, MessageOptions const& options)
      : lattice(sites),
        plans(comm, lattice_halo_call,
              detail::concatenate("a halo of ", sites.ghosts(), " for ",
                                  detail::describe_layout(sites.layout())),
              options, [this](auto const& job, Refs fields, auto const& format) {
                return plan(job[0], fields, format);
              }) {}

  detail::CopyProgram plan(unsigned parts, Refs fields, detail::MessageFormat const& format) const {
    std::vector<detail::IndexTransfer> transfers;
    for (int f = 0; f < std::ssize(fields); ++f) {
      if (detail::shape_in(fields[f]).boxes_hash != lattice.hash())
        detail::fail(detail::naming(lattice_halo_call, fields[f]),
                     " is not a SiteField on this lattice");
      transfers.push_back({f, f});
    }
    return detail::compile_indices(
        pattern, [parts](int part) { return (parts >> part & 1U) != 0; }, fields, transfers,
        {lattice_halo_call, format, Operation::fill,
         detail::concatenate(" in parts ", std::hex, std::showbase, parts)});
  }

  Lattice<Dim> lattice;
  detail::PlanCache plans;
  detail::IndexPattern pattern{};
  std::vector<FieldRef> stale{};
};

template <int Dim>
LatticeHalo<Dim>::LatticeHalo(Communicator const& comm, Lattice<Dim> const& lattice,
                              MessageOptions const& options)
    : state_(std::make_shared<State>(comm, lattice, options)) {
  detail::on_all_or_none(comm, [&] {
    Layout<Dim> const& layout = lattice.layout();
    detail::check_ranks(lattice_halo_call, layout, comm);
    if (lattice.rank() != comm.rank())
      detail::fail(lattice_halo_call, ": rank ", comm.rank(), " was given the lattice of rank ",
                   lattice.rank());
    for (int d = 0; d < Dim; ++d)
      if (layout.is_periodic(d) && layout.domain().extent(d) % 2 != 0)
        detail::fail(lattice_halo_call, ": periodic axis ", d, " has the odd length ",
                     layout.domain().extent(d), ", so its ends are neighbours of the same parity");
    state_->pattern = site_lists_of(lattice);
  });
}

template <int Dim>
LatticeHalo<Dim> LatticeHalo<Dim>::only(LatticeSelection const& selection) const {
  unsigned const named = selection.directions.parts_;
  if (named >> 4 * Dim != 0)
    detail::fail(lattice_halo_call, "::only: the lattice has only axes 0 to ", Dim - 1);
  LatticeHalo part = *this;
  part.parts_ &= detail::parts_of(selection.parity);
  if (named != 0) part.parts_ &= named;
  return part;
}

template <int Dim>
Communicator const& LatticeHalo<Dim>::communicator() const {
  return state_->plans.communicator();
}

template <int Dim>
Lattice<Dim> const& LatticeHalo<Dim>::lattice() const {
  return state_->lattice;
}

template <int Dim>
detail::HaloParts LatticeHalo<Dim>::stale_parts(FieldRef const& field) const {
  return field ? parts_ & ~detail::FieldAccess::info(field)->fresh : parts_;
}

template <int Dim>
PendingExchange LatticeHalo<Dim>::fill_erased(detail::ExecRef exec, detail::HaloParts parts,
                                              Refs fields) const {
  PendingExchange pending = state_->plans.start(exec, {parts}, fields);
  for (FieldRef const& field : fields) detail::FieldAccess::info(field)->fresh |= parts;
  return pending;
}

template <int Dim>
PendingExchange LatticeHalo<Dim>::refresh_erased(detail::ExecRef exec, Refs fields) const {
  detail::HaloParts parts = 0;
  state_->stale.clear();
  for (FieldRef const& field : fields) {
    parts |= stale_parts(field);
    if (!is_fresh(field)) state_->stale.push_back(field);
  }
  return parts == 0 ? PendingExchange() : fill_erased(exec, parts, state_->stale);
}

template <int Dim>
ExchangeCost LatticeHalo<Dim>::prepare_erased(detail::ExecRef exec, Refs fields) const {
  return state_->plans.prepare(exec, {parts_}, fields);
}

template class LatticeHalo<1>;
template class LatticeHalo<2>;
template class LatticeHalo<3>;
template class LatticeHalo<4>;

}  // namespace selvage
