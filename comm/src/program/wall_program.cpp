#include "program/wall_program.hpp"

#include "pattern/wall_tracer.hpp"
#include "program/box_sums.hpp"
#include "program/field_parts.hpp"
#include "program/wall_rules.hpp"

#include <algorithm>
#include <vector>

namespace selvage::detail {

namespace {

/// The blocks for one batch of a field's components.
template <int Dim>
class WallBlocks {
 public:
  WallBlocks(CopyProgram& program, WalledField<Dim> const& walled, CompileOptions const& options,
             ComponentRun const& components)
      : program_(program),
        walled_(walled),
        shape_(shape_in(walled.field)),
        components_(components),
        sums_(program, shape_.element, options),
        ghost_(position_for(centring_of<Dim>(walled.field))),
        unpaired_(program.tables.walls.empty() ? 0 : blocks_in(program.tables.walls).size()) {}

  /// A ghost takes its terms in one group of blocks.
  void set(int id, Box<Dim> const& region, WallTerms<Dim> const& traced) {
    End const to = end_at(id, ghost_, region.lo);
    std::vector<Term> terms;
    auto const add_term = [&](End const& from, WallWeight const& weight) {
      terms.push_back({from, action_for(program_, terms.empty() ? Op::assign : Op::add,
                                        shape_.element, to, from, formula_of(weight))});
    };

    std::vector<WallProduct> values;
    for (auto const& value : traced.values) {
      if (walled_.role.values.function != nullptr) {
        add_term(tabulated(value, region), value.weight);
      } else {
        values.push_back({value.weight, value.rule});
      }
    }

    std::span sources = traced.sources;
    if (!values.empty()) {
      ConstantFormula const offset = ConstantFormula::of_walls(walled_.index, values);
      Action action = action_for(program_, Op::add, shape_.element, to, to);
      action.op = sources.empty() ? Op::set_to_constant : Op::affine;
      action.constant =
          sources.empty() ? program_.constants.add(offset)
                          : program_.constants.add_in_turn({formula_of(sources[0].weight), offset});
      terms.push_back({sources.empty() ? to : end_at(id, sources[0].at, region.lo), action});
      sources = sources.subspan(sources.empty() ? 0 : 1);
    }
    for (auto const& source : sources) add_term(end_at(id, source.at, region.lo), source.weight);

    if (terms.size() > 1 && terms[0].action.op == Op::copy)
      terms[0].action = {Op::assign, action_for(program_, Op::add, shape_.element, to, to).scalars};
    append_blocks(blocks_in(program_.tables.walls), to, counts_of(region, components_.count),
                  terms);
  }

  /// Adds the ghosts to each point that they are made of, with the same weight.
  void fold(int id, Probe<Dim>& probe, WallTerms<Dim> const& traced) {
    // Layers that share a source would race for it.
    for (auto const& source : traced.sources)
      for (int d = 0; d < Dim; ++d)
        if (source.at[d].slope == 0) probe.pin(ghost_[d]);

    Box<Dim> const& region = probe.region();
    for (auto const& source : traced.sources) {
      End from = end_at(id, ghost_, region.lo);
      for (int d = 0; d < Dim; ++d) {
        if (source.at[d].slope >= 0) continue;
        from.offset += (region.extent(d) - 1) * from.strides[d];
        from.strides[d] *= -1;
      }
      sums_.add(image_of<Dim>(source.at, region),
                {from, action_for(program_, Op::add, shape_.element, from, from,
                                  formula_of(source.weight))});
    }
  }

  /// For a host, lets the reflections that have been set since the last call run in pairs.
  void pair_reflections() {
    auto& blocks = blocks_in(program_.tables.walls);
    Element const& element = shape_.element;
    auto const may_pair = [&](std::size_t b) {
      BlockCopy const& block = blocks[b];
      return element.kind == ScalarKind::real && element.scalars == 1 &&
             block.grouping == Grouping::begins_shared &&
             (b + 1 == blocks.size() || blocks[b + 1].begins_group()) &&
             block.from_field == block.to_field && block.action.op != Op::set_to_constant &&
             1 << block.to_shift == element.bytes && reflected_depth(block) > 0;
    };

    for (std::size_t first = std::exchange(unpaired_, blocks.size()); first < blocks.size();
         ++first) {
      for (std::size_t other = first + 1; may_pair(first) && other < blocks.size(); ++other) {
        if (!may_pair(other) || blocks[other].extents != blocks[first].extents ||
            !std::ranges::equal(blocks[other].to_strides, blocks[first].to_strides) ||
            reflected_depth(blocks[other]) != reflected_depth(blocks[first]))
          continue;
        auto const pair = std::span(blocks).subspan(first);
        std::ranges::rotate(pair.subspan(1, other - first), pair.begin() + (other - first));
        for (BlockCopy& block : pair.first(2))
          if (block.action.op == Op::copy)
            block.action = {Op::assign,
                            element.bytes == sizeof(double) ? Scalars::f64 : Scalars::f32};
        pair[0].grouping = Grouping::begins_pair;
        pair[1].grouping = Grouping::continues;
      }
    }
  }

