// vtk_samples FOLDER: writes the files that read_test.py opens. Each cell holds its own centre.

#include "common/runtime.hpp"

#include <selvage/containers/detail/points.hpp>
#include <selvage/io.hpp>

#include <filesystem>

namespace selvage::samples {

using Exec = Kokkos::DefaultHostExecutionSpace;
template <class T, int Dim>
using HostField = Field<T, Dim, Kokkos::HostSpace>;

template <int Dim>
void save_levels(std::filesystem::path const& path, Levels<Dim> const& levels) {
  Exec const exec;
  auto const comm = Communicator::world();
  SaveOptions<Dim> options;
  FieldOptions<Dim> const on_nodes{.centring = node_centred};
  for (int d = 0; d < Dim; ++d) {
    options.spacing[d] = 0.5 + 0.25 * d;
    options.origin[d] = 10.0 * d - 3;
  }
  HostField<double, Dim> const centres(exec, "centres", levels, comm.rank(),
                                       {.ghosts = 1, .components = Dim});
  HostField<std::int8_t, Dim> const numbers(exec, "levels", levels, comm.rank());
  HostField<float, Dim> const nodes(exec, "nodes", levels, comm.rank(), on_nodes);
  HostField<Kokkos::complex<float>, Dim> const waves(exec, "waves", levels, comm.rank());
  Kokkos::deep_copy(waves.view(), Kokkos::complex<float>(1, 2));
  for (LevelBox const& box : levels.ids_of(comm.rank())) {
    int const slot = levels.slot(box);
    detail::for_each_point(centres.box(slot), [&](Point<Dim> const& cell) {
      numbers[slot](cell) = static_cast<std::int8_t>(box.level);
      for (int d = 0; d < Dim; ++d)
        centres[slot](cell, d) = options.origin[d] + (cell[d] + 0.5) * options.spacing[d] /
                                                         levels.refinement(box.level)[d];
    });
  }
  save(exec, comm, path, levels, options,
       {{"centre", centres}, {"level n°.1/2", numbers}, {"nodes", nodes}, {"waves", waves}});
}

template <int Dim>
void save_meshes(std::filesystem::path const& folder) {
  int const ranks = Communicator::world().size();
  auto const path = [&](char const* kind) {
    return folder / detail::concatenate(kind, Dim, ".vtkhdf");
  };
  Box<Dim> domain;
  Box<Dim> patch;
  for (int d = 0; d < Dim; ++d) {
    domain.lo[d] = 4 * d - 4;
    domain.hi[d] = domain.lo[d] + 12 - 4 * d;
    patch.lo[d] = domain.lo[d] + 1;
    patch.hi[d] = domain.hi[d] - 1 - (d == 0 ? 3 : 0);
  }
  auto const base = tile(domain, 5, ranks, open);
  save_levels(path("plain"), Levels<Dim>({base}));

  auto const [low, high] = patch.refine(2).split(0, 2 * patch.lo[0] + 4);
  save_levels(path("patches"),
              Levels<Dim>({base, balance<Dim>(domain.refine(2), {high, low}, ranks, open)}));

  // Its level 0 has no leaves.
  Levels<Dim> tree(Box<Dim>{}.grow(2), 4, {{0, {}, 0}}, ranks, open);
  tree = adapt(tree, std::vector{Wish::refine});
  std::vector<Wish> wishes(1 << Dim, Wish::keep);
  wishes[1] = Wish::refine;
  save_levels(path("tree"), adapt(tree, wishes));
}

void save_particles(std::filesystem::path const& folder) {
  auto const comm = Communicator::world();
  int const count = comm.rank() == 1 ? 0 : 200'000;
  Kokkos::View<double**, Kokkos::HostSpace> const x("x", count, 3);
  Kokkos::View<float*, Kokkos::HostSpace> const height("height", count);
  Kokkos::View<int*, Kokkos::HostSpace> const ids("ids", count);
  for (int p = 0; p < count; ++p) {
    ids(p) = comm.rank() * count + p;
    for (int d = 0; d < 3; ++d) x(p, d) = ids(p) % (97 + d);
    height(p) = static_cast<float>(x(p, 1));
  }
  auto const first = Kokkos::subview(x, Kokkos::ALL, 0);
  save_points(Exec(), comm, folder / "points3.vtkhdf", {.positions = {"x"}},
              {"dust", count, {{"x", x}, {"id", ids}}});
  save_points(Exec(), comm, folder / "points2.vtkhdf", {.positions = {"x", "y"}},
              {"dust", count, {{"y", height}, {"x", first}, {"id", ids}}});
}

}  // namespace selvage::samples

// NOLINTNEXTLINE(bugprone-exception-escape): an error should end the test
int main(int argc, char** argv) {
  selvage::Runtime const runtime;
  if (argc != 2) return 2;
  selvage::samples::save_meshes<2>(argv[1]);
  selvage::samples::save_meshes<3>(argv[1]);
  selvage::samples::save_particles(argv[1]);
}
