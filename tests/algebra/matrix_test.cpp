#include "cg/rows.hpp"
#include "support/test_field.hpp"

#include <KokkosBlas1_axpby.hpp>

#include <cmath>
#include <filesystem>

namespace selvage::test {
namespace {

std::vector<double> some_vector(Range part, int seed) {
  std::vector<double> values;
  for (auto i = part.begin; i < part.end; ++i)
    values.push_back(static_cast<double>((i * 7 + seed) % 13 - 6));
  return values;
}

/// Checks y = 3 y + 2 op(A) x against a loop over all the entries.
template <class Exec>
void check_products(cg::Triplets const& whole, Range rows, Range columns, double tolerance) {
  Exec const exec;
  DistributedMatrix const a(exec, world(), cg::crs_rows(exec, rows, whole.columns, whole.entries),
                            {.columns = columns.size()});
  EXPECT_EQ(a.global_rows(), whole.rows);
  for (bool const transposed : {false, true}) {
    auto const x = some_vector({0, transposed ? whole.rows : whole.columns}, 1);
    auto y = some_vector({0, transposed ? whole.columns : whole.rows}, 2);
    for (double& value : y) value *= 3;
    for (auto const& [row, column, value] : whole.entries)
      y[transposed ? column : row] += 2 * value * x[transposed ? row : column];

    Range const out = transposed ? columns : rows;
    auto const in = upload(exec, some_vector(transposed ? rows : columns, 1));
    auto const result = upload(exec, some_vector(out, 2));
    a.spmv(exec, transposed ? "T" : "N", 2, in, 3, result);
    EXPECT_THAT(download(exec, result),
                testing::Pointwise(testing::DoubleNear(tolerance),
                                   std::vector(y.begin() + out.begin, y.begin() + out.end)));
  }
}

/// A run of `count` that may be empty.
Range random_share(Random& random, int count) {
  std::vector<int> cuts{0, count};
  for (int rank = 1; rank < world().size(); ++rank) cuts.push_back(random.between(0, count));
  std::ranges::sort(cuts);
  return {cuts[world().rank()], cuts[world().rank() + 1]};
}

SELVAGE_SUITE_ON_SPACES(Products);

TYPED_TEST(Products, AgreeWithASerialLoopOnRandomMatrices) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    cg::Triplets whole{random.between(1, 5 + 3 * seed), random.between(1, 5 + 3 * seed)};
    for (int row = 0; row < whole.rows; ++row)
      for (int count = random.between(0, seed % 2 == 0 ? 6 : 40); count > 0; --count)
        whole.entries.push_back(
            {row, random.between(0, whole.columns - 1), 1.0 * random.between(-9, 9)});
    Range const rows = random_share(random, whole.rows);
    check_products<TypeParam>(whole, rows, random_share(random, whole.columns), 0);
  }
}

TEST(Algebra, MultipliesManyRowsIntoAVectorThatItDoesNotRead) {
  constexpr int n = 20;
  HostExec const exec;
  Range const share = cg::share_of(world(), n * n * n);
  auto const entries = cg::poisson(n, share, true);
  DistributedMatrix const a(exec, world(), cg::crs_rows(exec, share, n * n * n, entries));
  auto const whole = some_vector({0, std::int64_t{n} * n * n}, 1);
  std::vector<double> expected(share.size());
  for (auto const& [row, column, value] : entries)
    expected[row - share.begin] += value * whole[column];
  auto const y = upload(exec, std::vector<double>(share.size(), std::nan("")));
  a.multiply(exec, upload(exec, some_vector(share, 1)), y);
  EXPECT_THAT(download(exec, y), testing::Pointwise(testing::DoubleNear(1e-10), expected));
}

TEST(ReferenceData, AnUnsymmetricMatrixHasBothProducts) {
  std::string const path = SELVAGE_REFERENCE_DATA "/matrices/cryg2500.mtx";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "there is no " << path;
  Range const share = cg::share_of(world(), 2500);
  check_products<DefaultExec>(cg::read_matrix_market(path), share, share, 1e-9);
}

