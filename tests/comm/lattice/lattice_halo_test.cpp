#include "support/test_field.hpp"

#include <complex>
#include <numbers>

namespace selvage::test {
namespace {

using Number = std::complex<double>;
using Doublet = std::array<Number, 2>;

template <class T, class Exec>
std::vector<T> all_sites(Exec const& exec, SiteField<T, typename Exec::memory_space> const& field) {
  std::vector<T> values(field.size());
  field.gather(exec, Range{0, field.size()}, values);
  return values;
}

template <int Dim>
Doublet doublet_at(Point<Dim> const& point) {
  double number = 0;
  for (int d = 0; d < Dim; ++d) number = 32 * number + point[d] + 9;
  return {Number(number, 1), Number(2, -number)};
}

void wrap_once(Doublet& scale, std::vector<WrapFactor> const& factors, int axis, bool upwards) {
  for (WrapFactor const& factor : factors)
    for (int c = 0; c < 2; ++c)
      if (factor.axis == axis && (factor.components.empty() || factor.components[0] == c))
        scale[c] *= upwards ? factor.value : 1.0 / factor.value;
}

/// What a gather gives the halo site at `point`, or nothing beyond an open side.
template <int Dim>
std::optional<Doublet> fetched(Layout<Dim> const& layout, std::vector<WrapFactor> const& factors,
                               Point<Dim> point) {
  Doublet scale{1, 1};
  for (int d = 0; d < Dim; ++d) {
    while (point[d] < layout.domain().lo[d] || point[d] >= layout.domain().hi[d]) {
      if (!layout.is_periodic(d)) return std::nullopt;
      bool const above = point[d] >= layout.domain().hi[d];
      point[d] += (above ? -1 : 1) * layout.domain().extent(d);
      wrap_once(scale, factors, d, above);
    }
  }
  return Doublet{scale[0] * doublet_at(point)[0], scale[1] * doublet_at(point)[1]};
}

/// Quarter turns keep the arithmetic exact.
std::vector<WrapFactor> random_factors(Random& random, int dimension) {
  std::vector<WrapFactor> factors;
  for (int d = 0; d < dimension; ++d) {
    if (random.one_in(3)) factors.push_back(antiperiodic(d));
    if (random.one_in(3)) factors.push_back({d, {0, 1}, std::vector(random.between(0, 1), 1)});
  }
  return factors;
}

template <class Exec, int Dim>
void check_random_gather(Random& random) {
  Box<Dim> const domain =
      random.box<Dim>(1, Dim < 3 ? 12 : 3).refine(2).shift(random.point<Dim>(0, 1));
  Boundaries<Dim> boundaries;
  for (int d = 0; d < Dim; ++d) boundaries[d] = random.one_in(5) ? open : periodic;
  Lattice const lattice(split(domain, world().size(), boundaries), world().rank(),
                        {.depth = random.between(1, 3)});
  Face const first{random.between(0, Dim - 1), random.one_in(2) ? Side::low : Side::high};
  Face const second{random.between(0, Dim - 1), random.one_in(2) ? Side::low : Side::high};
  bool const everywhere = random.one_in(2);
  auto const parity = static_cast<Parity>(random.between(0, 2));

  std::array const factors{random_factors(random, Dim), random_factors(random, Dim)};
  std::array<SiteField<Doublet, typename Exec::memory_space>, 2> fields;
  std::vector<Doublet> before(lattice.size(), {-1, -1});
  for (int site = 0; site < lattice.sites().end; ++site)
    before[site] = doublet_at(lattice.coordinates(site));
  for (int f = 0; f < 2; ++f) {
    fields[f] = {Exec{}, "field", lattice, {factors[f]}};
    fields[f].scatter(Exec{}, Range{0, lattice.size()}, before);
  }
  LatticeHalo(world(), lattice)
      .only({everywhere ? DirectionSet() : DirectionSet(std::vector{first, second}), parity})
      .fill(Exec{}, fields[0], fields[1]);

  for (int f = 0; f < 2; ++f) {
    std::vector<Doublet> expected = before;
    for (int d = 0; d < 2 * Dim; ++d) {
      Face const face{d / 2, static_cast<Side>(d % 2)};
      Range const part =
          everywhere || face == first || face == second ? lattice.halo(face, parity) : Range{};
      for (auto site = static_cast<int>(part.begin); site < part.end; ++site)
        expected[site] =
            fetched(lattice.layout(), factors[f], lattice.coordinates(site)).value_or(before[site]);
    }
    EXPECT_EQ(all_sites(Exec{}, fields[f]), expected);
  }
}

SELVAGE_SUITE_ON_SPACES(LatticeGather);

TYPED_TEST(LatticeGather, AgreesWithTheReferenceOnRandomLattices) {
  for_dimensions_and_seeds(12, [](auto dimension, Random& random) {
    check_random_gather<TypeParam, dimension()>(random);
  });
}

// A plane takes over 128 KiB, so a host takes the planes in turn.
TYPED_TEST(LatticeGather, FetchesEveryPlaneOfALargeField) {
  Lattice const lattice(split(Box<3>{{}, {6, 40, 36 * world().size()}}, world().size(), periodic),
                        world().rank());
  std::vector<Doublet> values(lattice.size(), {-1, -1});
  for (int site = 0; site < lattice.sites().end; ++site)
    values[site] = doublet_at(lattice.coordinates(site));
  SiteField<Doublet, typename TypeParam::memory_space> const field(TypeParam{}, "field", lattice);
  field.scatter(TypeParam{}, Range{0, lattice.size()}, values);
  LatticeHalo(world(), lattice).fill(TypeParam{}, field);
  for (auto site = static_cast<int>(lattice.sites().end); site < lattice.size(); ++site)
    values[site] = fetched(lattice.layout(), {}, lattice.coordinates(site)).value_or(values[site]);
  EXPECT_TRUE(all_sites(TypeParam{}, field) == values);
}

TYPED_TEST(LatticeGather, HasTheSameSignsHoweverItIsSplit) {
  TypeParam const exec;
  Box<4> const domain{{}, {4, 4, 4, 8}};
  for (Point<4> const& edges : {Point<4>{4, 4, 4, 8}, {4, 4, 4, 4}, {4, 4, 2, 8}}) {
    auto const layout = tile(domain, edges, world().size(), periodic);
    if (layout.size() > layout.ranks()) continue;  // and otherwise some ranks may own nothing
    Lattice const lattice(layout, world().rank());
    SiteField<double, typename TypeParam::memory_space> const f(exec, "f", lattice,
                                                                {{antiperiodic(3)}});
    std::vector<double> own(lattice.sites().size());
    for (int site = 0; site < std::ssize(own); ++site) own[site] = 1 + lattice.coordinates(site)[3];
    f.scatter(exec, lattice.sites(), own);
    LatticeHalo const halo(world(), lattice);
    for (int round = 0; round < 2; ++round) {
      halo.fill(exec, f);
      auto const values = all_sites(exec, f);
      constexpr double by_time[] = {-8, 1, 2, 3, 4, 5, 6, 7, 8, -1};
      for (int site = 0; site < lattice.size(); ++site)
        ASSERT_EQ(values[site], by_time[lattice.coordinates(site)[3] + 1]);
    }
  }
}

template <class Exec>
void set_sites(Exec const& exec, SiteField<int, typename Exec::memory_space> const& field,
               Lattice<2> const& lattice, Parity parity, int value) {
  auto const view = field.view(overwrite, parity);
  Range const sites = lattice.sites(parity);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, sites.begin, sites.end),
      KOKKOS_LAMBDA(int site) { view.set(site, value); });
}

