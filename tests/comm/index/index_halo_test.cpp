#include "support/mpi_calls.hpp"
#include "support/test_field.hpp"

#include <map>
#include <thread>

namespace selvage::test {
namespace {

using Ids = std::vector<std::int64_t>;

/// Every rank's ids, which each rank makes alike from one seed.
struct Mesh {
  explicit Mesh(Random& random)
      : owned(world().size()), wanted(world().size()), layers(world().size()) {
    Ids all(random.between(1, 400));
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = (static_cast<std::int64_t>(i) - 50) * 5'000'000'011;
    random.shuffle(all);
    int const idle = random.between(0, 2 * world().size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      int const rank = static_cast<int>(i * world().size() / all.size());
      owned[rank == idle ? 0 : rank].push_back(all[i]);
    }
    // Single ids, long runs, and short runs of equal length.
    for (int rank = 0; rank < world().size(); ++rank) {
      for (int stretch = rank == idle ? 0 : random.between(0, 4); stretch > 0; --stretch) {
        int const length = std::array{1, 3, 40}[random.between(0, 2)];
        int const layer = random.between(0, 2);
        for (int run = 0; run < 60 / length; ++run) {
          int const first = random.between(0, static_cast<int>(all.size()));
          for (int i = 0; i < length; ++i) wanted[rank].push_back(all[(first + i) % all.size()]);
        }
        layers[rank].resize(wanted[rank].size(), layer);
      }
    }
    wanted.back().push_back(all[0]);
    layers.back().push_back(2);
  }

  /// The halo from each of the three makers.
  IndexHalo halo(int maker) const {
    int const rank = world().rank();
    IndexHalo const by_ids =
        IndexHalo::from_ids(world(), owned[rank], wanted[rank], {layers[rank]});
    if (maker == 0) return by_ids;
    if (maker == 1)
      return IndexHalo::from_lists(world(), by_ids.size(), by_ids.sends(), by_ids.receives());
    std::vector<RemoteIndex> entries;
    for (std::int64_t const id : wanted[rank])
      for (int owner = 0; owner < world().size(); ++owner)
        if (auto const found = std::ranges::find(owned[owner], id); found != owned[owner].end())
          entries.push_back({owner, static_cast<int>(found - owned[owner].begin())});
    return IndexHalo::from_owners(world(), owned[rank].size(), entries, {layers[rank]});
  }

  /// Of very unequal sizes, so that the order of a sum shows.
  static double value(int rank, int entry, int c) {
    return std::ldexp(1.0 / (3 + rank + entry % 11 + c), (7 * entry + 13 * rank) % 60) *
           (entry % 2 == 0 ? 1 : -1);
  }

  /// This rank's entries after an operation on some layers.
  std::vector<double> after(Operation operation, int least_layer, int c) const {
    int const me = world().rank();
    std::map<std::int64_t, double> at_owner;
    for (int rank = 0; rank < world().size(); ++rank)
      for (int i = 0; i < std::ssize(owned[rank]); ++i)
        at_owner[owned[rank][i]] = value(rank, i, c);
    for (int rank = 0; rank < world().size() && operation != Operation::fill; ++rank)
      for (int layer = least_layer; layer < 3; ++layer)
        combine(at_owner, operation, rank, layer, c);

    std::vector<double> result;
    result.reserve(owned[me].size() + wanted[me].size());
    for (std::int64_t const id : owned[me]) result.push_back(at_owner[id]);
    for (std::size_t i = 0; i < wanted[me].size(); ++i)
      result.push_back(operation == Operation::fill && layers[me][i] >= least_layer
                           ? at_owner[wanted[me][i]]
                           : value(me, static_cast<int>(result.size()), c));
    return result;
  }

  void combine(std::map<std::int64_t, double>& at_owner, Operation operation, int rank, int layer,
               int c) const {
    for (std::size_t i = 0; i < wanted[rank].size(); ++i) {
      if (layers[rank][i] != layer) continue;
      double const term = value(rank, static_cast<int>(owned[rank].size() + i), c);
      double& total = at_owner[wanted[rank][i]];
      if (operation == Operation::sum) total += term;
      if (operation == Operation::min) total = std::min(total, term);
      if (operation == Operation::max) total = std::max(total, term);
    }
  }

