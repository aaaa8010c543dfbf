#include "io/files.hpp"

namespace selvage::test::saved_particles {

SELVAGE_SUITE_ON_SPACES(SavedParticleSets);

/// The particles of these numbers, with room for more, in two index orders.
template <class Exec>
struct Cloud {
  using Space = Exec::memory_space;

  Cloud(Exec const& exec, Range numbers, bool is_set) : count(numbers.size()) {
    std::vector<Odd> all_tags(count + 2);
    std::vector<double> coordinates(3 * all_tags.size());
    for (std::int64_t p = 0; is_set && p < count; ++p) {
      all_tags[p] = bits_for<Odd>(numbers.begin + p);
      for (int d = 0; d < 3; ++d)
        coordinates[d * all_tags.size() + p] = bits_for<double>(numbers.begin + p, d);
    }
    tags = upload(exec, all_tags);
    stored = upload(exec, coordinates);
    x = decltype(x)(stored.data(), all_tags.size(), 3);
  }

  std::int64_t count;
  Buffer<Odd, Exec> tags;
  Buffer<double, Exec> stored;
  Kokkos::View<double**, Kokkos::LayoutLeft, Space> x;
};

TYPED_TEST(SavedParticleSets, ComeBackOnTheirRanksOrInEvenShares) {
  auto const exec = new_stream<TypeParam>();
  int const most = world().size();
  for (int turn = 0; turn < std::max(most * most, 6); ++turn) {
    Folder const folder;
    Random random(turn);
    std::vector<std::int64_t> starts(2 + turn % most);
    for (std::size_t r = 1; r < starts.size(); ++r)
      starts[r] = starts[r - 1] + (random.one_in(3) ? 0 : random.between(1, 1500));

    on_first_ranks(1 + turn % most, [&](Communicator const& comm) {
      Cloud const cloud(exec, {starts[comm.rank()], starts[comm.rank() + 1]}, true);
      NamedParticles const set{"ions", cloud.count, {{"x", cloud.x}, {"tag", cloud.tags}}};
      if (turn % 3 == 0) return save_points(exec, comm, folder / "f", {.positions = {"x"}}, set);
      save(exec, comm, folder / "f", split(Box<1>{{0}, {4}}, comm.size(), open), {}, {},
           {set, {"none", 0, {{"x", cloud.x}}}});
    });
    on_first_ranks(1 + turn / most % most, [&](Communicator const& comm) {
      Checkpoint const file(comm, folder / "f");
      SavedParticles const& set = file.particles("ions");
      auto const counts = comm.all_gather(std::array{set.own});
      std::int64_t const first =
          std::accumulate(counts.begin(), counts.begin() + comm.rank(), std::int64_t{0});
      EXPECT_EQ(set.total, starts.back());
      EXPECT_EQ(comm.sum(set.own), set.total);
      if (comm.size() + 1 == std::ssize(starts)) {
        EXPECT_EQ(first, starts[comm.rank()]);
      } else {
        EXPECT_LE(std::ranges::max(counts) - std::ranges::min(counts), 1);
      }

      Cloud const loaded(exec, {first, first + set.own}, false);
      Cloud const right(exec, {first, first + set.own}, true);
      file.load_particles(exec, "ions", {{"tag", loaded.tags}, {"x", loaded.x}});
      if (turn % 3 != 0) {
        EXPECT_EQ(file.particles("none").arrays.at("x").components, 3);
        file.load_particles(exec, "none", {{"x", loaded.x}});
      }
      EXPECT_EQ(download(exec, loaded.stored), download(exec, right.stored));
      EXPECT_EQ(download(exec, loaded.tags), download(exec, right.tags));
    });
  }
}

TEST(SavedParticleSets, AreRefusedWithTheCause) {
  DefaultExec const exec;
  Folder const folder;
  Cloud const cloud(exec, {0, 5}, true);
  auto const try_to_save = [&](std::vector<std::string> const& positions, ParticleCount count) {
    save_points(exec, world(), folder / "f", {.positions = positions},
                {"ions", count, {{"x", cloud.x}, {"tag", cloud.tags}}});
  };
  EXPECT_ERROR(try_to_save({}, 5), ".positions names 0 arrays");
  EXPECT_ERROR(try_to_save({"y"}, 5), ".positions has \"y\", which is no array");
  EXPECT_ERROR(try_to_save({"tag"}, 5), "\"tag\" is bytes7, but positions are");
  EXPECT_ERROR(try_to_save({"x"}, {}), "\"ions\" have no count");
  EXPECT_ERROR(try_to_save({"x"}, -1), "-1 particles");
  EXPECT_ERROR(try_to_save({"x"}, world().rank() == world().size() - 1 ? 8 : 5),
               "has room for 7 particles, but this rank has 8");
  EXPECT_THAT(folder.names(), testing::IsEmpty());

  try_to_save({"x"}, 5);
  Checkpoint const file(world(), folder / "f");
  EXPECT_ERROR(file.load_particles(exec, "atoms", {}), "no particles \"atoms\"; it has \"ions\"");
  EXPECT_ERROR(file.load_particles(exec, "ions", {{"v", cloud.x}}), "no array \"v\"");
  EXPECT_ERROR(file.load_particles(exec, "ions", {{"x", cloud.stored}}),
               "\"x\" was saved as 3 x float64, but is to be loaded as 1 x float64");
  EXPECT_ERROR(file.load_particles(exec, "ions", {{"x", Cloud(exec, {0, 2}, false).x}}),
               "has room for 4 particles");
  EXPECT_ERROR(file.layout<3>(), "its boxes have 0 axes, and not 3");
}

}  // namespace selvage::test::saved_particles
