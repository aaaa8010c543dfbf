#include "halo/halo_regions.hpp"
#include "halo/halo_state.hpp"
#include "halo/halo_sums.hpp"
#include "program/shear_program.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/packer_maker.hpp"

#include <selvage/comm/detail/transport/all_or_none.hpp>
#include <selvage/comm/halo.hpp>
#include <selvage/containers/detail/box_places.hpp>
#include <selvage/core/detail/recording_scope.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace selvage {
namespace {

std::uint64_t hash_of(Selection const& selection) {
  detail::Hash hash;
  hash.add(selection.sides, selection.width.value_or(-1), selection.parity);
  hash.add(detail::bits_of(selection.axes));
  for (int const c : selection.components) hash.add(c);
  return hash.value();
}

/// What a plan takes as arguments, and so has not checked.
template <int Dim>
void check_values(detail::Link& link, detail::HaloPlanner<Dim> const& planner,
                  detail::ExchangeArguments const& call) {
  static constexpr std::array in_cells{1.0, 1.0, 1.0, 1.0};
  if (call.shear != nullptr) detail::check_shift(detail::halo_call, call);
  for (std::size_t f = 0; f < call.roles.size(); ++f) {
    detail::check_wall_values(detail::halo_call, call.fields[f], call.roles[f],
                              std::span(in_cells).first(Dim),
                              detail::widest_of(planner.options.ghosts));
    detail::warn_of_slips(link, call.roles[f].rules, planner.layout);
  }
}

template <int Dim>
PendingExchange check_and_start(detail::Link& link, detail::HaloPlanner<Dim> const& planner,
                                detail::Plan const& plan, detail::Turn const& turn,
                                detail::ExecRef exec, detail::ExchangeArguments const& call) {
  return plan.check_and_start(link, turn, exec, call, [&] { check_values(link, planner, call); });
}

}  // namespace

template <int Dim>
Halo<Dim>::Halo(Communicator const& comm, Seams<Dim> const& seams,
                std::type_identity_t<HaloOptions<Dim>> const& options) {
  detail::on_all_or_none(comm, [&] {
    state_ = std::make_shared<State>(comm, seams, options);
    selection_ = std::make_shared<typename State::Part>();
    detail::LayoutRules<Dim>::check_ghosts(detail::halo_call, options.ghosts);
    detail::check_ranks(detail::halo_call, seams.layout(), comm);
    state_->planner.pattern(options, {}, {});
  });
}

template <int Dim>
Halo<Dim> Halo<Dim>::only(Selection const& selection) const {
  if (selection_->number != 0)
    detail::fail("selvage::Halo::only: this is already a selection; say it all in one call");
  detail::GhostSet<Dim> const all(options(), {.axes = selection.axes,
                                              .faces_only = selection.faces_only,
                                              .with_other_ghosts = selection.with_other_ghosts});
  if (int const width = selection.width.value_or(0);
      width < 0 || width > detail::widest_of(all.outer))
    detail::fail("selvage::Halo::only: the width is ", width, ", but the ghosts there are ",
                 all.outer);
  bool const keeps_all = selection == Selection();
  if (keeps_all || detail::came_from_empty_list(selection.axes))
    state_->link.warn(
        detail::Slip::empty_list,
        "a selection has an empty list of axes or components, which means all of them");
  Halo part = *this;
  if (!keeps_all) part.selection_ = state_->selections.intern(selection, hash_of(selection));
  return part;
}

template <int Dim>
Communicator const& Halo<Dim>::communicator() const {
  return state_->link.communicator();
}

template <int Dim>
Layout<Dim> const& Halo<Dim>::layout() const {
  return state_->planner.layout;
}

template <int Dim>
HaloOptions<Dim> const& Halo<Dim>::options() const {
  return state_->planner.options;
}

template <int Dim>
BufferChoice const& Halo<Dim>::buffers() const {
  return state_->link.buffers();
}

template <int Dim>
Pattern<Dim> const& Halo<Dim>::pattern(PerAxis<Centring, Dim> const& centring) const {
  return **state_->lent_patterns
               .insert(state_->planner.pattern(options(), selection_->value, centring))
               .first;
}

template <int Dim>
detail::RoleList& Halo<Dim>::role_list() const {
  return state_->roles;
}

