#include "petsc_peer.hpp"

#include "petsc_objects.hpp"

#include <petscdmda.h>
#include <petscmat.h>
#include <petscsf.h>

#include <memory>

namespace selvage::bench {
namespace {

auto vector_over(MPI_Comm comm, std::span<double> values) {
  Vec vector = nullptr;
  auto const size = static_cast<PetscInt>(values.size());
  check_petsc(comm == PETSC_COMM_SELF
                  ? VecCreateSeqWithArray(comm, 1, size, values.data(), &vector)
                  : VecCreateMPIWithArray(comm, 1, size, PETSC_DECIDE, values.data(), &vector));
  return owned_by(VecDestroy, vector);
}

std::vector<PetscInt> as_petsc(std::vector<int> const& numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace

PetscRuntime::PetscRuntime() { check_petsc(PetscInitializeNoArguments()); }

PetscRuntime::~PetscRuntime() { PetscFinalize(); }

std::function<void()> petsc_grid_fill(double* data, int n, int split_axis, int ghosts,
                                      int components) {
  int ranks[] = {1, 1, 1};
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks[split_axis]);
  DM made = nullptr;
  check_petsc(DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC,
                           DM_BOUNDARY_PERIODIC, DMDA_STENCIL_BOX, n * ranks[0], n * ranks[1],
                           n * ranks[2], ranks[0], ranks[1], ranks[2], components, ghosts, nullptr,
                           nullptr, nullptr, &made));
  check_petsc(DMSetUp(made));
  Vec local = nullptr;
  check_petsc(DMCreateLocalVector(made, &local));
  check_petsc(VecPlaceArray(local, data));
  return [grid = owned_by(DMDestroy, made), u = owned_by(VecDestroy, local)] {
    check_petsc(DMLocalToLocalBegin(grid.get(), u.get(), INSERT_VALUES, u.get()));
    check_petsc(DMLocalToLocalEnd(grid.get(), u.get(), INSERT_VALUES, u.get()));
  };
}

std::function<void()> petsc_ghost_fill(std::span<double> data,
                                       std::span<GhostSource const> sources) {
  std::vector<PetscInt> leaves;
  std::vector<PetscSFNode> roots;
  for (auto const& [ghost, rank, index] : sources) {
    leaves.push_back(ghost);
    roots.push_back({rank, index});
  }
  PetscSF made = nullptr;
  check_petsc(PetscSFCreate(PETSC_COMM_WORLD, &made));
  check_petsc(PetscSFSetGraph(made, static_cast<PetscInt>(data.size()),
                              static_cast<PetscInt>(leaves.size()), leaves.data(),
                              PETSC_COPY_VALUES, roots.data(), PETSC_COPY_VALUES));
  check_petsc(PetscSFSetUp(made));
  return [forest = owned_by(PetscSFDestroy, made), u = data.data()] {
    check_petsc(PetscSFBcastBegin(forest.get(), MPI_DOUBLE, u, u, MPI_REPLACE));
    check_petsc(PetscSFBcastEnd(forest.get(), MPI_DOUBLE, u, u, MPI_REPLACE));
  };
}

std::function<void()> petsc_scatter(std::span<double> owned, std::span<double> ghosts,
                                    std::vector<int> const& ids) {
  auto const from = vector_over(PETSC_COMM_WORLD, owned);
  auto const to = vector_over(PETSC_COMM_SELF, ghosts);
  IS wanted = nullptr;
  check_petsc(ISCreateGeneral(PETSC_COMM_SELF, static_cast<PetscInt>(ids.size()),
                              as_petsc(ids).data(), PETSC_COPY_VALUES, &wanted));
  VecScatter made = nullptr;
  check_petsc(
      VecScatterCreate(from.get(), owned_by(ISDestroy, wanted).get(), to.get(), nullptr, &made));
  return [scatter = owned_by(VecScatterDestroy, made), from, to] {
    check_petsc(
        VecScatterBegin(scatter.get(), from.get(), to.get(), INSERT_VALUES, SCATTER_FORWARD));
    check_petsc(VecScatterEnd(scatter.get(), from.get(), to.get(), INSERT_VALUES, SCATTER_FORWARD));
  };
}

std::function<void()> petsc_product(std::vector<int> const& starts, std::vector<int> const& columns,
                                    std::vector<double> const& values, std::span<double> x,
                                    std::span<double> y) {
  auto const rows = static_cast<PetscInt>(y.size());
  Mat made = nullptr;
  check_petsc(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE,
                                        PETSC_DETERMINE, as_petsc(starts).data(),
                                        as_petsc(columns).data(), values.data(), &made));
  return [a = owned_by(MatDestroy, made), in = vector_over(PETSC_COMM_WORLD, x),
          out = vector_over(PETSC_COMM_WORLD, y)] {
    check_petsc(MatMult(a.get(), in.get(), out.get()));
  };
}

}  // namespace selvage::bench