using Complex = Kokkos::complex<double>;

/// One row a rank, with `value` in the next rank's column, counted in 64 bits.
template <class Scalar>
auto shift_matrix(Scalar value, std::int64_t column = (world().rank() + 1) % world().size()) {
  DefaultExec const exec;
  using Rows =
      KokkosSparse::CrsMatrix<Scalar, std::int64_t, DefaultExec::device_type, void, std::size_t>;
  return DistributedMatrix(
      exec, world(),
      Rows("shift", 1, world().size(), 1, upload(exec, std::vector{value}),
           upload(exec, std::vector<std::size_t>{0, 1}), upload(exec, std::vector{column})));
}

TEST(Algebra, TakesComplexNumbersAndSeveralVectors) {
  DefaultExec const exec;
  auto const a = shift_matrix(Complex(0, 1));
  auto const x = upload(exec, std::vector<Complex>{1.0 + world().rank(), -1});
  auto const y = upload(exec, std::vector<Complex>(2));
  using Block = Kokkos::View<Complex**, Kokkos::LayoutLeft>;
  a.spmv(exec, "H", 1, Block(x.data(), 1, 2), 0, Block(y.data(), 1, 2));
  double const before = 1 + (world().rank() + world().size() - 1) % world().size();
  EXPECT_THAT(download(exec, y), testing::ElementsAre(Complex(0, -before), Complex(0, 1)));
  EXPECT_EQ(dot(exec, world(), y, y), dot(exec, world(), x, x));
  EXPECT_EQ(
      dot(exec, world(), Kokkos::subview(y, std::pair(1, 2)), Kokkos::subview(x, std::pair(1, 2))),
      Complex(0, world().size()));
}

TEST(Algebra, MultipliesSeveralVectorsWhereFewRowsHaveGhosts) {
  DefaultExec const exec;
  // Of a rank's three rows only the second has an entry, in the next rank's last column.
  int const first = 3 * world().rank();
  int const size = 3 * world().size();
  std::vector<cg::Entry> const entry{{first + 1, (first + 5) % size, 10}};
  DistributedMatrix const a(exec, world(), cg::crs_rows(exec, {first, first + 3}, size, entry));
  auto const x = upload(exec, std::vector<double>{1, 2, 3, 4, 5, 6});
  auto const y = upload(exec, std::vector<double>(6));
  using Block = Kokkos::View<double**, Kokkos::LayoutLeft>;
  a.multiply(exec, Block(x.data(), 3, 2), Block(y.data(), 3, 2));
  EXPECT_THAT(download(exec, y), testing::ElementsAre(0, 30, 0, 0, 60, 0));
  a.multiply_transposed(exec, Block(x.data(), 3, 2), Block(y.data(), 3, 2));
  EXPECT_THAT(download(exec, y), testing::ElementsAre(0, 0, 20, 0, 0, 50));
}

TEST(Algebra, MultipliesSeveralVectorsWhereARankOwnsNoColumn) {
  DefaultExec const exec;
  int const rank = world().rank();
  std::vector<cg::Entry> const row{{rank, 0, 1}, {rank, 1, 10}};
  auto const rows = cg::crs_rows(exec, {rank, rank + 1}, 2, row);
  EXPECT_ERROR(DistributedMatrix(exec, world(), rows, {.columns = rank == 0 ? -1 : 2}),
               "owns -1 columns");
  DistributedMatrix const a(exec, world(), rows, {.columns = rank == 0 ? 2 : 0});
  auto const x = upload(exec, std::vector<double>{1, 2, 3, 4});
  auto const y = upload(exec, std::vector<double>(2));
  using Block = Kokkos::View<double**, Kokkos::LayoutLeft>;
  a.multiply(exec, Block(x.data(), a.columns().size(), 2), Block(y.data(), 1, 2));
  EXPECT_THAT(download(exec, y), testing::ElementsAre(21, 43));
}

