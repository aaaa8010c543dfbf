#include "program/wall_program.hpp"

#include "pattern/wall_tracer.hpp"
#include "program/field_parts.hpp"
#include "program/wall_blocks.hpp"
#include "program/wall_rules.hpp"

#include <algorithm>
#include <vector>

namespace selvage::detail {

namespace {

template <int Dim>
WallTracer<Dim> tracer_for(WalledField<Dim> const& walled, char const* call, int component) {
  return {walled.seams,      centring_of<Dim>(walled.field), walled.readable,
          walled.role.rules, {walled.role.rules, component}, naming(call, walled.field),
          walled.cell_size};
}

template <int Dim>
Box<Dim> with_ghosts(WalledField<Dim> const& walled, int id) {
  return points_of(walled.seams.layout().box(id), centring_of<Dim>(walled.field))
      .grow(walled.ghosts.outer);
}

/// Calls `visit(probe, terms)` for each piece of a box's ghosts in `window` that has a rule.
template <int Dim, class Visit>
void trace_box(WalledField<Dim> const& walled, WallTracer<Dim> const& tracer, int id,
               Box<Dim> const& window, Visit const& visit) {
  Box<Dim> const own = points_of(walled.seams.layout().box(id), centring_of<Dim>(walled.field));
  for (Box<Dim> const& region : walled.ghosts.regions_around(own)) {
    probe_all(region.intersect(window), [&](Probe<Dim>& probe) {
      if (auto const terms = tracer.trace(probe, id)) visit(probe, *terms);
    });
  }
}

/// A host takes a large box in slabs across its slowest axis. Each thread then has a like share of
/// every wall, in the planes that it has in the user's kernels.
template <int Dim>
std::vector<Box<Dim>> slabs_of(WalledField<Dim> const& walled, int id) {
  constexpr std::int64_t ghosts_in_a_slab = 4096;
  Box<Dim> rest = with_ghosts(walled, id);
  auto const& strides = boxes_in(walled.field).placements[walled.seams.layout().slot(id)].strides;
  auto const axis =
      static_cast<int>(std::max_element(strides.begin(), strides.begin() + Dim) - strides.begin());
  std::int64_t const ghosts = rest.size() - walled.seams.layout().box(id).size();

  std::vector<Box<Dim>> slabs;
  for (auto left = static_cast<int>(std::clamp<std::int64_t>(ghosts / ghosts_in_a_slab, 1, 8));
       left > 0; --left) {
    auto const [slab, above] = rest.split(axis, rest.lo[axis] + rest.extent(axis) / left);
    slabs.push_back(slab);
    rest = above;
  }
  return slabs;
}

template <int Dim>
void compile_batch(CopyProgram& program, WalledField<Dim> const& walled,
                   CompileOptions const& options, ComponentRun const& components) {
  WallTracer<Dim> const tracer = tracer_for(walled, options.call, components.number);
  Launches& stage =
      options.operation == Operation::sum ? program.tables.sweeps.back() : program.tables.walls;
  WallBlocks<Dim> blocks(program, stage, walled, options, components);
  Layout<Dim> const& layout = walled.seams.layout();
  for (int const id : layout.ids_of(walled.rank)) {
    if (!tracer.may_meet_walls(id)) continue;
    blocks.begin_array(
        end_in<Dim>(shape_in(walled.field), walled.index, layout.slot(id), {}, components),
        layout.box(id).lo);
    auto const set = [&](Probe<Dim>& probe, WallTerms<Dim> const& terms) {
      blocks.set(probe.region(), terms);
    };
    auto const fold = [&](Probe<Dim>& probe, WallTerms<Dim> const& terms) {
      blocks.fold(probe, terms);
    };

    if (options.operation == Operation::sum) {
      trace_box(walled, tracer, id, with_ghosts(walled, id), fold);
      blocks.end_folds();
    } else if (options.format.on_host) {
      for (Box<Dim> const& slab : slabs_of(walled, id)) {
        trace_box(walled, tracer, id, slab, set);
        blocks.pair_reflections();
      }
    } else {
      trace_box(walled, tracer, id, with_ghosts(walled, id), set);
    }
  }
}

/// Every rank looks at every thin box, so that all throw alike and none waits for a message.
template <int Dim>
void check_thin_boxes(WalledField<Dim> const& walled, CompileOptions const& options) {
  std::vector<RulesByFace<Dim>> seen;
  for (ComponentRun const& single : each_component(boxes_in(walled.field))) {
    RulesByFace<Dim> const by_face(walled.role.rules, single.number);
    if (std::ranges::count(seen, by_face) > 0 ||
        (!options.components.empty() && std::ranges::count(options.components, single.number) == 0))
      continue;
    seen.push_back(by_face);
    WallTracer<Dim> const tracer = tracer_for(walled, options.call, single.number);
    for (int id = 0; id < walled.seams.layout().size(); ++id)
      if (tracer.may_be_too_thin(id) && tracer.may_meet_walls(id))
        trace_box(walled, tracer, id, with_ghosts(walled, id), [](auto&, auto&) {});
  }
}

}  // namespace

template <int Dim>
void compile_walls(CopyProgram& program, WalledField<Dim> const& walled,
                   CompileOptions const& options) {
  bool const folds = options.operation != Operation::fill;
  if (folds && options.operation != Operation::sum)
    fail(naming(options.call, walled.field), " has walls, which a min or max cannot fold back");
  if (walled.ghosts.parity != Parity::all)
    fail(options.call, ": boundaries cannot be selected by parity");
  check_scalars(walled.field, options);
  check_wall_rules(options.call, walled.field, walled.role, Dim);
  check_thin_boxes(walled, options);

  if (folds && program.tables.sweeps.empty()) program.tables.sweeps.emplace_back();
  (folds ? program.tables.sweeps.back() : program.tables.walls).resize(program.tables.pack.size());

  // A host's pairs have no level to spare for components that lie in planes of their own.
  auto const& placements = boxes_in(walled.field).placements;
  bool const are_apart =
      options.format.on_host && !folds && Dim > 2 && !placements.empty() &&
      placements[0].component_strides[0] > std::ranges::max(placements[0].strides);
  auto const are_alike = [&, rules = walled.role.rules](int a, int b) {
    return walled.role.values.function == nullptr && !are_apart &&
           RulesByFace<Dim>(rules, a) == RulesByFace<Dim>(rules, b);
  };
  for (Batch const& batch :
       batches_of(options.call, walled.field, walled.field, options.components, are_alike)) {
    compile_batch(program, walled, options, batch.to);
  }
}

template <int Dim>
void compile_store_walls(CopyProgram& program, WalledField<Dim> const& walled,
                         std::span<WalledStore<Dim> const> stores, bool on_all_sides,
                         CompileOptions const& options) {
  if (stores.empty()) return;
  program.tables.store_walls.resize(program.tables.pack.size());
  auto const given = walled.role.rules;
  std::vector<BoundaryRule> rules(given.begin(), given.end());
  rules.push_back({Condition::zero_gradient});
  int const otherwise = on_all_sides ? static_cast<int>(given.size()) : -1;

  auto const centring = centring_of<Dim>(walled.field);
  Box<Dim> const inside = points_of(walled.seams.layout().domain(), centring);
  auto const are_alike = [&](int a, int b) {
    return walled.role.values.function == nullptr &&
           RulesByFace<Dim>(given, a) == RulesByFace<Dim>(given, b);
  };
  int first = 0;
  for (Batch const& batch : batches_of(options.call, walled.field, walled.field, {}, are_alike)) {
    WallTracer<Dim> const tracer(walled.seams, centring, walled.readable, rules,
                                 {given, batch.to.number, otherwise},
                                 naming(options.call, walled.field), walled.cell_size);
    WallBlocks<Dim> blocks(program, program.tables.store_walls, walled, options, batch.to);
    for (WalledStore<Dim> const& store : stores) {
      blocks.begin_array(moved(store.first, Point<Dim>{}, first), store.points.lo);
      for (Box<Dim> const& outside : store.points.subtract(inside))
        probe_all(outside, [&](Probe<Dim>& probe) {
          if (auto const terms = tracer.trace_in(probe, store.id, store.points))
            blocks.set(probe.region(), *terms);
        });
    }
    first += batch.to.count;
  }
}

template void compile_walls(CopyProgram&, WalledField<1> const&, CompileOptions const&);
template void compile_walls(CopyProgram&, WalledField<2> const&, CompileOptions const&);
template void compile_walls(CopyProgram&, WalledField<3> const&, CompileOptions const&);
template void compile_walls(CopyProgram&, WalledField<4> const&, CompileOptions const&);

template void compile_store_walls(CopyProgram&, WalledField<1> const&,
                                  std::span<WalledStore<1> const>, bool, CompileOptions const&);
template void compile_store_walls(CopyProgram&, WalledField<2> const&,
                                  std::span<WalledStore<2> const>, bool, CompileOptions const&);
template void compile_store_walls(CopyProgram&, WalledField<3> const&,
                                  std::span<WalledStore<3> const>, bool, CompileOptions const&);

}  // namespace selvage::detail
