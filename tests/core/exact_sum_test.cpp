#include "support/testing.hpp"

#include <selvage/core/parallel_exact_sum.hpp>

#include <cmath>
#include <limits>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(ExactSums);

using Doubles = std::numeric_limits<double>;

struct TermAt {
  double const* terms;

  KOKKOS_FUNCTION double operator()(std::int64_t i) const { return terms[i]; }
};

/// The sum in a kernel, which must be that of the terms one by one.
template <class Exec>
double sum_of(std::vector<double> const& terms) {
  ExactSum one_by_one;
  for (double const term : terms) one_by_one += term;
  auto const uploaded = upload(Exec{}, terms);
  ExactSum const launched = exact_sum("terms", Exec{}, std::ssize(terms), TermAt{uploaded.data()});
  if (std::isfinite(launched.value())) {
    EXPECT_EQ(launched.words(), one_by_one.words());
  }
  EXPECT_EQ(std::isnan(launched.value()), std::isnan(one_by_one.value()));
  return launched.value();
}

TYPED_TEST(ExactSums, RoundOnceAndToTheNearestDouble) {
  auto const sum = sum_of<TypeParam>;
  double const tiny = Doubles::denorm_min();
  EXPECT_EQ(sum({}), 0);
  EXPECT_EQ(sum({1e16, 1, -1e16, 1}), 2);
  EXPECT_EQ(sum({0x1p53, 1}), 0x1p53);
  EXPECT_EQ(sum({0x1p53, 3}), 0x1p53 + 4);
  EXPECT_EQ(sum({0x1p53, 1, tiny}), 0x1p53 + 2);
  EXPECT_EQ(sum({-0x1p53, -3, tiny}), -0x1p53 - 2);
  EXPECT_EQ(sum({tiny, 1e300, tiny, -1e300, tiny}), 3 * tiny);
  EXPECT_EQ(sum({Doubles::min(), -tiny}), Doubles::min() - tiny);
  EXPECT_EQ(sum({Doubles::max(), Doubles::max(), -Doubles::max()}), Doubles::max());
}

TYPED_TEST(ExactSums, KeepInfinitiesAndNaNs) {
  auto const sum = sum_of<TypeParam>;
  double const infinity = Doubles::infinity();
  EXPECT_EQ(sum({-Doubles::max(), -Doubles::max()}), -infinity);
  EXPECT_EQ(sum({1, infinity, -Doubles::max()}), infinity);
  EXPECT_EQ(sum({-infinity, 1}), -infinity);
  EXPECT_TRUE(std::isnan(sum({infinity, 1, -infinity})));
  EXPECT_TRUE(std::isnan(sum({1, Doubles::quiet_NaN()})));
}

// Terms that cancel in pairs hide a few whose sum is known.
TYPED_TEST(ExactSums, DependOnNeitherTheOrderNorTheSpreadOfTheirTerms) {
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed);
    int const spread = std::array{0, 40, 120, 2000}[seed % 4];
    int const lowest = random.between(-1100, 970 - spread);
    std::vector<double> terms;
    for (int pairs = random.between(1, 6000); pairs > 0; --pairs) {
      double const digits = random.between(1, 1 << 26) * 0x1p26 + random.between(0, 1 << 26);
      double const term = std::ldexp(digits, lowest + random.between(0, spread));
      terms.insert(terms.end(), {term, -term / 2, term / 2 - term});
    }
    int hidden = 0;
    for (int n = 0; n < 9; ++n)
      hidden += static_cast<int>(terms.emplace_back(random.between(-99, 99)));
    random.shuffle(terms);
    EXPECT_EQ(sum_of<TypeParam>(terms), hidden) << seed;
  }
}

}  // namespace
}  // namespace selvage::test
