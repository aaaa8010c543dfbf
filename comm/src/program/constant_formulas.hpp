// A program says how each of its constants follows from the arguments of an exchange, such as wrap
// factors, boundary values and a shift. So one program serves whatever those are.
#pragma once

#include "pattern/wall_tracer.hpp"

#include <selvage/comm/detail/engine/scalar_ops.hpp>
#include <selvage/comm/detail/words/roles.hpp>
#include <selvage/containers/field_ref.hpp>

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace selvage::detail {

/// A weight, times the value of one of the field's rules if it names one.
struct WallProduct {
  WallWeight weight;
  int rule = -1;

  auto operator<=>(WallProduct const&) const = default;
};

struct ConstantFormula {
  enum class Kind : std::uint8_t {
    number,        ///< `scale`
    wraps,         ///< that, times the field's factors
    walls,         ///< the sum of the `products`
    offset,        ///< `scale` times the field's offset
    weight,        ///< `scale` times the field's weight
    shear_shift,   ///< the whole cells within a ring, and the fraction, of `scale` times the shift
    shear_factor,  ///< the factors of `wraps`, and of the rings that so many shifts go round
  };

  double scale = 1;
  Kind kind = Kind::number;
  int field = -1;
  int component = 0;
  std::array<int, max_dimension> wraps{};
  int ring_length = 0;
  std::vector<WallProduct> products{};

  /// What a component is multiplied by after so many wraps on each axis.
  static ConstantFormula of_wraps(FieldShape const& shape, int field, int component,
                                  std::span<int const> wraps);

  static ConstantFormula of_walls(int field, std::vector<WallProduct> products);

  bool is_one() const { return scale == 1 && kind == Kind::number; }

  auto operator<=>(ConstantFormula const&) const = default;
};

/// Whether the same wrap factors apply to two components.
bool have_same_factors(FieldShape const& shape, int component, int other);

/// What a Robin rule divides by, for a ghost so many cells above its mirror image.
inline double robin_divisor(BoundaryRule const& rule, double distance) {
  return rule.a / 2 + rule.b / distance;
}

/// Of the numbers that formulas read: those on which all ranks must agree, and all of them.
struct Digests {
  explicit Digests(ExchangeArguments const& arguments);

  std::uint64_t agreed;
  std::uint64_t all;
};

class ConstantFormulas {
 public:
  /// Its number, as an Action has it.
  std::uint16_t add(ConstantFormula const& formula) { return add_in_turn({formula}); }
  /// The first one's. The others follow it.
  std::uint16_t add_in_turn(std::vector<ConstantFormula> const& formulas);

  void evaluate(ExchangeArguments const& arguments, std::vector<Constant>& constants) const;

 private:
  std::vector<ConstantFormula> formulas_;
  std::map<std::vector<ConstantFormula>, std::uint16_t> numbers_;
};

}  // namespace selvage::detail
