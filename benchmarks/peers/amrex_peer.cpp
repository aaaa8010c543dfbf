#include "amrex_peer.hpp"

#include "amrex_boxes.hpp"

#include <AMReX.H>
#include <AMReX_MultiFab.H>
#include <AMReX_ParReduce.H>
#include <AMReX_ParmParse.H>
#include <AMReX_TagParallelFor.H>
#include <AMReX_Version.H>

namespace selvage::bench {

AmrexRuntime::AmrexRuntime(bool mpi_reads_device_memory) {
  using namespace amrex;  // which has an MPI_COMM_WORLD of its own when built without MPI
  int count = 0;
  char** arguments = nullptr;
  amrex::Initialize(count, arguments, false, MPI_COMM_WORLD, [=] {
    amrex::ParmParse("amrex").add("use_gpu_aware_mpi", mpi_reads_device_memory);
    // Its arena would begin with most of the GPU's memory. It keeps what it grows by.
    amrex::ParmParse("amrex").add("the_arena_init_size", 0);
    amrex::ParmParse("amrex").add("verbose", 0);
    amrex::ParmParse("amrex").add("signal_handling", 0);
    amrex::ParmParse("tiny_profiler").add("enabled", 0);
  });
}

AmrexRuntime::~AmrexRuntime() { amrex::Finalize(); }

bool AmrexRuntime::has_mpi() {
#ifdef AMREX_USE_MPI
  return true;
#else
  return false;
#endif
}

bool AmrexRuntime::has_threads() {
#ifdef AMREX_USE_OMP
  return true;
#else
  return false;
#endif
}

void AmrexRuntime::use_threads([[maybe_unused]] int count) {
#ifdef AMREX_USE_OMP
  omp_set_num_threads(count);
#endif
}

bool AmrexRuntime::is_on_gpu() {
#ifdef AMREX_USE_GPU
  return true;
#else
  return false;
#endif
}

struct AmrexField::State {
  amrex::MultiFab data;
  amrex::Periodicity periodicity;
  amrex::IntVect tile_size;
};

AmrexField::AmrexField(Layout<3> const& layout, Ghosts<3> const& ghosts, int components,
                       std::optional<std::vector<double*>> const& borrowed, Tiles tiles)
    : state_(std::make_unique<State>()) {
  state_->tile_size = tile_size_for(tiles);
  amrex::IntVect periods;
  for (int d = 0; d < 3; ++d) periods[d] = layout.is_periodic(d) ? layout.domain().extent(d) : 0;
  state_->periodicity = amrex::Periodicity(periods);

  AmrexBoxes const level(layout);
  state_->data.define(level.boxes, level.owners, components, amrex::IntVect(ghosts.low.coordinates),
                      amrex::MFInfo().SetAlloc(!borrowed));
  if (borrowed) lend_memory(state_->data, *borrowed);
}

AmrexField::~AmrexField() = default;

double* AmrexField::data(int slot) const { return state_->data.atLocalIdx(slot).dataPtr(); }

void AmrexField::fill_boundary() const {
  amrex::FabArrayBase::comm_tile_size = state_->tile_size;
  state_->data.FillBoundary(state_->periodicity);
}

void AmrexField::sum_boundary() const {
  amrex::FabArrayBase::comm_tile_size = state_->tile_size;
  state_->data.SumBoundary(state_->periodicity);
}

double AmrexField::sum_by_par_reduce() const {
  amrex::MultiFab const& data = state_->data;
  auto const arrays = data.const_arrays();
  return amrex::ParReduce(
      amrex::TypeList<amrex::ReduceOpSum>{}, amrex::TypeList<double>{}, data, amrex::IntVect(0),
      data.nComp(),
      [=] AMREX_GPU_DEVICE(int b, int i, int j, int k, int c) -> amrex::GpuTuple<double> {
        return {arrays[b](i, j, k, c)};
      });
}

double AmrexField::sum_by_tiles() const {
  amrex::MultiFab const& data = state_->data;
  double total = 0;
#ifdef AMREX_USE_OMP
#pragma omp parallel reduction(+ : total)
#endif
  for (amrex::MFIter tile(data, true); tile.isValid(); ++tile) {
    auto const u = data.const_array(tile);
    double of_tile = 0;
    amrex::LoopOnCpu(tile.tilebox(), data.nComp(),
                     [&](int i, int j, int k, int c) { of_tile += u(i, j, k, c); });
    total += of_tile;
  }
  return total;
}

double AmrexField::sum_by_components() const {
  double total = 0;
  for (int c = 0; c < state_->data.nComp(); ++c) total += state_->data.sum(c, true);
  return total;
}

void AmrexField::axpy_by_tiles(double a, AmrexField const& x) const {
  amrex::MultiFab& data = state_->data;
#ifdef AMREX_USE_OMP
#pragma omp parallel
#endif
  for (amrex::MFIter tile(data, amrex::TilingIfNotGPU()); tile.isValid(); ++tile) {
    auto const to = data.array(tile);
    auto const from = x.state_->data.const_array(tile);
    amrex::ParallelFor(tile.tilebox(), data.nComp(),
                       [=] AMREX_GPU_DEVICE(int i, int j, int k, int c) {
                         to(i, j, k, c) += a * from(i, j, k, c);
                       });
  }
}

void AmrexField::saxpy(double a, AmrexField const& x) const {
  amrex::MultiFab::Saxpy(state_->data, a, x.state_->data, 0, 0, state_->data.nComp(), 0);
}

std::function<void()> AmrexField::tagged_axpy(double a, AmrexField const& x) const {
// Older releases launch over tags only on a GPU, and only the host's cases call this.
#if AMREX_RELEASE_NUMBER < 260100 || defined(AMREX_USE_GPU)
  return [this, &x, a] { saxpy(a, x); };
#else
  struct AxpyTag {
    amrex::Array4<double> y;
    amrex::Array4<double const> x;
    amrex::Box region;

    amrex::Box const& box() const { return region; }
  };

  amrex::Vector<AxpyTag> list;
  for (amrex::MFIter box(state_->data); box.isValid(); ++box)
    list.push_back({state_->data.array(box), x.state_->data.const_array(box), box.validbox()});
  auto const tags = std::make_shared<amrex::TagVector<AxpyTag>>(list);
  int const components = state_->data.nComp();
  if (components == 1)
    return [tags, a] {
      amrex::ParallelFor(
          *tags, [=](int i, int j, int k, AxpyTag const& t) { t.y(i, j, k) += a * t.x(i, j, k); });
    };
  return [tags, a, components] {
    amrex::ParallelFor(*tags, components, [=](int i, int j, int k, int c, AxpyTag const& t) {
      t.y(i, j, k, c) += a * t.x(i, j, k, c);
    });
  };
#endif
}

}  // namespace selvage::bench
