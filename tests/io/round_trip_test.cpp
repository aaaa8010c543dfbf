// Fields come back bit for bit, on any ranks and in any boxes.

#include "io/files.hpp"
#include "support/random_levels.hpp"

namespace selvage::test::round_trips {

SELVAGE_SUITE_ON_SPACES(RoundTrip);

/// Goes through every pair of numbers of ranks.
struct RankPairs {
  int turn = 0;

  std::pair<int, int> next() {
    int const most = world().size();
    ++turn;
    return {1 + turn % most, 1 + turn / most % most};
  }
};

template <int Dim>
FieldOptions<Dim> random_options(Random& random) {
  FieldOptions<Dim> options{.ghosts = {random.point<Dim>(0, 1), random.point<Dim>(0, 1)},
                            .components = random.between(1, 3)};
  for (int d = 0; d < Dim; ++d)
    options.centring[d] = random.one_in(3) ? node_centred : cell_centred;
  return options;
}

/// Some or all of the same cells, in other boxes.
template <int Dim>
Layout<Dim> cut_anew(Random& random, Layout<Dim> const& saved, int ranks) {
  std::vector<Box<Dim>> boxes;
  if (saved.cells() == saved.domain().size()) {
    boxes = random_boxes(random, saved.domain(), 9);
  } else {
    for (Box<Dim> const& box : saved.boxes())
      std::ranges::copy(random_boxes(random, box, 2), std::back_inserter(boxes));
  }
  std::vector<int> owners(boxes.size());
  for (int& owner : owners) owner = random.between(0, ranks - 1);
  return {saved.domain(), boxes, owners, ranks, open};
}

/// Each box has other values, in its ghosts and at the nodes that it shares too.
template <class T, int Dim>
Contents<T, Dim> saved_contents(int level) {
  return [=](int id, Point<Dim> const& point, int c) { return bits_for<T>(level, id, point, c); };
}

/// What a field of zeros holds after a load, by a search through all boxes.
template <class T, int Dim>
Contents<T, Dim> loaded_contents(Layout<Dim> const& saved, Layout<Dim> const& layout,
                                 PerAxis<Centring, Dim> const& centring, int level = 0) {
  return [=](int id, Point<Dim> const& point, int c) {
    for (int from = 0; from < saved.size(); ++from) {
      Box<Dim> const both = saved.box(from).intersect(layout.box(id));
      if (!both.empty() && points_of(both, centring).contains(point))
        return saved_contents<T, Dim>(level)(from, point, c);
    }
    return T{};
  };
}

template <class T, int Dim, class Exec>
void check_layout(Exec const& exec, Random& random, std::pair<int, int> ranks) {
  Folder const folder;
  Layout<Dim> const saved = random_layout<Dim>(random, ranks.first);
  Layout<Dim> const other = cut_anew(random, saved, ranks.second);
  FieldOptions<Dim> options = random_options<Dim>(random);
  int const seed = random.between(0, 1000);

  on_first_ranks(ranks.first, [&](Communicator const& comm) {
    TestField<T, Dim, Exec> field(exec, saved, options, seed, comm.rank());
    field.set(saved_contents<T, Dim>(0));
    save(exec, comm, folder / "f", saved, {.sync = false}, {{"u", field}});
  });
  options.ghosts = random_options<Dim>(random).ghosts;
  on_first_ranks(ranks.second, [&](Communicator const& comm) {
    Checkpoint const file(comm, folder / "f");
    expect_same_boxes(file.layout<Dim>(), saved);
    for (Layout<Dim> const& layout : {file.layout<Dim>(), other}) {
      TestField<T, Dim, Exec> const field(exec, layout, options, seed + 1, comm.rank());
      file.load(exec, "u", layout, field);
      EXPECT_TRUE(field.holds(loaded_contents<T, Dim>(saved, layout, options.centring)));
    }
  });
}

TYPED_TEST(RoundTrip, RandomLayoutsComeBackOnAnyRanksInAnyBoxes) {
  auto const exec = new_stream<TypeParam>();
  RankPairs pairs;
  for_dimensions_and_seeds(16, [&](auto dimension, Random& random) {
    check_layout<double, dimension()>(exec, random, pairs.next());
  });
}

TYPED_TEST(RoundTrip, SoDoAllKindsOfElement) {
  auto const exec = new_stream<TypeParam>();
  RankPairs pairs;
  for (int seed = 0; seed < 4; ++seed) {
    Random random(seed);
    check_layout<std::int8_t, 2>(exec, random, pairs.next());
    check_layout<std::array<float, 3>, 2>(exec, random, pairs.next());
    check_layout<Kokkos::complex<double>, 2>(exec, random, pairs.next());
    check_layout<Odd, 2>(exec, random, pairs.next());
  }
}

template <int Dim, class Exec>
auto fields_by_level(Exec const& exec, Levels<Dim> const& levels, FieldOptions<Dim> const& options,
                     int rank) {
  std::vector<TestField<double, Dim, Exec>> fields;
  fields.reserve(levels.size());
  for (int level = 0; level < levels.size(); ++level)
    fields.emplace_back(exec, levels[level], options, level, rank);
  return fields;
}

/// From a list by level, through one field of all levels on other ranks, and back to a list.
template <int Dim, class Exec>
void check_levels(Exec const& exec, Random& random, std::pair<int, int> ranks) {
  Folder const folder;
  Levels<Dim> const saved =
      random.one_in(2) ? random_patches<Dim>(random, ranks.first)
                       : random_tree<Dim>(random, ranks.first, random_boundaries<Dim>(random));
  FieldOptions<Dim> const options = random_options<Dim>(random);
  Levels<Dim> const last = dealt_anew(random, saved, world().size());

  on_first_ranks(ranks.first, [&](Communicator const& comm) {
    auto fields = fields_by_level(exec, saved, options, comm.rank());
    for (int level = 0; level < saved.size(); ++level)
      fields[level].set(saved_contents<double, Dim>(level));
    save(exec, comm, folder / "f", saved, {.sync = false}, {{"u", fields}});
  });
  on_first_ranks(ranks.second, [&](Communicator const& comm) {
    Checkpoint const file(comm, folder / "f");
    Levels<Dim> const levels = file.levels<Dim>();
    ASSERT_EQ(levels.size(), saved.size());
    EXPECT_EQ(levels.block(), saved.block());
    EXPECT_EQ(levels.hash() == saved.hash(), ranks.first == ranks.second);
    for (int level = 0; level < saved.size(); ++level)
      expect_same_boxes(file.layout<Dim>(level), saved[level]);
    Field<double, Dim, typename Exec::memory_space> const u(exec, "u", levels, comm.rank(),
                                                            options);
    file.load(exec, "u", levels, u);
    save(exec, comm, folder / "f", levels, {.sync = false}, {{"u", u}});
  });

  auto const fields = fields_by_level(exec, last, options, world().rank());
  Checkpoint const file(world(), folder / "f");
  if (random.one_in(2)) {
    file.load(exec, "u", last, fields);
  } else {
    for (int level = 0; level < last.size(); ++level)
      file.load(exec, "u", last[level], fields[level]);
  }
  for (int level = 0; level < last.size(); ++level)
    EXPECT_TRUE(fields[level].holds([&](int id, Point<Dim> const& point, int c) {
      bool const is_own = points_of(last[level].box(id), options.centring).contains(point);
      return is_own ? saved_contents<double, Dim>(level)(id, point, c) : 0;
    }));
}

TYPED_TEST(RoundTrip, RandomPatchesAndTreesComeBack) {
  auto const exec = new_stream<TypeParam>();
  RankPairs pairs;
  for_level_dimensions({8, 6, 2}, [&](auto dimension, Random& random) {
    check_levels<dimension()>(exec, random, pairs.next());
  });
}

TYPED_TEST(RoundTrip, BoxesMayBeLargerThanAWindowOrTooManyForOne) {
  auto const exec = new_stream<TypeParam>();
  Folder const folder;
  Box<3> const domain{{-5, 0, 3}, {1095, 7, 38}};
  std::array const layouts{split(domain, world().size(), open),
                           tile(domain, {3, 4, 3}, world().size(), open),
                           tile(domain, {300, 7, 11}, world().size(), open)};
  std::optional<Checkpoint> file;
  for (Layout<3> const& layout : {layouts[0], layouts[1], layouts[2], layouts[0]}) {
    auto const contents = [&](int, Point<3> const& point, int) {
      return 1.0 + point[0] + 2000 * (point[1] + 7 * point[2]);
    };
    TestField<double, 3, TypeParam> field(exec, layout, {});
    if (file) {
      file->load(exec, "u", layout, field);
      EXPECT_TRUE(field.holds(contents));
    } else {
      field.set(contents);
    }
    save(exec, world(), folder / "f", layout, {.sync = false}, {{"u", field}});
    file.emplace(world(), folder / "f");
  }
}

TYPED_TEST(RoundTrip, TakesBareViewsAndChosenComponents) {
  auto const exec = new_stream<TypeParam>();
  using Space = TypeParam::memory_space;
  Folder const folder;
  Layout<2> const layout({{0, 0}, {3, 2}}, {{{0, 0}, {3, 2}}}, {0}, world().size(), open);
  bool const has_box = world().rank() == 0;

  auto const numbers = upload(exec, std::vector<int>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  Kokkos::View<int const**, Kokkos::LayoutRight, Space> const bare(numbers.data(), 3, 2);
  Kokkos::View<int***, Kokkos::LayoutRight, Space> const pairs(numbers.data(), 2, 3, 2);
  auto const second = wrap(exec, layout, world().rank(), pairs, {.axes = "yxc", .components = {1}});
  save(exec, world(), folder / "f", layout, {}, {{"bare", bare}, {"second", second}});

  Checkpoint const file(world(), folder / "f");
  auto const result = upload(exec, std::vector<int>(6));
  Kokkos::View<int**, Kokkos::LayoutLeft, Space> const view(result.data(), 3, 2);
  file.load(exec, "bare", layout, view);
  EXPECT_EQ(download(exec, result), (has_box ? std::vector{0, 2, 4, 1, 3, 5} : std::vector(6, 0)));
  file.load(exec, "second", layout, view);
  EXPECT_EQ(download(exec, result), (has_box ? std::vector{1, 3, 5, 7, 9, 11} : std::vector(6, 0)));
  EXPECT_ERROR(file.load(exec, "bare", layout, bare), "the View for \"bare\" is const");
}

TEST(RoundTrip, KeepsNaNsAndTheSignOfZero) {
  HostExec const exec;
  Folder const folder;
  auto const layout = split(Box<1>{{0}, {3 * world().size()}}, world().size(), open);
  std::array<std::uint64_t, 3> const bits{0x7ff0000000000001, 0xfff8000000000123, 1ULL << 63U};
  Kokkos::View<double*, Kokkos::HostSpace> const view("u", 3);
  std::memcpy(view.data(), bits.data(), sizeof bits);
  save(exec, world(), folder / "f", layout, {}, {{"u", view}});
  Kokkos::deep_copy(view, 0);
  Checkpoint(world(), folder / "f").load(exec, "u", layout, view);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(std::bit_cast<std::uint64_t>(view(i)), bits[i]);
}

template <int Dim, class Exec>
void check_lattice(Exec const& exec, Random& random, std::pair<int, int> ranks) {
  using Site = std::array<double, 3>;
  using Sites = SiteField<Site, typename Exec::memory_space>;
  Folder const folder;
  Box<Dim> const domain = random.box<Dim>(1, Dim == 1 ? 400 : 9 - Dim);
  auto const values_on = [](Lattice<Dim> const& lattice) {
    std::vector<Site> values(lattice.sites().size());
    for (int site = 0; site < std::ssize(values); ++site)
      values[site] = bits_for<Site>(lattice.coordinates(site));
    return values;
  };

  on_first_ranks(ranks.first, [&](Communicator const& comm) {
    Lattice const lattice(split(domain, comm.size(), periodic), comm.rank());
    Sites const field(exec, "psi", lattice);
    auto const values = values_on(lattice);
    field.scatter(exec, lattice.sites(), values);
    save(exec, comm, folder / "f", lattice, {.sync = false}, {{"psi", field}});
  });
  on_first_ranks(ranks.second, [&](Communicator const& comm) {
    Checkpoint const file(comm, folder / "f");
    Lattice const lattice(split(domain, comm.size(), periodic), comm.rank(), {.depth = 2});
    Sites const field(exec, "psi", lattice);
    auto& freshness = detail::FieldAccess::info(field)->freshness;
    freshness.requested = detail::parts_of(Parity::all);
    file.load(exec, "psi", lattice, field);
    EXPECT_EQ(freshness.fresh(), 0);

    auto expected = values_on(lattice);
    expected.resize(lattice.size());
    std::vector<Site> found(lattice.size());
    field.gather(exec, Range{0, lattice.size()}, found);
    exec.fence();
    EXPECT_EQ(found, expected);

    // Sites are stored as cells are.
    TestField<double, Dim, Exec> const cells(exec, lattice.layout(), {.components = 3}, 0,
                                             comm.rank());
    file.load(exec, "psi", lattice, cells);
    EXPECT_TRUE(
        cells.holds([](int, Point<Dim> const& at, int c) { return bits_for<Site>(at)[c]; }));
    EXPECT_ERROR(file.load(exec, "psi", lattice.layout(), field), "pass its Lattice");
  });
}

TYPED_TEST(RoundTrip, LatticesComeBackWithStaleHalos) {
  auto const exec = new_stream<TypeParam>();
  RankPairs pairs;
  for_dimensions_and_seeds({4, 0, 0, 12}, [&](auto dimension, Random& random) {
    if constexpr (dimension() % 3 == 1) check_lattice<dimension()>(exec, random, pairs.next());
  });
}

}  // namespace selvage::test::round_trips
