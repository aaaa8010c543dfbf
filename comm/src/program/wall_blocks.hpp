#pragma once

#include "pattern/wall_tracer.hpp"
#include "program/box_sums.hpp"
#include "program/field_parts.hpp"
#include "program/wall_program.hpp"

#include <algorithm>
#include <vector>

namespace selvage::detail {

/// The blocks for one batch of a field's components.
template <int Dim>
class WallBlocks {
 public:
  /// They go to `stage`, which is one of the program's.
  WallBlocks(CopyProgram& program, Launches& stage, WalledField<Dim> const& walled,
             CompileOptions const& options, ComponentRun const& components)
      : program_(program),
        blocks_(stage[walled.index / fields_per_launch]),
        walled_(walled),
        shape_(shape_in(walled.field)),
        components_(components),
        sums_(program, shape_.element, options),
        ghost_(position_for(centring_of<Dim>(walled.field))),
        unpaired_(blocks_.size()) {}

  /// The next calls are for the array that has its point `corner` at `end`.
  void begin_array(End const& end, Point<Dim> const& corner) {
    array_ = end;
    corner_ = corner;
  }

  /// A ghost takes its terms in one group of blocks.
  void set(Box<Dim> const& region, WallTerms<Dim> const& traced) {
    End const to = end_at(ghost_, region.lo);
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
      terms.push_back({sources.empty() ? to : end_at(sources[0].at, region.lo), action});
      sources = sources.subspan(sources.empty() ? 0 : 1);
    }
    for (auto const& source : sources) add_term(end_at(source.at, region.lo), source.weight);

    if (terms.size() > 1 && terms[0].action.op == Op::copy)
      terms[0].action = {Op::assign, action_for(program_, Op::add, shape_.element, to, to).scalars};
    append_blocks(blocks_, to, counts_of(region, components_.count), terms);
  }

  /// Adds the ghosts to each point that they are made of, with the same weight.
  void fold(Probe<Dim>& probe, WallTerms<Dim> const& traced) {
    // Layers that share a source would race for it.
    for (auto const& source : traced.sources)
      for (int d = 0; d < Dim; ++d)
        if (source.at[d].slope == 0) probe.pin(ghost_[d]);

    Box<Dim> const& region = probe.region();
    for (auto const& source : traced.sources) {
      End from = end_at(ghost_, region.lo);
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
    auto& blocks = blocks_;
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
        std::ranges::rotate(pair.subspan(1, other - first), pair.subspan(other - first).begin());
        for (BlockCopy& block : pair.first(2))
          if (block.action.op == Op::copy)
            block.action = {Op::assign,
                            element.bytes == sizeof(double) ? Scalars::f64 : Scalars::f32};
        pair[0].grouping = Grouping::begins_pair;
        pair[1].grouping = Grouping::continues;
      }
    }
  }

  void end_folds() { sums_.append(blocks_, array_, corner_, components_.count); }

 private:
  ConstantFormula formula_of(WallWeight const& weight) const {
    return ConstantFormula::of_walls(walled_.index, {{weight}});
  }

  /// The points that a position takes, as the ghost goes on from `corner`.
  End end_at(Position<Dim> const& position, Point<Dim> const& corner) const {
    Point<Dim> first{};
    for (int d = 0; d < Dim; ++d) first[d] = index_at(position[d], corner);
    End end = moved(array_, first - corner_);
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
      double const half_a_cell = walled_.cell_size[d] / 2;
      patch.first[d] =
          static_cast<double>(at.offset + std::int64_t{at.slope} * region.lo[d]) * half_a_cell;
      patch.steps[d] = at.slope * half_a_cell;
      if (at.slope == 0) continue;
      patch.extents[d] = region.extent(d);
      end.strides[d] = std::exchange(bytes, bytes * region.extent(d));
    }
    program_.tables.scratch_bytes += bytes;

    auto& patches = program_.tables.edges.patches;
    if (std::ssize(patches) <= walled_.index) patches.resize(walled_.index + 1);
    patches[walled_.index].push_back(patch);
    return end;
  }

  CopyProgram& program_;
  std::vector<BlockCopy>& blocks_;
  WalledField<Dim> const& walled_;
  FieldShape const& shape_;
  ComponentRun components_;
  BoxSums<Dim> sums_;
  Position<Dim> ghost_;
  std::size_t unpaired_;
  End array_;
  Point<Dim> corner_{};
};

}  // namespace selvage::detail