  void end_folds(int id) {
    Point<Dim> const corner = walled_.seams.layout().box(id).lo;
    sums_.append(blocks_in(program_.tables.sweeps.back()), end_at(id, ghost_, corner), corner,
                 components_.count);
  }

 private:
  std::vector<BlockCopy>& blocks_in(Launches& stage) const {
    return stage[walled_.index / fields_per_launch];
  }

  ConstantFormula formula_of(WallWeight const& weight) const {
    return ConstantFormula::of_walls(walled_.index, {{weight}});
  }

  /// The points that a position takes, as the ghost goes on from `corner`.
  End end_at(int id, Position<Dim> const& position, Point<Dim> const& corner) const {
    Layout<Dim> const& layout = walled_.seams.layout();
    Point<Dim> first{};
    for (int d = 0; d < Dim; ++d) first[d] = index_at(position[d], corner);
    End end =
        end_in(shape_, walled_.index, layout.slot(id), first - layout.box(id).lo, components_);
    for (int d = 0; d < Dim; ++d) end.strides[d] *= position[d].slope / 2;
    return end;
  }

  /// Has the user's function put its values for a region in the scratch memory.
  End tabulated(typename WallTerms<Dim>::Value const& value, Box<Dim> const& region) {
    bool const is_complex = shape_.element.kind == ScalarKind::complex;
    std::int64_t const scalar_bytes = is_complex ? 2 * sizeof(double) : sizeof(double);
    End end = scratch_end(program_, shape_.element.scalars * scalar_bytes, scalar_bytes);
    WallPatch patch{{1, 1, 1, 1},
                    {},
                    {},
                    value.face,
                    components_.number,
                    end.offset,
                    static_cast<int>(shape_.element.scalars),
                    is_complex};

    std::int64_t bytes = end.element_bytes;
    for (int d = 0; d < Dim; ++d) {
      Coordinate const& at = value.at[d];
      patch.first[d] = static_cast<double>(at.offset + std::int64_t{at.slope} * region.lo[d]) / 2;
      patch.steps[d] = at.slope / 2;
      if (at.slope == 0) continue;
      patch.extents[d] = region.extent(d);
      end.strides[d] = std::exchange(bytes, bytes * region.extent(d));
    }
    program_.tables.scratch_bytes += bytes;

    auto& patches = program_.tables.edges.patches;
    patches.resize(walled_.index + 1);
    patches.back().push_back(patch);
    return end;
  }

  CopyProgram& program_;
  WalledField<Dim> const& walled_;
  FieldShape const& shape_;
  ComponentRun components_;
  BoxSums<Dim> sums_;
  Position<Dim> ghost_;
  std::size_t unpaired_;
};

template <int Dim>
WallTracer<Dim> tracer_for(WalledField<Dim> const& walled, char const* call, int component) {
  return {walled.seams,      centring_of<Dim>(walled.field), walled.readable,
          walled.role.rules, {walled.role.rules, component}, naming(call, walled.field)};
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
  WallBlocks<Dim> blocks(program, walled, options, components);
  for (int const id : walled.seams.layout().ids_of(walled.rank)) {
    if (!tracer.may_meet_walls(id)) continue;
    auto const set = [&](Probe<Dim>& probe, WallTerms<Dim> const& terms) {
      blocks.set(id, probe.region(), terms);
    };
    auto const fold = [&](Probe<Dim>& probe, WallTerms<Dim> const& terms) {
      blocks.fold(id, probe, terms);
    };

    if (options.operation == Operation::sum) {
      trace_box(walled, tracer, id, with_ghosts(walled, id), fold);
      blocks.end_folds(id);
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

template void compile_walls(CopyProgram&, WalledField<1> const&, CompileOptions const&);
template void compile_walls(CopyProgram&, WalledField<2> const&, CompileOptions const&);
template void compile_walls(CopyProgram&, WalledField<3> const&, CompileOptions const&);
template void compile_walls(CopyProgram&, WalledField<4> const&, CompileOptions const&);

}  // namespace selvage::detail