TEST(Algebra, TakesSelvagesVectorsWithNoCopy) {
  DefaultExec const exec;
  auto const a = shift_matrix(2.0);
  DeviceVector<double> x(exec, "x", 1);
  DualVector<double> const y(exec, "y", 1);
  x.fill(exec, 3);
  a.multiply(exec, x, y);
  Activity const activity = activity_of([&] {
    a.spmv(exec, "N", 1, x, 1, y);
    KokkosBlas::axpy(exec, -1.0, y.device(exec, read_only), x.device(exec, read_write));
  });
  EXPECT_THAT(activity.allocations, testing::IsEmpty());
  EXPECT_THAT(activity.arena_allocations, testing::IsEmpty());
  if (detail::runs_on_host<DefaultExec>) {
    EXPECT_THAT(activity.copies, testing::IsEmpty());
  }
  EXPECT_EQ(dot(exec, world(), x, y), -9 * 12 * world().size());
}

TEST(Algebra, HasNormsThoughARankIsEmpty) {
  DefaultExec const exec;
  auto const x = upload(
      exec, world().rank() == world().size() - 1 ? std::vector{3.0, -4.0} : std::vector<double>());
  EXPECT_EQ(nrm1(exec, world(), x), 7);
  EXPECT_EQ(nrm2(exec, world(), x), 5);
  EXPECT_EQ(nrminf(exec, world(), x), 4);
}

TEST(Algebra, HasNormsWhoseSquaresAreOutOfRange) {
  DefaultExec const exec;
  auto const on_last_rank = []<class T>(std::vector<T> const& values) {
    return upload(DefaultExec{}, world().rank() == world().size() - 1 ? values : std::vector<T>(1));
  };
  for (float const unit : {1e19F, 1e-30F, 1e-22F, 0.0F})
    EXPECT_FLOAT_EQ(nrm2(exec, world(), on_last_rank(std::vector{3 * unit, -4 * unit})), 5 * unit);
  for (double const unit : {1e300, 1e-300})
    EXPECT_DOUBLE_EQ(
        nrm2(exec, world(), on_last_rank(std::vector{Kokkos::complex(3 * unit, 4 * unit)})),
        5 * unit);
  // No one rank's squares overflow, but their sum may.
  EXPECT_FLOAT_EQ(nrm2(exec, world(), upload(exec, std::vector{1.5e19F})),
                  1.5e19F * std::sqrt(static_cast<float>(world().size())));
}

TEST(Algebra, HasNormsThatKeepANanWhereverItIs) {
  DefaultExec const exec;
  for (int position = 0; position < 3 * world().size(); ++position) {
    std::vector values{1.0, -std::numeric_limits<double>::infinity(), 3.0};
    if (position / 3 == world().rank()) values[position % 3] = -std::nan("");
    auto const x = upload(exec, values);
    EXPECT_TRUE(std::isnan(nrminf(exec, world(), x)));
    EXPECT_TRUE(std::isnan(nrm2(exec, world(), x)));
  }
}

TEST(Algebra, NamesAMisuse) {
  DefaultExec const exec;
  EXPECT_ERROR(shift_matrix(1.0, world().rank() == 0 ? 5'000'000'000 : 0),
               "rank 0 has an entry in column 5000000000");
  auto const a = shift_matrix(1.0);
  Kokkos::View<double*> const one("one", 1);
  Kokkos::View<double*> const two("two", 2);
  EXPECT_ERROR(a.multiply(exec, two, one), "x \"two\" is 2 x 1, but on this rank must be 1 x 1");
  EXPECT_ERROR(a.multiply_transposed(exec, one, one), "the same vector");
  EXPECT_ERROR(a.spmv(exec, "X", 1, one, 0, two), "the mode is \"X\"");
  EXPECT_ERROR(dot(exec, world(), one, two), "x has 1 entries and y has 2");
}

}  // namespace
}  // namespace selvage::test