template <int Dim>
detail::LoopShape<Dim> Halo<Dim>::loop_shape(detail::ExecRef exec, detail::Fields given) const {
  FieldRef const& field = state_->take(exec, given)[0];
  auto const* const shape = std::get_if<detail::BoxShape>(&detail::shape_in(field).storage);
  if (shape == nullptr) state_->planner.check_boxes_of({&field, 1});
  auto const& boxes = detail::boxes_in(field).placements;
  return {detail::centring_of<Dim>(field),
          !boxes.empty() && boxes[0].strides[Dim - 1] < boxes[0].strides[0]};
}

template <int Dim>
void const* Halo<Dim>::cached_tags(std::type_index list, detail::RegionChoice<Dim> const& choice,
                                   detail::FunctionRef<std::shared_ptr<void>()> make) const {
  return state_->tag_lists.find_or_make(list, choice, selection_->number, make);
}

template <int Dim>
std::vector<RegionTag<Dim>> Halo<Dim>::regions(detail::RegionChoice<Dim> const& choice) const {
  return detail::regions_of(state_->planner, selection_->value, choice);
}

template <int Dim>
PendingExchange Halo<Dim>::start_erased(detail::ExecRef exec, Operation operation,
                                        detail::Pace pace, Call const& given) const {
  detail::Turn const turn = state_->link.next_turn(pace);
  Call const call = state_->take(exec, given);
  if (operation == Operation::sum) detail::refuse_repeats(detail::halo_call, call);
  return check_and_start(state_->link, state_->planner,
                         state_->plan(exec, *selection_, operation, call), turn, exec, call);
}

template <int Dim>
Packer Halo<Dim>::packer_erased(detail::ExecRef exec, Operation operation,
                                Call const& given) const {
  Call const call = state_->take(exec, given);
  if (operation == Operation::sum) detail::refuse_repeats(detail::halo_call, call);
  auto const has_function = [](detail::Role const& role) {
    return role.values.function != nullptr;
  };
  if (call.shear != nullptr || std::ranges::any_of(call.roles, has_function))
    detail::fail("selvage::Halo::packer: it keeps its values, and so takes no shear or function");
  auto program =
      state_->planner.ghosts(call, selection_->value, operation, state_->link.format_for_packer());
  check_values(state_->link, state_->planner, call);
  return detail::PackerMaker::make(exec, call, std::move(program));
}

template <int Dim>
ExchangeCost Halo<Dim>::prepare_erased(detail::ExecRef exec, Operation operation,
                                       Call const& given) const {
  Call const call = state_->take(exec, given);
  ExchangeCost cost = state_->plan(exec, *selection_, operation, call).cost();
  std::set<std::shared_ptr<Pattern<Dim> const>> used;
  for (FieldRef const& field : call.fields)
    used.insert(state_->planner.pattern_for(field, selection_->value));
  for (auto const& each : used) cost.memory += static_cast<std::int64_t>(each->bytes());
  return cost;
}

// The owner works out the value, and the others copy it, so that all have the same bits.
template <int Dim>
void Halo<Dim>::agree_erased(detail::ExecRef exec, Agreement how, Call const& given) const {
  detail::Turn const collecting = state_->link.next_turn(detail::Pace::at_once);
  detail::Turn const spreading = state_->link.next_turn(detail::Pace::at_once);
  Call const call = state_->take(exec, given);
  auto const start = [&](Agreement round, detail::Turn const& turn) {
    return state_->plan(exec, *selection_, round, call).start(turn, exec, call);
  };

  if (how != Agreement::owner_wins) {
    detail::refuse_repeats("selvage::Halo::agree", call);
    PendingExchange collection = start(how, collecting);
    try {
      collection.finish();
    } catch (Error const&) {
      // A rank that only sent has seen no error, and waits for the owner's value.
      state_->link.decline(
          spreading, [&](detail::Turn const& turn) { return start(Agreement::owner_wins, turn); });
      throw;
    }
  }
  start(Agreement::owner_wins, spreading).finish();
}

