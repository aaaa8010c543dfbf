// fixtures/version1.vtkhdf was saved by 2 ranks, with what this test expects. It must never change,
// and every later Selvage must read it.

#include "io/files.hpp"

namespace selvage::test::version1 {

inline Levels<2> hierarchy(int ranks) {
  Box<2> const domain{{0, 0}, {6, 4}};
  return Levels<2>({tile(domain, {4, 2}, ranks, {periodic, open}),
                    balance<2>(domain.refine({2, 3}), {{{2, 3}, {8, 6}}}, ranks, {periodic, open})},
                   {{2, 3}});
}

inline double number_at(int level, Point<2> const& at, int c) {
  return 0.5 + at[0] + 16 * at[1] + 256 * c + 1024 * level;
}

template <class T>
struct Kept {
  char const* name;
  FieldOptions<2> options;
  T (*from)(double);
};

inline std::tuple const kept{
    Kept<double>{"value", {}, [](double x) { return x; }},
    // Its fine box has more than one block.
    Kept<double>{"flux/x",
                 {.components = 40, .centring = {node_centred, cell_centred}},
                 [](double x) { return -x; }},
    Kept<std::int8_t>{
        "mask", {}, [](double x) { return static_cast<std::int8_t>(std::fmod(x, 100)); }},
    Kept<Kokkos::complex<double>>{"ψ", {}, [](double x) { return Kokkos::complex(x, -2 * x); }},
    Kept<Odd>{"odd", {}, [](double x) {
                return Odd{{1, 2, 3, 4, 5, 6, static_cast<unsigned char>(std::fmod(x, 100))}};
              }}};

inline Attributes const attributes{{"step", 100},
                                   {"dt", 0.25},
                                   {"title", "Über"},
                                   {"counts", std::vector<std::int64_t>{1, 2}},
                                   {"weights", std::vector<double>{0.5}}};

template <class T>
void expect_field(Checkpoint const& file, Kept<T> const& field) {
  DefaultExec const exec;
  for (int level = 0; level < 2; ++level) {
    TestField<T, 2> const values(exec, file.layout<2>(level), field.options);
    file.load(exec, field.name, file.layout<2>(level), values);
    EXPECT_TRUE(values.holds(
        [&](int, Point<2> const& at, int c) { return field.from(number_at(level, at, c)); }));
  }
}

TEST(Version1, OpensWhole) {
  Checkpoint const file(world(), SELVAGE_IO_FIXTURES "/version1.vtkhdf");
  EXPECT_EQ(file.levels<2>().hash(), hierarchy(world().size()).hash());
  EXPECT_EQ(file.time(), 1.5);
  EXPECT_THAT(file.spacing(), testing::ElementsAre(0.5, 0.75));
  EXPECT_THAT(file.origin(), testing::ElementsAre(-1, 2));
  EXPECT_TRUE(file.attributes() == attributes);
  EXPECT_EQ(file.fields().size(), 5U);
  std::apply([&](auto const&... fields) { (expect_field(file, fields), ...); }, kept);

  DefaultExec const exec;
  auto const ids = upload(exec, std::vector<int>(file.particles("ions").own));
  file.load_particles(exec, "ions", {{"id", ids}});
  EXPECT_THAT(world().all_gather(download(exec, ids)), testing::ElementsAre(7, 8, 9, 10, 11));
}

}  // namespace selvage::test::version1
