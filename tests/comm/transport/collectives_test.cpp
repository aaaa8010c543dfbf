#include "support/test_field.hpp"

#include <cmath>
#include <limits>

namespace selvage::test {
namespace {

TEST(Collectives, ReduceArraysComplexNumbersAndTruths) {
  auto const comm = world();
  int const rank = comm.rank();
  int const last = comm.size() - 1;
  int const total = last * comm.size() / 2;

  EXPECT_EQ(comm.sum(std::array{rank, 1}), (std::array{total, comm.size()}));
  EXPECT_EQ(comm.min(std::vector{1.5 * rank, -1.0 * rank}), (std::vector{0.0, -1.0 * last}));
  EXPECT_EQ(comm.max(Kokkos::Array<std::uint64_t, 1>{{rank == last ? UINT64_MAX : 1}})[0],
            UINT64_MAX);
  EXPECT_EQ(comm.sum(std::complex<float>(1, static_cast<float>(rank))),
            std::complex<float>(comm.size(), total));
  EXPECT_EQ(comm.sum(std::vector{Kokkos::complex<double>(rank, 0.5)})[0],
            Kokkos::complex<double>(total, 0.5 * comm.size()));
  EXPECT_THAT(comm.sum(std::vector<int>{}), testing::IsEmpty());

  EXPECT_TRUE(comm.any(rank == last));
  EXPECT_FALSE(comm.any(false));
  EXPECT_TRUE(comm.all(true));
  EXPECT_FALSE(comm.all(rank != last));
  EXPECT_EQ(comm.max(std::vector{rank == 0, false}), (std::vector{true, false}));
  if (last > 0) {
    EXPECT_ERROR(comm.sum(std::vector<int>(rank)), "unequal lengths, from 0 to");
  }
}

TEST(Collectives, FindWhereTheLeastAndTheGreatestAre) {
  auto const comm = world();
  int const last = comm.size() - 1;
  auto const least = comm.min_at(-0.5 * comm.rank());
  EXPECT_EQ(std::pair(least.value, least.rank), std::pair(-0.5 * last, last));

  auto const tied = comm.max_at(7, Point<2>{3, -comm.rank()});
  EXPECT_EQ(std::tuple(tied.value, tied.where, tied.rank), std::tuple(7, Point<2>{3, -last}, last));

  auto const broken = comm.max_at(
      comm.rank() == 0 ? std::numeric_limits<double>::quiet_NaN() : 1e300, std::int64_t{5} << 40U);
  EXPECT_TRUE(std::isnan(broken.value));
  EXPECT_EQ(std::pair(broken.where, broken.rank), std::pair(std::int64_t{5} << 40U, 0));
}

TEST(Collectives, MayStartTogetherAndFinishInAnyOrder) {
  auto const comm = world();
  ExactSum own;
  std::array const terms{1e16, 1.0, -1e16, 1.0};
  for (int t = comm.rank(); t < 4; t += comm.size()) own += terms[t];

  auto const sum = comm.start_sum(own);
  auto const least = comm.start_min(std::array{1.0 + comm.rank(), -2.0});
  auto const most = comm.start_max(comm.rank());
  static_cast<void>(comm.start_sum(1));
  while (!most.test()) {
  }
  EXPECT_EQ(most.finish(), comm.size() - 1);
  EXPECT_EQ(least.finish(), (std::array{1.0, -2.0}));
  EXPECT_EQ(sum.finish().value(), 2);
  EXPECT_EQ(sum.finish().value(), comm.sum(own).value());
}

}  // namespace
}  // namespace selvage::test
