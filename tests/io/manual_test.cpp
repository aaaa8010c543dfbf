// The manual's code for checkpoints, with checks that it does what the page says.

#include "io/files.hpp"

namespace selvage::test::manual_of_checkpoints {

TEST(Manual, SavesAndRestarts) {
  DefaultExec const exec;
  auto const comm = world();
  Folder const folder;
  auto const start = std::filesystem::current_path();
  std::filesystem::current_path(folder / "");

  selvage::Box<3> const domain{{0, 0, 0}, {8, 8, 8}};
  double const dx = 0.125;
  double const t = 2.5;
  {
    auto const layout = selvage::tile(domain, 4, comm.size(), selvage::periodic);
    selvage::Field<double, 3> const rho(exec, "rho", layout, comm.rank(), {.ghosts = 2});
    selvage::Field<float, 3> const u(exec, "u", layout, comm.rank(), {.components = 3});
    Kokkos::deep_copy(exec, rho.view(), 1.25);
    selvage::save(exec, comm, "step100.vtkhdf", layout,
                  {.spacing = dx, .time = t, .attributes = {{"step", 100}}},
                  {{"density", rho}, {"velocity", u}});
  }

  selvage::Checkpoint const file(comm, "step100.vtkhdf");
  auto const layout = file.layout<3>();  // or any other boxes in the same domain
  selvage::Field<double, 3> const rho(exec, "rho", layout, comm.rank(), {.ghosts = 2});
  file.load(exec, "density", layout, rho);
  int const step = file.attribute<int>("step");

  EXPECT_EQ(step, 100);
  EXPECT_EQ(file.time(), t);
  EXPECT_EQ(file.field("velocity").type, "float32");
  EXPECT_EQ(comm.sum(std::ranges::count(download(exec, rho.view()), 1.25)), domain.size());
  std::filesystem::current_path(start);
}

}  // namespace selvage::test::manual_of_checkpoints
