#include "halo/halo_planner.hpp"

#include "pattern/sweeps.hpp"
#include "program/boundary_program.hpp"
#include "program/field_parts.hpp"
#include "program/region_compiler.hpp"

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

}  // namespace

template <int Dim>
auto HaloPlanner<Dim>::pattern(HaloOptions<Dim> const& widths, Selection const& selection,
                               Centrings const& centring) -> SharedPattern {
  GhostSet<Dim> const ghosts(widths, selection);
  auto const matches = [&](Known const& known) {
    return known.ghosts == ghosts && known.centring == centring;
  };
  auto const make = [&] {
    return Known{ghosts, centring,
                 std::make_shared<Pattern<Dim>>(
                     Pattern<Dim>::halo(layout, rank, widths, centring, selection))};
  };
  return patterns_
      .find_or_add(Hash().add(ghosts.outer.low, ghosts.outer.high).value(), matches, make)
      .pattern;
}

template <int Dim>
auto HaloPlanner<Dim>::pattern_for(FieldRef const& field, Selection const& selection)
    -> SharedPattern {
  return pattern(options_for(field), selection, centring_of<Dim>(field));
}

template <int Dim>
GhostSet<Dim> HaloPlanner<Dim>::ghosts_of(FieldRef const& field, Selection const& selection) const {
  GhostSet<Dim> const ghosts(options_for(field), selection);
  Ghosts<Dim> const stored = first_axes<Dim>(boxes_in(field).ghosts);
  for (int d = 0; d < Dim; ++d)
    if (stored.low[d] < ghosts.outer.low[d] || stored.high[d] < ghosts.outer.high[d])
      fail(naming(halo_call, field), " stores ghosts ", stored, ", but the halo exchanges ",
           ghosts.outer, "; store more, or give the field .exchanged if it needs fewer");
  return ghosts;
}

template <int Dim>
CopyProgram HaloPlanner<Dim>::ghosts(Fields fields, Selection const& selection, Operation operation,
                                     MessageFormat const& format) {
  check_boxes_of(fields);
  bool const may_sweep = format.on_host && operation == Operation::fill &&
                         selection == Selection{.components = selection.components};
  std::list<std::vector<Pattern<Dim>>> made;
  std::list<SharedPattern> held;
  std::array<std::vector<Transfer<Dim>>, Dim> sweeps;
  std::vector<Transfer<Dim>> transfers;
  for (int f = 0; f < std::ssize(fields); ++f) {
    GhostSet<Dim> const exchanged = ghosts_of(fields[f], selection);
    std::string const description = layout.ranks() > 1 ? exchanged.description() : "";
    HaloOptions<Dim> const widths = options_for(fields[f]);
    auto& steps = made.emplace_back();
    if (may_sweep) steps = fill_in_steps(layout, rank, widths, shape_in(fields[f]));
    if (steps.empty()) {
      transfers.push_back({held.emplace_back(pattern_for(fields[f], selection)).get(), f, f,
                           description, widths.ghosts});
    } else {
      for (int s = 0; s + 1 < std::ssize(steps); ++s) sweeps[s].push_back({&steps[s], f, f});
      transfers.push_back({&steps.back(), f, f, description + ", swept on a host", widths.ghosts});
    }
  }
  CompileOptions const compiling = options_of(selection, format, operation);
  CopyProgram program = compile_regions<Dim>(fields, transfers, compiling);
  for (auto const& sweep : sweeps)
    if (!sweep.empty())
      program.tables.sweeps.push_back(compile_regions<Dim>(fields, sweep, compiling).tables.local);
  return program;
}

template <int Dim>
CopyProgram HaloPlanner<Dim>::shared_nodes(Fields fields, Selection const& selection, Agreement how,
                                           MessageFormat const& format) const {
  check_boxes_of(fields);
  CompileOptions compiling = options_of(
      selection, format, how == Agreement::owner_wins ? Operation::fill : Operation::sum);
  compiling.description = " on shared nodes";
  compiling.average = how == Agreement::average;
  if (compiling.average) compiling.description += ", averaged,";
  compiling.format.as_floats = false;  // or the copies would not be equal
  std::list<Pattern<Dim>> made;
  std::vector<Transfer<Dim>> transfers;
  for (int f = 0; f < std::ssize(fields); ++f) {
    Centrings const centring = centring_of<Dim>(fields[f]);
    if (centring == Centrings())
      fail(naming("selvage::Halo::agree", fields[f]), " is cell-centred, and so shares no nodes");
    transfers.push_back(
        {&made.emplace_back(Pattern<Dim>::shared_nodes(layout, rank, centring)), f, f});
  }
  return compile_regions<Dim>(fields, transfers, compiling);
}

template <int Dim>
CopyProgram HaloPlanner<Dim>::boundaries(Fields fields, Selection const& selection,
                                         std::span<BoundaryRule const> rules) const {
  check_boxes_of(fields);
  CopyProgram program = begin_program(options_of(selection, {}, Operation::fill), fields.size());
  for (int f = 0; f < std::ssize(fields); ++f) {
    OpenSides<Dim> const sides{layout, rank, ghosts_of(fields[f], selection),
                               centring_of<Dim>(fields[f]), ghosts_of(fields[f], {}).outer};
    sides.compile(program, fields[f], f, rules, selection.components);
  }
  return program;
}

template <int Dim>
void HaloPlanner<Dim>::check_boxes_of(Fields fields) const {
  auto const boxes = layout.boxes_of(rank);
  for (FieldRef const& field : fields) check_boxes<Dim>(halo_call, field, boxes);
}

template <int Dim>
HaloOptions<Dim> HaloPlanner<Dim>::options_for(FieldRef const& field) const {
  HaloOptions<Dim> narrowed = options;
  auto const& exchanged = boxes_in(field).exchanged;
  for (int d = 0; d < Dim; ++d) {
    narrowed.ghosts.low[d] = std::min(options.ghosts.low[d], exchanged.low[d]);
    narrowed.ghosts.high[d] = std::min(options.ghosts.high[d], exchanged.high[d]);
  }
  return narrowed;
}

template class HaloPlanner<1>;
template class HaloPlanner<2>;
template class HaloPlanner<3>;
template class HaloPlanner<4>;

}  // namespace selvage::detail
