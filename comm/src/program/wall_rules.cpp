#include "program/wall_rules.hpp"

#include "program/constant_formulas.hpp"
#include "program/field_parts.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::detail {

namespace {

bool can_hold(Element const& element, std::complex<double> number) {
  if (element.kind != ScalarKind::complex && number.imag() != 0) return false;
  bool const is_signed = element.kind == ScalarKind::signed_integer;
  if (!is_signed && element.kind != ScalarKind::unsigned_integer)
    return has_range_for(element, number);

  int const bits = static_cast<int>(8 * element.bytes / element.scalars) - (is_signed ? 1 : 0);
  double const limit = std::ldexp(1.0, std::min(63, bits));
  double const value = number.real();
  return value == std::floor(value) && value < limit && value >= (is_signed ? -limit : 0);
}

/// Whether some ghost within `widest` of a wall that the rule is for would drop out of its
/// equation.
bool is_singular(BoundaryRule const& rule, PerAxis<Centring, max_dimension> const& centring,
                 std::span<double const> cell_size, int widest) {
  if (!std::isfinite(rule.a) || !std::isfinite(rule.b)) return true;
  if (rule.a == 0) return rule.b == 0;
  for (int d = 0; d < std::ssize(cell_size); ++d) {
    double const root = std::round(-2 * rule.b / (rule.a * cell_size[d]));
    if (root == 0 || std::abs(root) > 2 * widest || !rule.axes.contains(d) ||
        rule.sides == (root < 0 ? Sides::high : Sides::low))
      continue;
    if ((static_cast<int>(root) % 2 == 0) == (centring[d] == Centring::node) &&
        robin_divisor(rule, root * cell_size[d]) == 0)
      return true;
  }
  return false;
}

}  // namespace

void check_wall_rules(char const* call, FieldRef const& field, Role const& role, int dimension) {
  ScalarKind const kind = shape_in(field).element.kind;
  bool const has_fractions = kind == ScalarKind::real || kind == ScalarKind::complex;
  auto const refuse = [&](auto const&... parts) { fail(naming(call, field), parts...); };

  for (BoundaryRule const& rule : role.rules) {
    using enum Condition;
    if (!rule.axes.is_within(dimension)) refuse(" has only axes 0 to ", dimension - 1);
    batches_of(call, field, field, rule.components, [](int, int) { return true; });
    if (rule.condition == zero_gradient || rule.condition == even ||
        rule.condition == even_about_centre)
      continue;
    if (kind == ScalarKind::unknown)
      refuse(" can take no constant or sign, since its elements are not of a known scalar type");
    if (rule.condition != constant && kind == ScalarKind::unsigned_integer)
      refuse(" is unsigned, and so cannot be odd, or take any rule that subtracts");
    if (rule.condition == robin && !has_fractions)
      refuse(" holds integers, and so takes no Robin rule");
  }
  if (role.values.function != nullptr && !has_fractions)
    refuse(" takes no function for its walls' values, since it is neither real nor complex");
  if (role.values.is_complex && kind != ScalarKind::complex)
    refuse(" is real, but the function for its walls' values is complex");
}

void check_wall_values(char const* call, FieldRef const& field, Role const& role,
                       std::span<double const> cell_size, int widest) {
  Element const& element = shape_in(field).element;
  bool const is_integer = element.kind == ScalarKind::signed_integer;
  for (BoundaryRule const& rule : role.rules) {
    if (!takes_value(rule.condition)) continue;
    if (role.values.function == nullptr && !can_hold(element, rule.value))
      fail(naming(call, field), " cannot hold the constant ", rule.value);
    // Sums of such values are worked out in doubles.
    if (is_integer && rule.condition != Condition::constant && std::abs(rule.value.real()) > 0x1p31)
      fail(naming(call, field), " holds integers, so a wall's value is within ±2^31, not ",
           rule.value.real());
    if (rule.condition == Condition::robin &&
        is_singular(rule, boxes_in(field).centring, cell_size, widest))
      fail(naming(call, field), " has a Robin rule with .a = ", rule.a, " and .b = ", rule.b,
           ", which do not decide every ghost");
  }
}

}  // namespace selvage::detail
