#include "program/field_parts.hpp"

#include <selvage/core/detail/cache_line.hpp>

#include <algorithm>
#include <bit>

namespace selvage::detail {
namespace {

Scalars scalars_of(ScalarKind kind, std::int64_t to_bytes, std::int64_t from_bytes) {
  bool const real = kind == ScalarKind::real;
  if (to_bytes < from_bytes) return real ? Scalars::f32_from_f64 : Scalars::c32_from_c64;
  if (to_bytes > from_bytes) return real ? Scalars::f64_from_f32 : Scalars::c64_from_c32;
  if (real) return to_bytes == sizeof(float) ? Scalars::f32 : Scalars::f64;
  if (kind == ScalarKind::complex)
    return to_bytes == 2 * sizeof(float) ? Scalars::c32 : Scalars::c64;
  Scalars const smallest = kind == ScalarKind::signed_integer ? Scalars::i8 : Scalars::u8;
  return static_cast<Scalars>(static_cast<int>(smallest) +
                              std::countr_zero(static_cast<unsigned>(to_bytes)));
}

}  // namespace

std::vector<ComponentRun> each_component(BoxShape const& shape) {
  std::vector<ComponentRun> singles;
  for (ComponentRun const& run : shape.components) {
    for (int i = 0; i < run.count; ++i) {
      ComponentRun& single =
          singles.emplace_back(ComponentRun{run.first, 1, 1, run.number + i * run.step});
      single.first[0] += i * run.step;
    }
  }
  return singles;
}

ComponentRun part_of(ComponentRun run, int first, int count) {
  run.first[0] += first * run.step;
  run.number += first * run.step;
  run.count = count;
  return run;
}

std::vector<Batch> batches_of(char const* call, FieldRef const& to, FieldRef const& from,
                              std::span<int const> chosen,
                              std::function<bool(int, int)> const& alike) {
  // A field with no box on this rank has no say, since it may be an empty View.
  bool const has_to = !boxes_in(to).placements.empty();
  bool const has_from = !boxes_in(from).placements.empty();
  if (!has_to && !has_from) return {};
  auto const targets = each_component(boxes_in(has_to ? to : from));
  auto const sources = each_component(boxes_in(has_from ? from : to));
  if (targets.size() != sources.size())
    fail(naming(call, to), " has ", targets.size(), " components, but \"", from.label(), "\" has ",
         sources.size());
  for (int const number : chosen)
    if (!std::ranges::binary_search(targets, number, {}, &ComponentRun::number))
      fail(naming(call, to), " has no component ", number, " to exchange");

  std::vector<Batch> batches;
  for (std::size_t c = 0; c < targets.size(); ++c) {
    if (!chosen.empty() && std::ranges::find(chosen, targets[c].number) == chosen.end()) continue;
    if (!batches.empty() && alike(batches.back().to.number, targets[c].number)) {
      auto const longer_to = batches.back().to.extended_by(targets[c]);
      auto const longer_from = batches.back().from.extended_by(sources[c]);
      if (longer_to && longer_from) {
        batches.back() = {*longer_to, *longer_from};
        continue;
      }
    }
    batches.push_back({targets[c], sources[c]});
  }
  return batches;
}

std::vector<Pass> passes_of(BoxShape const& shape, std::span<Batch const> batches, bool on_host) {
  constexpr double most_bytes_a_box = 128 * 1024;
  int components = 0;
  for (Batch const& batch : batches) components += batch.to.count;
  bool may_split = on_host && components > 1 && shape.placements.size() > 2;
  double bytes = 0;  // of one component of all boxes, at most
  for (std::size_t b = 0; may_split && b < shape.placements.size(); ++b) {
    Placement const& box = shape.placements[b];
    may_split = box.component_strides[0] > std::ranges::max(box.strides);
    bytes += static_cast<double>(box.component_strides[0]);
  }
  double const fitting =
      may_split ? most_bytes_a_box * static_cast<double>(shape.placements.size()) / bytes
                : components;
  auto const at_a_time = static_cast<int>(std::clamp<double>(fitting, 1, std::max(components, 1)));

  std::vector<Pass> passes;
  int room = 0;
  for (std::size_t b = 0; b < batches.size(); ++b) {
    for (int first = 0; first < batches[b].to.count;) {
      if (room == 0) {
        passes.emplace_back();
        room = at_a_time;
      }
      int const count = std::min(room, batches[b].to.count - first);
      passes.back().push_back(
          {b,
           first,
           {part_of(batches[b].to, first, count), part_of(batches[b].from, first, count)}});
      first += count;
      room -= count;
    }
  }
  return passes;
}

End scratch_end(CopyProgram& program, std::int64_t element_bytes, std::int64_t scalar_bytes) {
  std::size_t& used = program.tables.scratch_bytes;
  used += -used % cache_line_bytes;
  return {in_scratch, 0, static_cast<std::int64_t>(used), {}, element_bytes, scalar_bytes};
}

Action action_for(CopyProgram& program, Op op, Element const& element, End const& to,
                  End const& from, ConstantFormula const& constant) {
  bool const needs_constant = !constant.is_one() || op == Op::set_to_constant;
  if (op == Op::assign && !needs_constant && to.scalar_bytes == from.scalar_bytes) return {};
  return {op, scalars_of(element.kind, to.scalar_bytes, from.scalar_bytes),
          needs_constant ? program.constants.add(constant) : std::uint16_t{0}};
}

void append_copy(CopyProgram& program, Launches& stage, Element const& element,
                 CopyEnds const& ends, Op op, ConstantFormula const& constant) {
  Term const term{ends.from, action_for(program, op, element, ends.to, ends.from, constant)};
  append_blocks(stage[launch_of(ends.to, ends.from)], ends.to, ends.counts, {&term, 1});
}

}  // namespace selvage::detail
