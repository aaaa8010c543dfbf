#include "program/constant_formulas.hpp"

#include "program/field_parts.hpp"

#include <selvage/core/detail/hash.hpp>

#include <algorithm>
#include <limits>

namespace selvage::detail {
namespace {

bool applies_to(WrapFactor const& factor, int component) {
  return factor.components.empty() || std::ranges::count(factor.components, component) > 0;
}

// By repeated squaring, so that a sign stays exact.
std::complex<double> factor_after(FieldShape const& shape, int component,
                                  std::span<int const> wraps) {
  std::array<std::complex<double>, max_dimension> by_axis{1, 1, 1, 1};
  for (WrapFactor const& factor : shape.factors)
    if (applies_to(factor, component)) by_axis[factor.axis] *= factor.value;

  std::complex<double> product = 1;
  for (std::size_t d = 0; d < wraps.size(); ++d) {
    std::complex<double> base = wraps[d] < 0 ? 1.0 / by_axis[d] : by_axis[d];
    for (auto power = std::abs(std::int64_t{wraps[d]}); power > 0; power /= 2, base *= base)
      if (power % 2 == 1) product *= base;
  }
  return product;
}

}  // namespace

ConstantFormula ConstantFormula::of_wraps(FieldShape const& shape, int field, int component,
                                          std::span<int const> wraps) {
  ConstantFormula formula{.field = field, .component = component};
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

bool have_same_factors(FieldShape const& shape, int component, int other) {
  return std::ranges::all_of(shape.factors, [&](WrapFactor const& factor) {
    return applies_to(factor, component) == applies_to(factor, other);
  });
}

std::uint64_t ExchangeArguments::digest() const {
  Hash hash;
  // Adding 0 makes -0 like 0, as it is to a user.
  for (FieldRef const& field : fields)
    for (WrapFactor const& factor : shape_in(field).factors)
      hash.add(factor.value + std::complex(0.0, 0.0));
  for (std::complex<double> const value : values) hash.add(value);
  return hash.value();
}

std::uint16_t ConstantFormulas::add(ConstantFormula const& formula) {
  if (auto const known = numbers_.find(formula); known != numbers_.end()) return known->second;
  if (numbers_.size() == std::numeric_limits<std::uint16_t>::max())
    fail("selvage: an exchange may use 65535 different factors and constants, and this has more");
  auto const number = static_cast<std::uint16_t>(numbers_.size() + 1);
  numbers_.emplace(formula, number);
  return number;
}

void ConstantFormulas::evaluate(ExchangeArguments const& arguments,
                                std::vector<Constant>& constants) const {
  constants.resize(numbers_.size());
  for (auto const& [formula, number] : numbers_) {
    std::complex<double> result = formula.scale;
    if (formula.value >= 0) result = formula.scale * arguments.values[formula.value];
    if (formula.field >= 0)
      result =
          factor_after(shape_in(arguments.fields[formula.field]), formula.component, formula.wraps);
    constants[number - 1] = {result.real(), result.imag()};
  }
}

}  // namespace selvage::detail