  std::vector<Ids> owned;
  std::vector<Ids> wanted;
  std::vector<std::vector<int>> layers;
};

/// A View of rank 7, in an index order and with padding that `random` chooses.
template <class Exec>
struct MeshField {
  MeshField(Random& random, int count) : entries(count), along_index(random.between(0, 6)) {
    std::array order{0, 1, 2, 3, 4, 5, 6};
    random.shuffle(order);
    int const padding = random.between(0, 1);
    std::size_t size = 1;
    for (int const index : order) {
      layout.dimension[index] = index == along_index ? entries + 1 : random.between(1, 2);
      layout.stride[index] = size;
      size *= layout.dimension[index] + padding * (layout.dimension[index] > 1 ? 1 : 0);
      if (index == along_index) continue;
      for (std::size_t c = 0, known = offsets.size(); c < known && layout.dimension[index] > 1; ++c)
        offsets.push_back(offsets[c] + layout.stride[index]);
    }
    before.assign(size, -1);
    for (int c = 0; c < std::ssize(offsets); ++c)
      for (int e = 0; e < entries; ++e)
        before[offsets[c] + e * layout.stride[along_index]] = Mesh::value(world().rank(), e, c);
    data = upload(Exec{}, before);
  }

  FieldRef ref() const {
    return along(along_index,
                 Kokkos::View<double*******, Kokkos::LayoutStride, typename Exec::memory_space>(
                     data.data(), layout));
  }

  void expect(Mesh const& mesh, Operation operation, int least_layer) const {
    std::vector<double> expected = before;
    for (int c = 0; c < std::ssize(offsets); ++c) {
      auto const values = mesh.after(operation, least_layer, c);
      for (int e = 0; e < entries; ++e)
        expected[offsets[c] + e * layout.stride[along_index]] = values[e];
    }
    EXPECT_TRUE(download(Exec{}, data) == expected);
  }