TYPED_TEST(LatticeGather, RefreshesJustTheParityThatWasWritten) {
  TypeParam const exec;
  for (int const depth : {1, 3}) {
    Lattice const lattice(split(Box<2>{{}, {6, 6}}, world().size(), periodic), world().rank(),
                          {depth});
    if (world().size() == 4) {
      EXPECT_EQ(lattice.sites(Parity::even).size(),
                lattice.box().lo[0] == lattice.box().lo[1] ? 5 : 4);
    }
    SiteField<int, typename TypeParam::memory_space> const f(exec, "f", lattice);
    LatticeHalo const halo(world(), lattice);
    auto const even = halo.only({.parity = Parity::even});
    auto const expect_sums_at_odd_sites = [&](int sum) {
      auto const values = all_sites(exec, f);
      for (auto site = static_cast<int>(lattice.sites(Parity::odd).begin);
           site < lattice.sites().end; ++site) {
        int total = 0;
        for (Face const face : {forward(0), backward(0), forward(1), backward(1)})
          total += values[lattice.neighbour(site, face, depth)];
        EXPECT_EQ(total, sum);
      }
    };
    set_sites(exec, f, lattice, Parity::all, 1);
    halo.refresh(exec, f);
    expect_sums_at_odd_sites(4);
    EXPECT_TRUE(halo.is_fresh(f));

    set_sites(exec, f, lattice, Parity::even, 2);
    EXPECT_FALSE(even.is_fresh(f));
    EXPECT_TRUE(halo.only({.parity = Parity::odd}).is_fresh(f));
    even.only({forward(0)}).refresh(exec, f);
    EXPECT_FALSE(even.is_fresh(f));
    even.refresh(exec, f);
    expect_sums_at_odd_sites(8);
    EXPECT_TRUE(halo.is_fresh(f));
  }
}

