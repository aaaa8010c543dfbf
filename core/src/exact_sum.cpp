#include <selvage/core/exact_sum.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace selvage {

namespace {

constexpr int fraction_bits = 52;
constexpr std::int64_t digit_mask = (std::int64_t{1} << ExactSum::digit_bits) - 1;
constexpr int rising = ExactSum::digits;
constexpr int falling = ExactSum::digits + 1;

/// So many terms stay in the nearest cache, and their slices cannot overflow a 64-bit sum.
constexpr int longest_run = 1024;
constexpr int slice_bits = 50;

/// Every finite term is smaller than 2 to this power. Only the upper half of a double is compared,
/// since most SIMD units have no 64-bit maximum.
int exponent_above(double const* terms, int count) {
  std::int32_t most = 0;
  for (int i = 0; i < count; ++i) {
    auto const upper = static_cast<std::int32_t>(std::bit_cast<std::uint64_t>(terms[i]) >> 32U);
    most = std::max(most, upper & std::numeric_limits<std::int32_t>::max());
  }
  return (most >> (fraction_bits - 32)) - 1022;
}

/// Adding this rounds a term to a multiple of 2^unit, and leaves that multiple in the low bits.
double rounder_for(int unit) {
  auto const exponent = static_cast<std::uint64_t>(std::int64_t{unit} + fraction_bits + 1023);
  return std::bit_cast<double>((exponent << 1U | 1U) << (fraction_bits - 1));
}

struct Slices {
  std::uint64_t upper = 0;
  std::uint64_t lower = 0;
  std::uint64_t too_large = 0;  ///< has a bit above the fraction's if a term was
  std::uint64_t left_over = 0;  ///< has a bit besides the sign if a term did not fit
};

/// Sums the terms' two slices, in the units of the rounders. `keep(i, rest)` gets what is left.
template <class Keep>
Slices sum_slices(double const* terms, int count, double upper, double lower, Keep const& keep) {
  Slices sums;
  for (int i = 0; i < count; ++i) {
    double const coarse = terms[i] + upper;
    double const remainder = terms[i] - (coarse - upper);
    double const fine = remainder + lower;
    double const taken = fine - lower;
    sums.upper += std::bit_cast<std::uint64_t>(coarse);
    sums.lower += std::bit_cast<std::uint64_t>(fine);
    sums.too_large |= std::bit_cast<std::uint64_t>(coarse) ^ std::bit_cast<std::uint64_t>(upper);
    sums.left_over |= std::bit_cast<std::uint64_t>(remainder) ^ std::bit_cast<std::uint64_t>(taken);
    keep(i, remainder - taken);
  }
  sums.upper -= count * std::bit_cast<std::uint64_t>(upper);
  sums.lower -= count * std::bit_cast<std::uint64_t>(lower);
  return sums;
}

}  // namespace

ExactSum::ExactSum(Words const& words) : words_(words) { carry(); }

ExactSum::Words ExactSum::words() const { return ExactSum(words_).words_; }

ExactSum& ExactSum::operator+=(double term) {
  if (!std::isfinite(term)) {
    words_[rising] += term < 0 ? 0 : 1;
    words_[falling] += term > 0 ? 0 : 1;
    return *this;
  }
  auto const bits = std::bit_cast<std::uint64_t>(term);
  int const biased = static_cast<int>(bits >> fraction_bits & 0x7ffU);
  constexpr std::int64_t leading_one = std::int64_t{1} << fraction_bits;
  auto const magnitude =
      static_cast<std::int64_t>(bits % leading_one) + (biased > 0 ? leading_one : 0);
  add_scaled(term < 0 ? -magnitude : magnitude, std::max(biased, 1) - 1 + lowest_exponent);
  return *this;
}

ExactSum& ExactSum::operator+=(std::span<double const> terms) {
  for (std::size_t done = 0; done < terms.size(); done += longest_run)
    add_run(&terms[done],
            static_cast<int>(std::min<std::size_t>(longest_run, terms.size() - done)));
  return *this;
}

ExactSum& ExactSum::operator+=(ExactSum const& other) {
  Words const theirs = other.words();
  for (std::size_t w = 0; w < words_.size(); ++w) words_[w] += theirs[w];
  carry();
  return *this;
}

// Cuts each term into slices of 50 bits, from the top of the largest downwards, with operations
// that vectorise. Two slices hold all of most runs, and most runs have the same top as the last.
void ExactSum::add_run(double const* terms, int count) {
  std::array<double, longest_run> rests;  // NOLINT(*-member-init): clearing it would cost a pass
  for (int round = is_top_known_ ? 0 : 1; round < 4; ++round) {
    int const top = round == 0 ? top_ : exponent_above(terms, count);
    if (top > 1020) break;  // a rounder would overflow, or a term is not finite
    int const upper_unit = std::max(top - slice_bits, lowest_exponent);
    int const lower_unit = std::max(upper_unit - slice_bits, lowest_exponent);
    double const upper = rounder_for(upper_unit);
    double const lower = rounder_for(lower_unit);

    Slices const sums = sum_slices(terms, count, upper, lower, [](int, double) {});
    bool const is_all = sums.too_large >> fraction_bits == 0 && sums.left_over << 1U == 0;
    is_top_known_ = is_all && round < 2;
    top_ = top;
    if (round == 0 && !is_all) continue;
    add_scaled(static_cast<std::int64_t>(sums.upper), upper_unit);
    add_scaled(static_cast<std::int64_t>(sums.lower), lower_unit);
    if (is_all) return;

    sum_slices(terms, count, upper, lower, [&](int i, double rest) { rests[i] = rest; });
    terms = rests.data();
  }
  for (int i = 0; i < count; ++i) *this += terms[i];
}

void ExactSum::add_scaled(std::int64_t integer, int exponent) {
  int digit = (exponent - lowest_exponent) / digit_bits;
  int const shift = (exponent - lowest_exponent) % digit_bits;
  words_[digit] += (integer & digit_mask) << shift & digit_mask;
  integer >>= digit_bits - shift;
  words_[++digit] += integer & digit_mask;
  words_[++digit] += integer >> digit_bits;
  if (++uncarried_ == 1 << 28) carry();
}

// Leaves the sign in the last digit.
void ExactSum::carry() {
  for (int k = 0; k + 1 < digits; ++k) {
    words_[k + 1] += words_[k] >> digit_bits;
    words_[k] &= digit_mask;
  }
  uncarried_ = 0;
}

double ExactSum::value() const {
  using Limits = std::numeric_limits<double>;
  if (words_[rising] > 0 && words_[falling] > 0) return Limits::quiet_NaN();
  if (words_[rising] > 0) return Limits::infinity();
  if (words_[falling] > 0) return -Limits::infinity();

  Words size = words();
  if (size[digits - 1] < 0) {
    for (std::int64_t& word : size) word = -word;
    return -ExactSum(size).value();
  }

  // The leading 63 bits, the last of which also stands for all below it, round as the whole would.
  int k = digits - 1;
  std::int64_t leading = size[k];
  int exponent = k * digit_bits + lowest_exponent;
  bool is_more = false;
  while (--k >= 0) {
    int const taken =
        std::min(digit_bits, std::countl_zero(static_cast<std::uint64_t>(leading)) - 1);
    int const dropped = digit_bits - taken;
    leading = leading << taken | size[k] >> dropped;
    exponent -= taken;
    is_more |= size[k] % (std::int64_t{1} << dropped) != 0;
  }
  return std::ldexp(static_cast<double>(leading | (is_more ? 1 : 0)), exponent);
}

}  // namespace selvage
