#include "support/testing.hpp"

#include <selvage/algebra/detail/norm_kernels.hpp>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(NormKernels);

TYPED_TEST(NormKernels, TakeMagnitudesAndScaledSquares) {
  TypeParam const exec;
  auto const x = upload(exec, std::vector<Kokkos::complex<float>>{{3, -4}, {0, -10}, {1, 0}});
  EXPECT_EQ(detail::largest_magnitude(exec, x), 10);
  EXPECT_DOUBLE_EQ(detail::squares_in_units_of(exec, x, 2), 126.0 / 4);
  EXPECT_TRUE(std::isnan(
      detail::largest_magnitude(exec, upload(exec, std::vector{1.0, std::nan(""), 2.0}))));
}

}  // namespace
}  // namespace selvage::test