TYPED_TEST(LatticeGather, SkipsWhatIsFresh) {
  TypeParam const exec;
  Lattice const lattice(split(Box<2>{{}, {8, 8}}, world().size(), periodic), world().rank());
  SiteField<int, typename TypeParam::memory_space> const f(exec, "f", lattice);
  LatticeHalo const halo(world(), lattice);
  halo.fill(exec, f);
  static_cast<void>(f.view(read_only));
  EXPECT_THAT(activity_of([&] { halo.refresh(exec, f); }).launches, testing::IsEmpty());

  f.scatter(exec, Range{}, std::vector<int>());
  EXPECT_FALSE(halo.only({backward(1), Parity::odd}).is_fresh(f));
  halo.fill(exec, f);
  f.set(exec, static_cast<int>(lattice.sites(Parity::odd).begin), 5);
  EXPECT_TRUE(halo.only({.parity = Parity::even}).is_fresh(f));
  EXPECT_FALSE(halo.is_fresh(f));
  halo.refresh(exec, f);
  if (detail::runs_on_host<TypeParam>) {
    f.mark_changed(Parity::odd);
    EXPECT_EQ(heap_allocations_of([&] { halo.only({.parity = Parity::odd}).refresh(exec, f); }), 0);
  }
}

TYPED_TEST(LatticeGather, IsNotFreshUntilItHasArrivedAndARefreshWaitsForIt) {
  TypeParam const exec;
  Lattice const lattice(split(Box<2>{{}, {8, 8}}, world().size(), periodic), world().rank());
  SiteField<int, typename TypeParam::memory_space> const f(exec, "f", lattice);
  LatticeHalo const halo(world(), lattice);
  int value = 0;
  for (LatticeHalo<2> const& other : {halo, LatticeHalo(world(), lattice)}) {
    for (Parity const begun : {Parity::all, Parity::odd}) {
      set_sites(exec, f, lattice, Parity::all, ++value);
      PendingExchange first = halo.only({.parity = begun}).start_refresh(exec, f);
      EXPECT_FALSE(halo.only({.parity = begun}).is_fresh(f));
      EXPECT_FALSE(halo.only({.parity = begun}).is_fresh(f.clone(exec)));
      PendingExchange second = other.start_refresh(exec, f);
      while (!second.test()) continue;
      second.finish();
      EXPECT_THAT(all_sites(exec, f), testing::Each(value));
      EXPECT_TRUE(halo.is_fresh(f));
      first.finish();
    }
  }
}