  int entries;
  int along_index;
  Kokkos::LayoutStride layout;
  std::vector<std::size_t> offsets{0};  ///< of each component
  std::vector<double> before;
  Buffer<double, Exec> data;
};

SELVAGE_SUITE_ON_SPACES(IndexExchange);

TYPED_TEST(IndexExchange, AgreesWithTheReferenceOnRandomGraphs) {
  for (int seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Mesh const mesh(random);
    IndexHalo const halo = mesh.halo(seed % 3);
    auto const operation = static_cast<Operation>(seed % 4);
    int const least_layer = random.between(0, 1);
    MeshField<TypeParam> const first(random, halo.size());
    MeshField<TypeParam> const second(random, halo.size());
    (least_layer == 0 ? halo : halo.only({{2, 1}}))
        .start(TypeParam{}, operation, first.ref(), second.ref())
        .finish();
    first.expect(mesh, operation, least_layer);
    second.expect(mesh, operation, least_layer);
  }
}

/// Each rank owns `count` ids in a row, and wants all of `owner`'s at a step of `step`.
IndexHalo halo_from(int owner, int count, int step, MessageOptions const& options = {}) {
  std::vector<RemoteIndex> wanted(count);
  for (int i = 0; i < count; ++i)
    wanted[i] = {owner, static_cast<int>(std::int64_t{i} * step % count)};
  return IndexHalo::from_owners(world(), count, wanted, {.messages = options});
}

IndexHalo ring_halo(int count, int step, MessageOptions const& options = {}) {
  return halo_from((world().rank() + 1) % world().size(), count, step, options);
}

/// Each rank hears from the one that it sends to, so none runs ahead, which may allocate.
IndexHalo paired_halo(int count, int step) {
  return halo_from(world().size() - 1 - world().rank(), count, step);
}

TYPED_TEST(IndexExchange, TakesAListLongerThanAGridOfBlocks) {
  constexpr int count = (1 << 20) + 1;
  constexpr int step = 524'287;
  std::vector<int> values(2 * count, -1);
  std::iota(values.begin(), values.begin() + count, world().rank() * count);
  auto const u = upload(TypeParam{}, values);
  ring_halo(count, step).fill(TypeParam{}, u);
  int const next = (world().rank() + 1) % world().size() * count;
  for (int i = 0; i < count; ++i)
    values[count + i] = next + static_cast<int>(std::int64_t{i} * step % count);
  EXPECT_TRUE(download(TypeParam{}, u) == values);
}

TYPED_TEST(IndexExchange, SumsRepeatsToTheSameBitsOnAnyRanks) {
  constexpr double terms[] = {1e16, 1, -1e16, 1};
  std::vector<double> values(world().rank() == 0 ? 1 : 0);
  Ids const owned(values.size(), 42);
  for (int t = 0; t < 4; ++t)
    if (t * world().size() / 4 == world().rank()) values.push_back(terms[t]);
  auto const halo = IndexHalo::from_ids(world(), owned, Ids(values.size() - owned.size(), 42));
  Random random(world().rank());
  for (int run = 0; run < 100; ++run) {
    auto const u = upload(TypeParam{}, values);
    std::this_thread::sleep_for(std::chrono::microseconds(random.between(0, 100)));
    halo.sum(TypeParam{}, u);
    EXPECT_EQ(download(TypeParam{}, u)[0], world().rank() == 0 ? 1.0 : values[0]);
  }
}

TYPED_TEST(IndexExchange, LetsARankHaveNothing) {
  bool const idle = world().rank() == 0;
  std::vector<IndexList> const none;
  auto const halo =
      idle ? IndexHalo::from_lists(world(), 0, none, none)
           : IndexHalo::from_lists(world(), 2, {{world().rank(), {1}}}, {{world().rank(), {0}}});
  auto const u = idle ? Buffer<float, TypeParam>() : upload(TypeParam{}, std::vector{0.0F, 3.0F});
  halo.fill(TypeParam{}, u);
  halo.sum(TypeParam{}, u);
  EXPECT_EQ(download(TypeParam{}, u), (idle ? std::vector<float>() : std::vector{3.0F, 6.0F}));
}

TEST(IndexHalo, ListsNoRunsAndAllocatesNothingOnceWarm) {
  constexpr int count = 10'007;
  Buffer<double, HostExec> const u("u", 2 * count);
  IndexHalo const runs = paired_halo(count, 1);
  IndexHalo const scattered = paired_halo(count, 4999);
  EXPECT_GT(scattered.prepare(HostExec{}, Operation::fill, u).memory,
            runs.prepare(HostExec{}, Operation::fill, u).memory + 3 * count);
  HostExec const exec;  // Making one allocates, in Kokkos 4.5.
  runs.fill(exec, u);
  EXPECT_EQ(heap_allocations_of([&] { runs.fill(exec, u); }), 0);
}

TEST(IndexHalo, HasOnePlanForAnyNumberOfSpareEntries) {
  HostExec const exec;
  IndexHalo const halo = paired_halo(2, 1);
  std::vector<int> data(1000, 7);
  halo.fill(exec, Buffer<int, HostExec>(data.data(), 4));
  Activity const activity = activity_of([&] {
    for (int entries = 5; entries < 300; ++entries)
      halo.fill(exec, Buffer<int, HostExec>(data.data(), entries));
  });
  EXPECT_THAT(activity.arena_allocations, testing::IsEmpty());
  EXPECT_ERROR(halo.fill(exec, Buffer<int, HostExec>(data.data(), 3)), "has extent 3 at index 0");
}

TEST(Owners, AreNamedInTheSameErrorOnEveryRank) {
  std::int64_t const rank = world().rank();
  bool const last = rank == world().size() - 1;
  EXPECT_ERROR(IndexHalo::from_ids(world(), Ids{rank}, Ids(last ? 1 : 0, 9'000'000'000)),
               "id 9000000000 has no owner, but rank");
  EXPECT_ERROR(IndexHalo::from_ids(world(), last ? Ids{rank, 0} : Ids{rank}, {}),
               "id 0 is owned twice, by rank 0 and by rank");
  EXPECT_ERROR(IndexHalo::from_owners(world(), 3, std::vector<RemoteIndex>(last ? 1 : 0, {0, 3})),
               "wants index 3 of rank 0, which owns 3");
  EXPECT_ERROR(IndexHalo::from_owners(world(), 3, std::vector<RemoteIndex>(last ? 1 : 0, {99, 0})),
               "names rank 99");
  EXPECT_ERROR(IndexHalo::from_owners(world(), 3, {}, {std::vector(last ? 1 : 0, 0)}),
               ".layers has 1");
  auto const on_last = [&](std::vector<int> const& indices) {
    return std::vector<IndexList>(last ? 1 : 0, {0, indices});
  };
  EXPECT_ERROR(IndexHalo::from_lists(world(), 3, on_last({3}), {}),
               "lists index 3 for rank 0, but has 3");
  EXPECT_ERROR(IndexHalo::from_lists(world(), 3, on_last({1}), {}),
               "sends 1 entries of layer 0 to rank 0, which receives 0");
  EXPECT_ERROR(IndexHalo::from_lists(world(), 3, {}, on_last({1, 1})), "receives index 1 twice");
  EXPECT_ERROR(IndexHalo::from_lists(world(), 3, on_last({1}), on_last({1})),
               "both sends and receives index 1");

  IndexHalo const halo = ring_halo(2, 1);
  EXPECT_ERROR(halo.only({{1}}), "no layer 1");
  EXPECT_ERROR(halo.fill(DefaultExec{}, Kokkos::View<int**>("turned", 3, 4)),
               "selvage::along says which");
  EXPECT_ERROR(along(2, Kokkos::View<int**>("flat", 3, 4)), "has rank 2, and so no index 2");
}

#ifdef SELVAGE_ENABLE_MPI

TEST(Owners, AreFoundThroughFewPeersHoweverIdsAreSpread) {
  int const ranks = world().size();
  Ids owned;
  Ids wanted;
  for (int id = 0; id < 1000; ++id) (id % ranks == world().rank() ? owned : wanted).push_back(id);
  IndexHalo halo = ring_halo(1, 1);
  MpiCalls const calls = mpi_calls_of([&] { halo = IndexHalo::from_ids(world(), owned, wanted); });
  EXPECT_LE(calls.single_sends_by_peer.size(), std::bit_width(static_cast<unsigned>(ranks - 1)));
  EXPECT_EQ(calls.single_sends_by_peer.empty(), ranks == 1);

  Ids values = owned;
  values.resize(1000);
  halo.fill(HostExec{}, Buffer<std::int64_t, HostExec>(values.data(), 1000));
  EXPECT_EQ(Ids(values.begin() + std::ssize(owned), values.end()), wanted);
}

TEST(IndexHalo, SendsFieldsTogetherAndALongRunInPlace) {
  MessageOptions const by_mpi{.shared_memory = false};
  Buffer<double, HostExec> const u("u", 20'000);
  Buffer<char, HostExec> const flags("flags", 20'000);
  IndexHalo const few = ring_halo(10, 3, by_mpi);
  EXPECT_THAT(mpi_calls_of([&] { few.fill(HostExec{}, u, flags); }).sends_by_peer,
              testing::Each(testing::Pair(testing::_, 1)));
  IndexHalo const run = ring_halo(10'000, 1, by_mpi);
  u(9999) = 5;
  // In a longer ring no message is answered, and so each is packed.
  EXPECT_EQ(mpi_calls_of([&] { run.fill(HostExec{}, u); }).last_sent_from == u.data(),
            world().size() == 2);
  run.sum(HostExec{}, u);
  EXPECT_EQ(u(9999), 10);
}

#endif

}  // namespace
}  // namespace selvage::test
