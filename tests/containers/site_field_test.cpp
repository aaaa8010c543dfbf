#include "support/testing.hpp"

#include <selvage/containers.hpp>

#include <complex>

namespace selvage::test {
namespace {

struct Colour {
  std::complex<float> c[3];
};

struct Spinor {
  Colour spins[2];
};

struct Mixed {
  double weight;
  int label;
};

/// More than any device passes as a kernel's arguments.
struct Huge {
  double values[5000];
};

struct Pair {
  double a;
  double b;
  friend bool operator==(Pair const&, Pair const&) = default;
};

static_assert(std::is_same_v<SiteField<Spinor>::scalar_type, Kokkos::complex<float>> &&
              SiteField<Spinor>::planes == 6);
static_assert(std::is_same_v<SiteField<Kokkos::Array<int, 4>>::scalar_type, int>);
static_assert(std::is_same_v<SiteField<Mixed>::scalar_type, std::uint64_t>);
static_assert(SiteField<Kokkos::complex<double>>::planes == 1);

template <class T, class Exec>
using Sites = SiteField<T, typename Exec::memory_space>;

Lattice<1> line_of(int sites) { return {split(Box<1>{{0}, {sites}}, 1, periodic), 0}; }

template <class Exec>
void number_sites(Exec const& exec, Sites<Pair, Exec> const& field) {
  auto const view = field.view(read_write);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, field.size()),
      KOKKOS_LAMBDA(int site) { view.set(site, {view.get(site).a + site, 0.5 * site}); });
}

SELVAGE_SUITE_ON_SPACES(SiteFields);

TYPED_TEST(SiteFields, LiveInTheUsersViewAsPlanes) {
  TypeParam const exec;
  auto const flat = upload(exec, std::vector<double>(10, 100));
  Kokkos::View<double**, Kokkos::LayoutLeft, typename TypeParam::memory_space> const planes(
      flat.data(), 5, 2);
  Sites<Pair, TypeParam> const field(line_of(2), planes);
  number_sites(exec, field);
  auto const copy = field.clone(exec);
  field.set(exec, 1, {7, 8});
  EXPECT_THAT(download(exec, flat), testing::ElementsAre(100, 7, 102, 103, 100, 0, 8, 1, 1.5, 100));
  EXPECT_EQ(copy.get(exec, 1), (Pair{101, 0.5}));
  EXPECT_EQ(copy.get(exec, 3), (Pair{103, 1.5}));
}

TYPED_TEST(SiteFields, TakeOneElementOfAnySizeFromTheHost) {
  TypeParam const exec;
  Sites<Huge, TypeParam> const field(exec, "huge", line_of(4));
  auto value = std::make_unique<Huge>();
  std::iota(value->values, value->values + 5000, 1);
  field.set(exec, 2, *value);
  value.reset();
  EXPECT_EQ(field.get(exec, 2).values[4999], 5000);
  EXPECT_EQ(field.get(exec, 1).values[4999], 0);

  Sites<Spinor, TypeParam> const spinors(exec, "spinors", line_of(4));
  Spinor spinor{};
  spinor.spins[1].c[2] = {1, 2};
  spinors.set(exec, 0, spinor);
  spinors.gather_negated(exec, Range{0, 1}, std::span(&spinor, 1));
  EXPECT_EQ(spinor.spins[1].c[2], std::complex<float>(-1, -2));
}

TYPED_TEST(SiteFields, GatherAndScatterThroughEveryKindOfBuffer) {
  TypeParam const exec;
  using Memory = typename TypeParam::memory_space;
  Sites<Pair, TypeParam> const field(exec, "field", line_of(8));
  number_sites(exec, field);
  SiteList const list(exec, std::vector{6, 2, 9});
  std::vector<Pair> const chosen{{6, 3}, {2, 1}, {9, 4.5}};

  std::vector<Pair> on_host(3);
  field.gather(exec, list, on_host);
  EXPECT_EQ(on_host, chosen);
  Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> const host_planes("planes", 3, 2);
  field.gather_negated(exec, list, host_planes);
  EXPECT_THAT(std::span(host_planes.data(), 6), testing::ElementsAre(-6, -2, -9, -3, -1, -4.5));

  auto const structs = upload(exec, std::vector<Pair>(3));
  auto const flat = upload(exec, std::vector<double>(6));
  Kokkos::View<double**, Kokkos::LayoutLeft, Memory> const planes(flat.data(), 3, 2);
  Activity const activity = activity_of([&] {
    field.gather(exec, list, structs);
    field.gather(exec, list, planes);
    field.scatter(exec, Range{3, 6}, planes);
    field.scatter(exec, Range{7, 10}, structs);
  });
  EXPECT_THAT(activity.copies, testing::IsEmpty()) << "the list is uploaded once";
  EXPECT_THAT(activity.instance_fences, testing::IsEmpty());
  EXPECT_THAT(download(exec, flat), testing::ElementsAre(6, 2, 9, 3, 1, 4.5));
  field.scatter(exec, Range{0, 3}, host_planes);

  std::vector<Pair> all(10);
  field.gather(exec, Range{0, 10}, all);
  EXPECT_EQ(all, (std::vector<Pair>{{-6, -3},
                                    {-2, -1},
                                    {-9, -4.5},
                                    {6, 3},
                                    {2, 1},
                                    {9, 4.5},
                                    {6, 3},
                                    {6, 3},
                                    {2, 1},
                                    {9, 4.5}}));
}

TEST(SiteField, ClonesOnePlaneWhateverItsStride) {
  DefaultExec const exec;
  SiteField<double> const field(line_of(1000),
                                Kokkos::View<double**, Kokkos::LayoutRight>("one", 1002, 1));
  field.set(exec, 999, 7);
  EXPECT_EQ(field.clone(exec).get(exec, 999), 7);
}

TEST(SiteField, NamesAMisuse) {
  DefaultExec const exec;
  SiteField<Pair> const field(exec, "psi", line_of(4));
  std::vector<Pair> two(2);
  EXPECT_ERROR(field.get(exec, 6), "\"psi\": no site 6 among 6");
  EXPECT_ERROR(field.gather(exec, SiteList(exec, {0, -1}), two), "no site -1");
  EXPECT_ERROR(field.gather(exec, Range{0, 3}, two), "3 sites, but the buffer has 2");
  EXPECT_ERROR(field.scatter(exec, SiteList(exec, {1, 1}), two), "lists site 1 twice");
  EXPECT_ERROR(
      SiteField<Pair>(line_of(4), Kokkos::View<double**, Kokkos::LayoutLeft>("short", 5, 2)),
      "needs 6 sites x 2 planes");
  EXPECT_ERROR(
      SiteField<Pair>(line_of(4), Kokkos::View<double**, Kokkos::LayoutRight>("structs", 6, 2)),
      "make it LayoutLeft");
  EXPECT_ERROR(SiteField<Pair>(exec, "real", line_of(4), {{twisted(0, 1)}}), "not complex");
  EXPECT_ERROR(
      SiteField<Pair>(exec, "signed", Lattice(line_of(4).layout(), 0, {.without_factors = true}),
                      {{antiperiodic(0)}}),
      ".without_factors");
}

}  // namespace
}  // namespace selvage::test