TEST(LatticeHalo, ARefreshSeesAFillThatWasStartedOnAnotherInstance) {
  MockDevice const first = MockDevice::on_new_stream();
  MockDevice const second = MockDevice::on_new_stream();
  Lattice const lattice(split(Box<2>{{}, {8, 8}}, world().size(), periodic), world().rank());
  SiteField<int, MockDevice::memory_space> const f(first, "f", lattice);
  LatticeHalo const halo(world(), lattice);
  set_sites(first, f, lattice, Parity::all, 7);
  PendingExchange const pending = halo.start_refresh(first, f);
  halo.refresh(second, f);
  EXPECT_THAT(all_sites(second, f), testing::Each(7));
}

TEST(LatticeHalo, ARankMayRefreshWhatIsFreshAlone) {
  DefaultExec const exec;
  Lattice const lattice(split(Box<2>{{}, {8, 8}}, world().size(), periodic), world().rank());
  SiteField<int> const f(exec, "f", lattice);
  LatticeHalo const halo(world(), lattice);
  for (int const value : {1, 2}) {
    set_sites(exec, f, lattice, Parity::all, value);
    halo.refresh(exec, f);
    if (world().rank() == 0) halo.refresh(exec, f);
    EXPECT_THAT(all_sites(exec, f), testing::Each(value));
  }
}

TEST(LatticeHalo, IsStaleAfterAFillThatFailed) {
  if (world().size() != 2) GTEST_SKIP() << "needs two ranks";
  DefaultExec const exec;
  Lattice const lattice(split(Box<1>{{0}, {8}}, 2, periodic), world().rank());
  SiteField<int> const integers(exec, "integers", lattice);
  SiteField<float> const floats(exec, "floats", lattice);
  FieldRef const own = world().rank() == 0 ? FieldRef(integers) : FieldRef(floats);
  LatticeHalo const halo(world(), lattice);
  PendingExchange first = halo.start_refresh(exec, own);
  PendingExchange second = halo.start_refresh(exec, own);
  EXPECT_ERROR(first.finish(), "sent other fields");
  EXPECT_FALSE(halo.is_fresh(own));
  EXPECT_ERROR(second.finish(), "was waiting for a fill that has failed");
  halo.refresh(exec, integers);
  EXPECT_TRUE(halo.is_fresh(integers));
}

TEST(LatticeHalo, TwistsByAnyAngle) {
  DefaultExec const exec;
  Lattice const lattice(split(Box<1>{{0}, {2 * world().size()}}, world().size(), periodic),
                        world().rank());
  SiteField<Number> const f(exec, "f", lattice, {{twisted(0, std::numbers::pi / 3)}});
  f.scatter(exec, lattice.sites(), std::vector<Number>(2, 2));
  LatticeHalo(world(), lattice).fill(exec, f);
  Number const below = f.get(exec, static_cast<int>(lattice.halo(backward(0)).begin));
  EXPECT_LT(std::abs(below - (world().rank() == 0 ? Number(1, -std::numbers::sqrt3) : 2)), 1e-15);
}

TEST(LatticeHalo, RefusesAlikeOnEveryRank) {
  auto const lattice_of = [](int length, int depth = 1) {
    return Lattice(split(Box<2>{{}, {8, length}}, world().size(), periodic), world().rank(),
                   {depth});
  };
  EXPECT_ERROR(LatticeHalo(world(), lattice_of(5)), "periodic axis 1 has the odd length 5");
  LatticeHalo const halo(world(), lattice_of(4));
  EXPECT_ERROR(halo.only({forward(2)}), "only axes 0 to 1");
  EXPECT_ERROR(halo.fill(DefaultExec{}, SiteField<int>(DefaultExec{}, "deep", lattice_of(4, 2))),
               "\"deep\" is not a SiteField on this lattice");
  if (world().size() == 1) return;
  EXPECT_ERROR(LatticeHalo(world(), lattice_of(4, world().rank() == 0 ? 1 : 2)), "ranks disagree");
}

}  // namespace
}  // namespace selvage::test
