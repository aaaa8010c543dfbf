// The manual's code for exchanges, with checks that it does what the pages say.

#include "support/reference.hpp"

namespace selvage::test::manual {

using Blocks = Kokkos::View<double*****, Kokkos::LayoutRight>;

template <class View>
auto on_host(View const& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
}

/// What a block code holds at a cell of its channel, which is periodic along x alone.
inline double channel_value(Point<3> const& cell, int c) {
  if (!Box<2>{{}, {16, 16}}.contains({cell[1], cell[2]})) return 0;
  return 1 + c + 3 * ((cell[0] + 32) % 32 + 32 * cell[1] + 512 * cell[2]);
}

TEST(Manual, PortsABlockCode) {
  DefaultExec const exec;
  Communicator const comm = world();
  std::vector<Point<3>> locations;
  for (auto const& at : cells_of(Box<3>{{}, {4, 2, 2}}))
    if ((at[0] + 2 * at[1] + at[2]) % comm.size() == comm.rank())
      locations.insert(locations.begin(), at);
  Blocks const u("u", locations.size(), 3, 12, 12, 12);
  auto const host = Kokkos::create_mirror_view(u);

  std::vector<selvage::Box<3>> blocks;  // in the order of u's index b
  blocks.reserve(locations.size());
  for (auto const& at : locations)
    blocks.push_back(selvage::Box<3>{at, at + selvage::Point<3>{1, 1, 1}}.refine(8));
  auto const layout = selvage::gather_layout(comm, selvage::Box<3>{{0, 0, 0}, {32, 16, 16}}, blocks,
                                             {selvage::periodic, selvage::open, selvage::open});
  selvage::Halo const halo(comm, layout, {.ghosts = 2, .axes = "bczyx"});

  auto const for_each_value = [&](int ghosts, auto const& visit) {
    for (int b = 0; b < std::ssize(blocks); ++b) {
      for (auto const& cell : cells_of(blocks[b].grow(ghosts))) {
        auto const index = cell - blocks[b].grow(2).lo;
        for (int c = 0; c < 3; ++c)
          visit(host(b, c, index[2], index[1], index[0]), channel_value(cell, c));
      }
    }
  };
  for_each_value(0, [](double& held, double right) { held = right; });
  Kokkos::deep_copy(u, host);
  Kokkos::View<double****, Kokkos::LayoutRight> const scalar("p", blocks.size(), 12, 12, 12);
  Kokkos::deep_copy(scalar,
                    Kokkos::subview(u, Kokkos::ALL, 1, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL));
  halo.fill(exec, u, scalar);

  Kokkos::deep_copy(host, u);
  int wrong = 0;
  for_each_value(2, [&](double held, double right) { wrong += held != right ? 1 : 0; });
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(on_host(scalar)(0, 5, 6, 0), host(0, 1, 5, 6, 0));
}

TEST(Manual, DescribesFieldsAndViews) {
  DefaultExec const exec;
  int const rank = world().rank();
  auto const layout = tile(Box<3>{{}, {4 * world().size(), 4, 4}}, 4, world().size(), periodic);
  Halo const halo(world(), layout, {.ghosts = 2});

  selvage::Field<double, 3> const u(exec, "u", layout, rank, {.ghosts = 2, .components = 5});
  selvage::BoxView<double, 3> const first = u[0];  // first(i, j, k, c) takes domain coordinates
  EXPECT_EQ(first.box(), layout.boxes_of(rank)[0].grow(2));

  Blocks const pool("pool", 3, 5, 8, 8, 8);
  std::vector const views{Kokkos::View<float***>("box", 8, 8, 8)};
  Kokkos::deep_copy(pool, 1);
  Kokkos::deep_copy(views[0], 1);
  auto const some = selvage::wrap(
      exec, layout, rank, pool, {.ghosts = 2, .axes = "bczyx", .components = {0, 4}, .slots = {2}});
  auto const each = selvage::wrap(exec, layout, rank, views, {.ghosts = 2});  // one View per box
  halo.sum(exec, some, each);
  EXPECT_EQ(on_host(pool)(2, 4, 3, 3, 3), 8);
  EXPECT_EQ(on_host(pool)(2, 3, 3, 3, 3), 1);
  EXPECT_EQ(on_host(views[0])(3, 3, 3), 8);
}

TEST(Manual, FillsSumsAndSelects) {
  DefaultExec const exec;
  Communicator const comm = world();
  auto const layout = tile(Box<2>{{}, {4 * comm.size(), 4}}, 4, comm.size(), periodic);
  auto const ones = [](std::string const& label) {
    Kokkos::View<int**> view(label, 8, 8);
    Kokkos::deep_copy(Kokkos::subview(view, std::pair(1, 6), std::pair(2, 6)), 1);
    return view;
  };
  auto const u = ones("u");
  auto const current = ones("current");
  auto const charge = ones("charge");
  auto const flux = ones("flux");

  selvage::Halo const halo(comm, layout, {.ghosts = 2});

  halo.fill(exec, u);
  halo.sum(exec, current, charge);  // any types, one message per peer
  halo.only({.axes = {0}, .width = 1}).fill(exec, flux);

  EXPECT_EQ(on_host(u)(7, 7), 1);
  EXPECT_EQ(on_host(charge)(5, 3), 2);
  EXPECT_EQ(on_host(flux)(6, 3), 1);
  EXPECT_EQ(on_host(flux)(7, 3), 0);
}

TEST(Manual, AppliesWrapFactors) {
  using Complex = Kokkos::complex<double>;
  DefaultExec const exec;
  int const rank = world().rank();
  Layout<2> const layout({{}, {2, 2}}, {{{}, {2, 2}}}, {0}, world().size(), periodic);
  std::complex<double> const phase(0, 1);
  selvage::Field<Complex, 2> const psi(
      exec, "psi", layout, rank,
      {.ghosts = 1,
       .components = 3,
       .factors = {selvage::antiperiodic(1), {.axis = 0, .value = phase, .components = {1, 2}}}});
  Kokkos::deep_copy(psi.view(), Complex(1));
  Halo(world(), layout, {.ghosts = 1}).fill(exec, psi);
  if (rank != 0) return;
  EXPECT_EQ(on_host(psi.view())(15), Complex(-1));
  EXPECT_EQ(on_host(psi.view())(47), Complex(0, -1));
}

inline void set_inflow(DefaultExec const& exec, Halo<2> const& halo,
                       Kokkos::View<double**> const& u, double speed) {
  constexpr int g = 1;
  halo.for_each_boundary_ghost(
      exec, KOKKOS_LAMBDA(int i, int j, selvage::RegionTag<2> const& tag) {
        if (tag.beyond[0] < 0) u(i - tag.own.lo[0] + g, j - tag.own.lo[1] + g) = speed * j;
      });
}

TEST(Manual, SetsBoundaries) {
  DefaultExec const exec;
  auto const layout = tile(Box<2>{{}, {4, 4 * world().size()}}, 4, world().size(), open);
  Halo const halo(world(), layout, {.ghosts = 1, .axes = "xyc"});
  Kokkos::View<double***> const u("u", 6, 6, 3);
  Kokkos::deep_copy(u, 5);

  using enum selvage::Condition;
  std::vector<selvage::BoundaryRule> const rules{
      {even},                                              // everywhere, but…
      {.condition = odd, .axes = {1}, .components = {2}},  // no flow through the walls
      {.condition = constant, .value = 1.0, .axes = {0}, .sides = selvage::Sides::low}};

  halo.fill(exec, u);
  halo.set_boundaries(exec, rules, u);

  int const first_row = layout.boxes_of(world().rank())[0].lo[1];
  EXPECT_EQ(on_host(u)(0, 2, 0), 1);
  EXPECT_EQ(on_host(u)(2, 0, 2), first_row == 0 ? -5 : 5);

  Kokkos::View<double**> const scalar("scalar", 6, 6);
  set_inflow(exec, halo, scalar, 0.5);
  EXPECT_EQ(on_host(scalar)(0, 2), 0.5 * (first_row + 1));
}

TEST(Manual, Transposes) {
  DefaultExec const exec;
  Communicator const comm = world();
  Box<2> const domain{{}, {12, 12}};
  auto const rows = tile(domain, {12, 1}, comm.size(), open);
  auto const columns = tile(domain, {1, 12}, comm.size(), open);
  Field<int, 2> const u(exec, "u", rows, comm.rank());
  Field<int, 2> const pencils(exec, "pencils", columns, comm.rank());
  auto const numbered_cells = [&](Field<int, 2> const& field) {
    std::vector<int> values(field.view().size());
    for (int slot = 0; slot < field.size(); ++slot)
      for (auto const& cell : cells_of(field.box(slot)))
        values[&field[slot](cell) - field.view().data()] = 1 + cell[0] + 12 * cell[1];
    return values;
  };
  Kokkos::deep_copy(u.view(), upload(exec, numbered_cells(u)));

  selvage::Redistribution const transpose(comm, /*to*/ columns, /*from*/ rows);
  transpose.copy(exec, pencils, u);  // or start_copy

  EXPECT_EQ(download(exec, pencils.view()), numbered_cells(pencils));
}

TEST(Manual, ExchangesMeshEntries) {
  DefaultExec const exec;
  Communicator const comm = world();
  std::vector<std::int64_t> const owned_ids{10 * comm.rank()};
  std::vector<std::int64_t> const wanted_ids{10 * ((comm.rank() + 1) % comm.size())};
  auto const h = upload(exec, std::vector{comm.rank(), -1});
  auto const force = upload(exec, std::vector{1.0, 2.0});
  Kokkos::View<float***> const tracers("tracers", 3, 2, 4);
  Kokkos::deep_copy(Kokkos::subview(tracers, 2, 0, 3), 6);

  auto const halo = selvage::IndexHalo::from_ids(comm, owned_ids, wanted_ids);

  halo.fill(exec, h, selvage::along(1, tracers));  // h(entry) and tracers(t, entry, level)
  halo.sum(exec, force);

  EXPECT_EQ(download(exec, h)[1], (comm.rank() + 1) % comm.size());
  EXPECT_EQ(download(exec, force)[0], 3);
  EXPECT_EQ(on_host(tracers)(2, 1, 3), 6);
}

#ifdef SELVAGE_ENABLE_MPI
TEST(Manual, PacksForYourOwnMessages) {
  DefaultExec const exec;
  auto const layout = tile(Box<1>{{0}, {2 * world().size()}}, 2, world().size(), periodic);
  Halo const halo(world(), layout, {.ghosts = 1});
  auto const u = upload(exec, std::vector{0, 1, 2, 0});

  selvage::Packer const packer = halo.packer(exec, selvage::Operation::fill, u);
  std::vector<std::byte> outbox(packer.sends().bytes);
  std::vector<std::byte> inbox(packer.receives().bytes);
  std::vector<MPI_Request> requests;

  packer.pack(exec, outbox, selvage::Location::host);
  exec.fence();
  for (auto const [peer, offset, bytes] : packer.receives().messages)
    MPI_Irecv(&inbox[offset], int(bytes), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
              &requests.emplace_back());
  for (auto const [peer, offset, bytes] : packer.sends().messages)
    MPI_Isend(&outbox[offset], int(bytes), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
              &requests.emplace_back());
  MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  packer.unpack(exec, inbox, selvage::Location::host);  // also makes the copies within the rank

  EXPECT_THAT(download(exec, u), testing::ElementsAre(2, 1, 2, 1));
}
#endif

}  // namespace selvage::test::manual
