#pragma once

// A program says how each of its constants follows from the arguments of an exchange, which are its
// fields' wrap factors and its boundary values. So one program serves whatever those are.

#include <selvage/comm/detail/engine/scalar_ops.hpp>
#include <selvage/containers/field_ref.hpp>

#include <array>
#include <complex>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace selvage::detail {

/// `scale`, times a boundary value or a field's factors if it names one.
struct ConstantFormula {
  double scale = 1;
  int value = -1;
  int field = -1;
  int component = 0;
  std::array<int, max_dimension> wraps{};

  /// What a component is multiplied by after so many wraps on each axis.
  static ConstantFormula of_wraps(FieldShape const& shape, int field, int component,
                                  std::span<int const> wraps);

  bool is_one() const { return scale == 1 && value < 0 && field < 0; }

  auto operator<=>(ConstantFormula const&) const = default;
};

/// Whether the same wrap factors apply to two components.
bool have_same_factors(FieldShape const& shape, int component, int other);

struct ExchangeArguments {
  std::span<FieldRef const> fields;
  std::span<std::complex<double> const> values{};

  /// Of the numbers that formulas read.
  std::uint64_t digest() const;
};

class ConstantFormulas {
 public:
  /// Its number, as an Action has it.
  std::uint16_t add(ConstantFormula const& formula);

  bool empty() const { return numbers_.empty(); }
  void evaluate(ExchangeArguments const& arguments, std::vector<Constant>& constants) const;

 private:
  std::map<ConstantFormula, std::uint16_t> numbers_;
};

}  // namespace selvage::detail