// It takes no turn, since a rank may call it alone.
template <int Dim>
void Halo<Dim>::on_walls(detail::ExecRef exec, Operation operation, Call const& given) const {
  Call const call = state_->take(exec, given);
  if (operation == Operation::sum) detail::refuse_repeats(detail::halo_call, call);
  detail::Plan const& plan = state_->plan_for_walls(exec, *selection_, operation, call);
  check_values(state_->link, state_->planner, call);
  plan.start({}, exec, call).finish();
}

template <int Dim>
void Halo<Dim>::slide_erased(detail::ExecRef exec, detail::Slide slide, Call const& given) const {
  char const* const name = "selvage::Halo::slide";
  detail::Turn turn = state_->link.next_turn(detail::Pace::at_once);
  Call call = state_->take(exec, given);
  if (slide.axis < 0 || slide.axis >= Dim)
    detail::fail(name, ": there is no axis ", slide.axis, " of ", Dim);
  detail::refuse_repeats(name, call);

  Selection& entering = state_->sliding;
  entering = selection_->value;
  entering.axes = {slide.axis};
  entering.sides = slide.cells < 0 ? Sides::low : Sides::high;
  if (entering.parity != Parity::all) detail::fail(name, " cannot be selected by parity");

  int width = max_ghost_width;
  for (FieldRef const& field : call.fields) {
    if (!std::holds_alternative<detail::BoxShape>(detail::shape_in(field).storage))
      state_->planner.check_boxes_of({&field, 1});
    Ghosts<Dim> const ghosts = state_->planner.ghosts_of(field, entering).outer;
    width = std::min(width, ghosts.low[slide.axis] + ghosts.high[slide.axis]);
    if (width == 0 && slide.cells != 0)
      detail::fail(detail::naming(name, field),
                   " exchanges no ghosts on the side where values enter");
  }

  auto const part = state_->selections.intern(entering, hash_of(entering));
  for (int left = slide.cells; left != 0;) {
    call.slide = {slide.axis, std::clamp(left, -width, width)};
    check_and_start(state_->link, state_->planner, state_->plan(exec, *part, Operation::fill, call),
                    turn, exec, call)
        .finish();
    left -= call.slide.cells;
    if (left != 0) turn = state_->link.next_turn(detail::Pace::at_once);
  }
}

template <int Dim>
double Halo<Dim>::sum_erased(detail::ExecRef exec, detail::FieldSummer summer,
                             detail::FieldSum what, std::span<FieldRef const> given) const {
  detail::FieldTerms terms{};
  void const* blocks = nullptr;
  try {
    detail::Fields const fields = state_->take(exec, given);
    // With one View per box, where those lie is a part of the blocks.
    detail::SumJob job{selection_->number, what == detail::FieldSum::norm};
    for (int f = 0; f < 2; ++f)
      if (auto const& info = detail::FieldAccess::info(fields[f]); !info->view_offsets.empty())
        job.scattered[f] = info;
    blocks = state_->summed
                 .find_or_make(exec, job, fields,
                               [&] {
                                 state_->planner.check_boxes_of(fields);
                                 detail::check_terms(fields[0], fields[1], what);
                                 return summer.upload(
                                     exec.instance,
                                     detail::blocks_of_terms(state_->planner, fields,
                                                             selection_->value.components));
                               })
                 .get();
    terms = {detail::first_view_of(fields[0]), detail::first_view_of(fields[1]),
             what != detail::FieldSum::sum,
             detail::real_bytes(detail::shape_in(fields[0]).element) == sizeof(float)};
  } catch (Error const&) {
    // The other ranks wait for this one's part.
    communicator().sum(ExactSum() += std::numeric_limits<double>::quiet_NaN());
    throw;
  }

  auto const total = [&] {
    return communicator().sum(summer.sum(exec.instance, blocks, terms)).value();
  };
  double const plain = total();
  if (what != detail::FieldSum::norm) return plain;

  // Above this, squares too small to hold could not have changed the sum, however many they were.
  constexpr double least_safe = 0x1p-900;
  if (plain >= least_safe && std::isfinite(plain)) return std::sqrt(plain);
  terms.scale = plain < least_safe ? 0x1p600 : 0x1p-600;
  return std::sqrt(total()) / terms.scale;
}

template class Halo<1>;
template class Halo<2>;
template class Halo<3>;
template class Halo<4>;

}  // namespace selvage
