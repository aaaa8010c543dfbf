#include "program/constant_formulas.hpp"

#include "program/field_parts.hpp"
#include "program/wall_rules.hpp"

#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace selvage::detail {
namespace {

bool applies_to(WrapFactor const& factor, int component) {
  return factor.components.empty() || std::ranges::count(factor.components, component) > 0;
}

// By repeated squaring, so that a sign stays exact.
std::complex<double> factor_after(FieldShape const& shape, int component, int axis, double wraps) {
  std::complex<double> base = 1;
  for (WrapFactor const& factor : shape.factors)
    if (factor.axis == axis && applies_to(factor, component)) base *= factor.value;
  if (wraps < 0) base = 1.0 / base;

  std::complex<double> product = 1;
  for (double power = std::abs(wraps); power > 0; base *= base) {
    if (std::fmod(power, 2) == 1) product *= base;
    power = std::floor(power / 2);
  }
  return product;
}

std::complex<double> factor_after(FieldShape const& shape, int component,
                                  std::array<int, max_dimension> const& wraps) {
  std::complex<double> product = 1;
  for (int d = 0; d < max_dimension; ++d)
    if (wraps[d] != 0) product *= factor_after(shape, component, d, wraps[d]);
  return product;
}

std::complex<double> value_of(WallProduct const& product, std::span<BoundaryRule const> rules) {
  double weight = product.weight.scale;
  for (auto const& [rule, distance, of_value] : product.weight.robins)
    weight *= (of_value ? 1 : -robin_divisor(rules[rule], -distance)) /
              robin_divisor(rules[rule], distance);
  return product.rule < 0 ? weight : weight * rules[product.rule].value;
}

/// A distance along a ring.
struct RingShift {
  RingShift(double shift, double length) : whole(std::floor(shift)), fraction(shift - whole) {
    if (fraction == 1) {  // as it is just below 0
      whole += 1;
      fraction = 0;
    }
    double const all = std::exchange(whole, std::fmod(whole, length));
    if (whole < 0) whole += length;
    rings = (all - whole) / length;
  }

  double whole;
  double fraction;
  double rings;
};

std::complex<double> value_of(ConstantFormula const& formula, ExchangeArguments const& arguments) {
  using enum ConstantFormula::Kind;
  if (formula.kind == number) return formula.scale;
  if (formula.kind == offset) return formula.scale * arguments.roles[formula.field].offset;
  if (formula.kind == weight) return formula.scale * arguments.roles[formula.field].weight;
  if (formula.kind == walls) {
    std::complex<double> sum = value_of(formula.products[0], arguments.roles[formula.field].rules);
    for (WallProduct const& product : std::span(formula.products).subspan(1))
      sum += value_of(product, arguments.roles[formula.field].rules);
    return sum;
  }
  if (formula.kind == wraps)
    return formula.scale * factor_after(shape_in(arguments.fields[formula.field]),
                                        formula.component, formula.wraps);

  RingShift const shift(formula.scale * arguments.shear->shift, formula.ring_length);
  if (formula.kind == shear_shift) return {shift.whole, shift.fraction};
  FieldShape const& shape = shape_in(arguments.fields[formula.field]);
  return factor_after(shape, formula.component, formula.wraps) *
         factor_after(shape, formula.component, arguments.shear->axes.along, shift.rings);
}

}  // namespace

ConstantFormula ConstantFormula::of_wraps(FieldShape const& shape, int field, int component,
                                          std::span<int const> wraps) {
  ConstantFormula formula{.kind = Kind::wraps, .field = field, .component = component};
  bool only_signs = true;
  for (WrapFactor const& factor : shape.factors) {
    if (!applies_to(factor, component) || factor.axis >= std::ssize(wraps) ||
        wraps[factor.axis] == 0)
      continue;
    formula.wraps[factor.axis] = wraps[factor.axis];
    only_signs &= is_sign(factor);
  }
  if (!only_signs) return formula;
  if (formula.wraps == ConstantFormula().wraps) return {};
  return {.scale = factor_after(shape, component, formula.wraps).real()};
}

ConstantFormula ConstantFormula::of_walls(int field, std::vector<WallProduct> products) {
  if (products.size() == 1 && products[0].rule < 0 && products[0].weight.robins.empty())
    return {.scale = products[0].weight.scale};
  return {.kind = Kind::walls, .field = field, .products = std::move(products)};
}

bool have_same_factors(FieldShape const& shape, int component, int other) {
  return std::ranges::all_of(shape.factors, [&](WrapFactor const& factor) {
    return applies_to(factor, component) == applies_to(factor, other);
  });
}

Digests::Digests(ExchangeArguments const& arguments) {
  Hash hash;
  // Adding 0 makes -0 like 0, as it is to a user.
  for (FieldRef const& field : arguments.fields)
    for (WrapFactor const& factor : shape_in(field).factors)
      hash.add(factor.value + std::complex(0.0, 0.0));
  if (arguments.shear != nullptr) hash.add(std::complex(arguments.shear->shift + 0.0));
  if (arguments.slide.cells != 0) hash.add(arguments.slide.cells);
  agreed = hash.value();

  for (Role const& role : arguments.roles) {
    if (role.weight != 1) hash.add(&role - arguments.roles.data(), std::complex(role.weight));
    if (role.offset_component) hash.add(std::complex(role.offset));
    for (BoundaryRule const& rule : role.rules)
      if (takes_value(rule.condition)) hash.add(rule.value, std::complex(rule.a, rule.b));
  }
  all = hash.value();
}

std::uint16_t ConstantFormulas::add_in_turn(std::vector<ConstantFormula> const& formulas) {
  if (auto const known = numbers_.find(formulas); known != numbers_.end()) return known->second;
  if (formulas_.size() + formulas.size() > std::numeric_limits<std::uint16_t>::max())
    fail("selvage: an exchange may use 65535 different factors and constants, and this has more");
  auto const number = static_cast<std::uint16_t>(formulas_.size() + 1);
  formulas_.insert(formulas_.end(), formulas.begin(), formulas.end());
  numbers_.emplace(formulas, number);
  return number;
}

void ConstantFormulas::evaluate(ExchangeArguments const& arguments,
                                std::vector<Constant>& constants) const {
  constants.resize(formulas_.size());
  std::ranges::transform(formulas_, constants.begin(), [&](ConstantFormula const& formula) {
    std::complex<double> const value = value_of(formula, arguments);
    return Constant{value.real(), value.imag()};
  });
}

}  // namespace selvage::detail
