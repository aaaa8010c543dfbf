#include "program/field_parts.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace selvage::detail {
namespace {

std::vector<ComponentRun> each_component(FieldShape const& shape) {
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

void refuse_repeats(char const* call, Operation operation, std::span<FieldRef const> fields) {
  if (operation != Operation::sum) return;
  for (std::size_t f = 1; f < fields.size(); ++f) {
    auto const is_same = [&field = fields[f]](FieldRef const& other) {
      if (!field || !other || FieldAccess::data(field) != FieldAccess::data(other)) return false;
      FieldShape const& shape = shape_in(field);
      if (shape.one_view_a_box) return FieldAccess::info(field) == FieldAccess::info(other);
      // Empty Views may well have the same address.
      bool const is_empty = shape.entries.along < 0 ? shape.placements.empty()
                                                    : std::ranges::min(shape.entries.extents) == 0;
      return !is_empty && shape == shape_in(other);
    };
    if (std::ranges::any_of(fields.first(f), is_same))
      fail(naming(call, fields[f]), " is passed twice, so a sum would add its ghosts twice");
  }
}

std::vector<Batch> batches_of(char const* call, FieldRef const& to, FieldRef const& from,
                              std::span<int const> chosen,
                              std::function<bool(int, int)> const& alike) {
  // A field with no box on this rank has no say, since it may be an empty View.
  bool const has_to = !shape_in(to).placements.empty();
  bool const has_from = !shape_in(from).placements.empty();
  if (!has_to && !has_from) return {};
  auto const targets = each_component(shape_in(has_to ? to : from));
  auto const sources = each_component(shape_in(has_from ? from : to));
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

std::array<std::complex<double>, max_dimension> factors_of(FieldShape const& shape, int component) {
  std::array<std::complex<double>, max_dimension> by_axis{1, 1, 1, 1};
  for (WrapFactor const& each : shape.factors)
    if (each.components.empty() || std::ranges::count(each.components, component) > 0)
      by_axis[each.axis] *= each.value;
  return by_axis;
}

// By repeated squaring, so that a sign stays exact.
std::complex<double> factor_after(FieldShape const& shape, int component,
                                  std::span<int const> wraps) {
  std::complex<double> product = 1;
  auto const factors = factors_of(shape, component);
  for (std::size_t d = 0; d < wraps.size(); ++d) {
    std::complex<double> base = wraps[d] < 0 ? 1.0 / factors[d] : factors[d];
    for (auto power = std::abs(std::int64_t{wraps[d]}); power > 0; power /= 2, base *= base)
      if (power % 2 == 1) product *= base;
  }
  return product;
}

Action action_for(CopyProgram& program, Op op, Element const& element, End const& to,
                  End const& from, std::complex<double> constant) {
  bool const needs_constant = constant != 1.0 || op == Op::set_to_constant;
  if (op == Op::assign && !needs_constant && to.scalar_bytes == from.scalar_bytes) return {};
  Action action{op, scalars_of(element.kind, to.scalar_bytes, from.scalar_bytes)};
  if (!needs_constant) return action;

  auto& constants = program.constants;
  auto const index =
      std::find(constants.begin() + 1, constants.end(), constant) - constants.begin();
  if (std::cmp_greater(index, std::numeric_limits<std::uint16_t>::max()))
    fail("selvage: an exchange may use 65535 different factors and constants, and this has more");
  if (index == std::ssize(constants)) constants.push_back(constant);
  action.constant = static_cast<std::uint16_t>(index);
  return action;
}

}  // namespace selvage::detail
