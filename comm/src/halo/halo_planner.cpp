#include "halo/halo_planner.hpp"

#include "halo/seam_transfers.hpp"
#include "pattern/sweeps.hpp"
#include "program/field_parts.hpp"
#include "program/shear_program.hpp"
#include "program/slide_program.hpp"
#include "program/wall_program.hpp"

#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <array>
#include <list>

namespace selvage::detail {

namespace {

CompileOptions options_of(Selection const& selection, MessageFormat const& format,
                          Operation operation) {
  return {.call = halo_call,
          .format = format,
          .operation = operation,
          .components = selection.components};
}

/// Calls `visit(f, field)` for all but those that only fill a place.
template <class Visit>
void for_each_field(ExchangeArguments const& call, Visit const& visit) {
  for (int f = 0; f < std::ssize(call.fields); ++f)
    if (call.role(f).turning != Turning::filler) visit(f, call.fields[f]);
}

/// The layout with the sheared axis open. Throws unless it can be sheared so.
template <int Dim>
Layout<Dim> unwrapped_for(Seams<Dim> const& seams, ShearAxes const& axes, Operation operation) {
  Layout<Dim> const& layout = seams.layout();
  if (operation != Operation::fill) fail(halo_call, ": only a fill can be sheared");
  if (!seams.empty()) fail(halo_call, ": a layout with seams cannot be sheared");
  for (int const axis : {axes.across, axes.along})
    if (axis < 0 || axis >= Dim || !layout.is_periodic(axis) || axes.across == axes.along)
      fail(halo_call, ": a shear needs two periodic axes, and was given ", axes.across, " and ",
           axes.along);

  std::vector<int> owners(layout.size());
  std::vector<int> slots(layout.size());
  for (int id = 0; id < layout.size(); ++id) {
    owners[id] = layout.owner(id);
    slots[id] = layout.slot(id);
  }
  Boundaries<Dim> boundaries = layout.boundaries();
  boundaries[axes.across] = open;
  return {layout.domain(), {layout.boxes().begin(), layout.boxes().end()},
          owners,          layout.ranks(),
          boundaries,      slots};
}

}  // namespace

template <int Dim>
auto HaloPlanner<Dim>::known(HaloOptions<Dim> const& widths, Selection const& selection,
                             Centrings const& centring) -> Known {
  GhostSet<Dim> const ghosts(widths, selection);
  auto const matches = [&](Known const& each) {
    return each.ghosts == ghosts && each.centring == centring;
  };
  auto const make = [&] {
    auto const across =
        seams.empty() ? nullptr : std::make_shared<SeamCopies<Dim>>(seams, rank, ghosts, centring);
    return Known{
        ghosts, centring,
        std::make_shared<Pattern<Dim>>(
            across ? across->all() : Pattern<Dim>::halo(layout, rank, widths, centring, selection)),
        across};
  };
  return patterns_.find_or_add(Hash().add(ghosts.outer.low, ghosts.outer.high).value(), matches,
                               make);
}

template <int Dim>
auto HaloPlanner<Dim>::pattern(HaloOptions<Dim> const& widths, Selection const& selection,
                               Centrings const& centring) -> SharedPattern {
  return known(widths, selection, centring).pattern;
}

template <int Dim>
auto HaloPlanner<Dim>::pattern_for(FieldRef const& field, Selection const& selection)
    -> SharedPattern {
  return pattern(options_for(field), selection, centring_of<Dim>(field));
}

template <int Dim>
auto HaloPlanner<Dim>::shared_points(Centrings const& centring) -> SharedPattern {
  return pattern(options_for_shared_points(), {}, centring);
}

template <int Dim>
GhostSet<Dim> HaloPlanner<Dim>::ghosts_of(FieldRef const& field, Selection const& selection) const {
  GhostSet<Dim> const ghosts(options_for(field), selection);
  check_stores_ghosts(halo_call, field, ghosts.outer);
  return ghosts;
}

template <int Dim>
int HaloPlanner<Dim>::overlap() const {
  std::int64_t most = 0;
  for (Crossing<Dim> const& way : seams.crossings())
    most = std::max(most, way.most[way.face.axis] - way.least[way.face.axis]);
  return static_cast<int>(most / 2);
}

template <int Dim>
CopyProgram HaloPlanner<Dim>::ghosts(ExchangeArguments const& call, Selection const& selection,
                                     Operation operation, MessageFormat const& format) {
  check_boxes_of(call.fields);
  for_each_field(call, [&](int f, FieldRef const& field) {
    ghosts_of(field, selection);
    if (call.role(f).offset_component && call.shear == nullptr)
      fail(naming(halo_call, field), " has an offset, but the call has no shear");
  });

  CompileOptions const compiling = options_of(selection, format, operation);
  CopyProgram program;
  if (call.shear != nullptr) {
    program = sheared(call, selection, compiling);
  } else if (format.on_host && operation == Operation::fill && seams.empty() &&
             selection == Selection{.components = selection.components}) {
    program = swept(call, selection, compiling);
  } else {
    program = copies(call, selection, compiling,
                     [&](FieldRef const& field) { return options_for(field); });
  }

  add_walls(program, call, selection, compiling);
  if (call.slide.cells != 0)
    for_each_field(call, [&](int f, FieldRef const&) {
      compile_slide(program, layout, rank, call, f, compiling);
    });
  return program;
}

template <int Dim>
template <class WidthsOf>
CopyProgram HaloPlanner<Dim>::copies(ExchangeArguments const& call, Selection const& selection,
                                     CompileOptions const& compiling, WidthsOf const& widths_of) {
  std::list<Known> held;
  std::vector<Transfer<Dim>> transfers;
  SeamTransfers<Dim> turning(seams, call, compiling, transfers);
  for_each_field(call, [&](int f, FieldRef const& field) {
    HaloOptions<Dim> const widths = widths_of(field);
    Known const& found = held.emplace_back(known(widths, selection, centring_of<Dim>(field)));
    Transfer<Dim> transfer = transfer_of(f, *found.pattern, widths, selection);
    if (seams.empty()) return transfers.push_back(transfer);
    transfer.ghosts.reset();  // two ends that are turned see different rows
    turning.add(*found.across_seams, transfer);
  });
  return compile_regions<Dim>(call.fields, transfers, compiling);
}

template <int Dim>
CopyProgram HaloPlanner<Dim>::swept(ExchangeArguments const& call, Selection const& selection,
                                    CompileOptions const& compiling) {
  std::list<std::vector<Pattern<Dim>>> made;
  std::list<SharedPattern> held;
  std::array<std::vector<Transfer<Dim>>, Dim> sweeps;
  std::vector<Transfer<Dim>> transfers;
  for_each_field(call, [&](int f, FieldRef const& field) {
    HaloOptions<Dim> const widths = options_for(field);
    auto const& steps = made.emplace_back(fill_in_steps(layout, rank, widths, shape_in(field)));
    for (int s = 0; s + 1 < std::ssize(steps); ++s) sweeps[s].push_back({&steps[s], f, f});
    transfers.push_back(transfer_of(
        f, steps.empty() ? *held.emplace_back(pattern_for(field, selection)) : steps.back(), widths,
        selection));
    if (!steps.empty()) transfers.back().description += ", swept on a host";
  });

  CopyProgram program = compile_regions<Dim>(call.fields, transfers, compiling);
  for (auto const& sweep : sweeps)
    if (!sweep.empty())
      program.tables.sweeps.push_back(
          compile_regions<Dim>(call.fields, sweep, compiling).tables.local);
  return program;
}

template <int Dim>
CopyProgram HaloPlanner<Dim>::sheared(ExchangeArguments const& call, Selection const& selection,
                                      CompileOptions const& compiling) const {
  Layout<Dim> const unwrapped = unwrapped_for(seams, call.shear->axes, compiling.operation);
  HaloPlanner within(Seams<Dim>(unwrapped), rank, options);
  std::list<SharedPattern> held;
  std::list<ShearedField<Dim>> across;
  std::vector<Transfer<Dim>> transfers;
  for_each_field(call, [&](int f, FieldRef const& field) {
    transfers.push_back(transfer_of(f, *held.emplace_back(within.pattern_for(field, selection)),
                                    options_for(field), selection));
    transfers.push_back(
        across.emplace_back(unwrapped, rank, ghosts_of(field, selection), call, f).transfer());
  });

  CopyProgram program = compile_regions<Dim>(call.fields, transfers, compiling);
  for (auto const& each : across) each.append(program, compiling);
  return program;
}

template <int Dim>
CopyProgram HaloPlanner<Dim>::shared_nodes(ExchangeArguments const& call,
                                           Selection const& selection, Agreement how,
                                           MessageFormat const& format) {
  char const* const agree = "selvage::Halo::agree";
  check_boxes_of(call.fields);
  if (call.shear != nullptr) fail(agree, " takes no shear");
  for_each_field(call, [&](int /*f*/, FieldRef const& field) {
    if (centring_of<Dim>(field) == Centrings() && overlap() == 0)
      fail(naming(agree, field), " is cell-centred, and so shares no nodes");
  });

  CompileOptions compiling = options_of(
      selection, format, how == Agreement::owner_wins ? Operation::fill : Operation::sum);
  compiling.description = " on shared nodes";
  compiling.average = how == Agreement::average;
  if (compiling.average) compiling.description += ", averaged,";
  compiling.format.as_floats = false;  // or the copies would not be equal
  return copies(call, {}, compiling, [&](FieldRef const&) { return options_for_shared_points(); });
}

template <int Dim>
CopyProgram HaloPlanner<Dim>::walls(ExchangeArguments const& call, Selection const& selection,
                                    Operation operation, MessageFormat const& format) const {
  check_boxes_of(call.fields);
  if (call.shear != nullptr) fail(halo_call, ": only a fill can be sheared");
  CompileOptions const compiling = options_of(selection, format, operation);
  CopyProgram program = begin_program(compiling, call.fields.size());
  add_walls(program, call, selection, compiling);
  return program;
}

template <int Dim>
void HaloPlanner<Dim>::add_walls(CopyProgram& program, ExchangeArguments const& call,
                                 Selection const& selection,
                                 CompileOptions const& compiling) const {
  for_each_field(call, [&](int f, FieldRef const& field) {
    if (call.role(f).rules.empty()) return;
    compile_walls<Dim>(program,
                       {seams, rank, field, f, call.role(f), ghosts_of(field, selection),
                        ghosts_of(field, {}).outer},
                       compiling);
  });
}

template <int Dim>
Transfer<Dim> HaloPlanner<Dim>::transfer_of(int f, Pattern<Dim> const& copies,
                                            HaloOptions<Dim> const& widths,
                                            Selection const& selection) const {
  return {&copies, f, f, layout.ranks() > 1 ? GhostSet<Dim>(widths, selection).description() : "",
          widths.ghosts};
}

template <int Dim>
void HaloPlanner<Dim>::check_boxes_of(Fields fields) const {
  auto const boxes = layout.boxes_of(rank);
  for (FieldRef const& field : fields) check_boxes<Dim>(halo_call, field, boxes);
}

template <int Dim>
HaloOptions<Dim> HaloPlanner<Dim>::options_for_shared_points() const {
  return {.node_owner = options.node_owner, .shared_nodes_are_ghosts = true};
}

template <int Dim>
HaloOptions<Dim> HaloPlanner<Dim>::options_for(FieldRef const& field) const {
  HaloOptions<Dim> narrowed = options;
  narrowed.ghosts = narrowed_for(field, options.ghosts);
  return narrowed;
}

template class HaloPlanner<1>;
template class HaloPlanner<2>;
template class HaloPlanner<3>;
template class HaloPlanner<4>;

}  // namespace selvage::detail
