#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace selvage {

/// A sum of doubles that rounds only when it is read, and so does not depend on their order. It is
/// a fixed-point number that is wide enough for any double, and lives on the host.
class ExactSum {
 public:
  ExactSum& operator+=(double term);
  /// Far quicker than one term at a time.
  ExactSum& operator+=(std::span<double const> terms);
  ExactSum& operator+=(ExactSum const& other);

  /// The nearest double, or an infinity if there is none. Infinite and NaN terms have their usual
  /// effect.
  double value() const;

  /// @cond
  /// Digit k counts units of 2^(digit_bits × k + lowest_exponent).
  static constexpr int digit_bits = 30;
  static constexpr int lowest_exponent = -1074;
  static constexpr int digits = 73;
  /// The digits, and then how many terms were +∞ and how many -∞. A NaN counts as both. Adding the
  /// words of several sums gives those of their total.
  using Words = std::array<std::int64_t, digits + 2>;

  ExactSum() = default;
  explicit ExactSum(Words const& words);
  Words words() const;
  /// @endcond

 private:
  void add_scaled(std::int64_t integer, int exponent);
  void add_run(double const* terms, int count);
  void carry();

  Words words_{};
  int uncarried_ = 0;
  int top_ = 0;  // an exponent above the terms of the last run
  bool is_top_known_ = false;
};

}  // namespace selvage
