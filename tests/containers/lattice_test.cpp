#include "support/testing.hpp"

#include <selvage/containers.hpp>

namespace selvage::test {
namespace {

template <int Dim>
void check_numbering(Lattice<Dim> const& lattice) {
  std::vector<Point<Dim>> expected;
  auto const expect_next = [&](Box<Dim> const& region, auto const& range_of) {
    for (Parity const parity : {Parity::even, Parity::odd}) {
      EXPECT_EQ(range_of(parity).begin, std::ssize(expected));
      for (Point<Dim> const& point : cells_of(region))
        if ((std::accumulate(point.coordinates, point.coordinates + Dim, 0) % 2 == 0) ==
            (parity == Parity::even))
          expected.push_back(point);
      EXPECT_EQ(range_of(parity).end, std::ssize(expected));
    }
  };
  expect_next(lattice.box(), [&](Parity parity) { return lattice.sites(parity); });
  for (int d = 0; d < Dim; ++d)
    for (Face const face : {backward(d), forward(d)})
      expect_next(lattice.box().beyond(face, lattice.options().depth),
                  [&](Parity parity) { return lattice.halo(face, parity); });
  ASSERT_EQ(lattice.size(), std::ssize(expected));
  for (int site = 0; site < lattice.size(); ++site) {
    ASSERT_EQ(lattice.coordinates(site), expected[site]);
    ASSERT_EQ(lattice.site_at(expected[site]), site);
  }
}

TEST(Lattice, NumbersEvenThenOddThenTheHaloWhateverTheExtents) {
  for_dimensions_and_seeds(12, [](auto dimension, Random& random) {
    auto const box = random.box<dimension()>(1, 5);
    check_numbering(Lattice(split(box, 1, periodic), 0, {.depth = random.between(1, 3)}));
  });
}

SELVAGE_SUITE_ON_SPACES(Tables);

TYPED_TEST(Tables, HoldNeighboursAndCoordinates) {
  TypeParam const exec;
  auto const layout = tile(Box<2>{{}, {6, 4}}, {3, 4}, 2, periodic);
  Lattice const lattice(layout, layout.owner(1), {.depth = 2, .without_factors = true});
  EXPECT_EQ(lattice.halo(forward(1)).size(), 0);
  EXPECT_EQ(lattice.halo(forward(0)).size(), 8);
  LatticeTables const tables(exec, lattice);
  auto const neighbours = download(
      exec, Buffer<int const, TypeParam>(tables.neighbours.data(), tables.neighbours.size()));
  auto const coordinates = download(
      exec, Buffer<int const, TypeParam>(tables.coordinates.data(), tables.coordinates.size()));
  auto const reached = [&](Point<2> const& from, int direction, int hops) {
    int const site = neighbours[lattice.site_at(from) + 12 * (direction + 4 * (hops - 1))];
    return Point<2>{coordinates[site], coordinates[site + lattice.size()]};
  };
  EXPECT_EQ(reached({3, 0}, 0, 1), (Point<2>{2, 0}));
  EXPECT_EQ(reached({5, 1}, 1, 2), (Point<2>{7, 1}));
  EXPECT_EQ(reached({4, 0}, 2, 1), (Point<2>{4, 3}));
  EXPECT_EQ(reached({4, 3}, 3, 2), (Point<2>{4, 1}));
}

TEST(Lattice, NamesWhatItLacks) {
  Lattice const lattice(split(Box<2>{{}, {4, 4}}, 1, periodic), 0);
  EXPECT_ERROR(lattice.site_at({-1, -1}), "(-1,-1) is in neither box");
  EXPECT_ERROR(lattice.coordinates(32), "no site 32 among 32");
  EXPECT_ERROR(lattice.neighbour(0, forward(0), 2), "2 hops, but the depth is 1");
  EXPECT_ERROR(lattice.neighbour(16, forward(0)), "site 16 is not among the 16 own");
  EXPECT_ERROR(lattice.halo(forward(2)), "no axis 2");
  EXPECT_ERROR(Lattice(lattice.layout(), 0, {.depth = 0}), "the depth is from 1");
  EXPECT_ERROR(Lattice(tile(Box<2>{{}, {4, 4}}, 2, 1, open), 0), "rank 0 has several boxes");
  EXPECT_ERROR(Lattice(split(Box<2>{{}, {50'000, 50'000}}, 1, open), 0), "2^31 - 1 sites");
}

}  // namespace
}  // namespace selvage::test
