#include "amrex_peer.hpp"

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
};

AmrexField::AmrexField(Layout<3> const& layout, int ghosts, int components,
                       std::optional<std::vector<double*>> const& borrowed)
    : state_(std::make_unique<State>()) {
  amrex::BoxList boxes;
  amrex::Vector<int> owners;
  for (int id = 0; id < layout.size(); ++id) {
    Box<3> const& box = layout.box(id);
    boxes.push_back({amrex::IntVect(box.lo.coordinates), amrex::IntVect(box.hi.coordinates) - 1});
    owners.push_back(layout.owner(id));
  }
  amrex::IntVect periods;
  for (int d = 0; d < 3; ++d) periods[d] = layout.is_periodic(d) ? layout.domain().extent(d) : 0;
  state_->periodicity = amrex::Periodicity(periods);

  amrex::MultiFab& data = state_->data;
  data.define(amrex::BoxArray(std::move(boxes)), amrex::DistributionMapping(std::move(owners)),
              components, ghosts, amrex::MFInfo().SetAlloc(!borrowed));
  for (std::size_t slot = 0; borrowed && slot < borrowed->size(); ++slot) {
    int const id = data.IndexArray()[static_cast<amrex::Long>(slot)];
    data.setFab(id,
                std::make_unique<amrex::FArrayBox>(data.fabbox(id), components, (*borrowed)[slot]));
  }
}

AmrexField::~AmrexField() = default;

double* AmrexField::data(int slot) const { return state_->data.atLocalIdx(slot).dataPtr(); }

void AmrexField::fill_boundary() const { state_->data.FillBoundary(state_->periodicity); }

void AmrexField::sum_boundary() const { state_->data.SumBoundary(state_->periodicity); }

std::int64_t AmrexField::plan() const {
  amrex::MultiFab const& data = state_->data;
  auto const& plan = data.getFB(data.nGrowVect(), state_->periodicity);
  std::int64_t cells = 0;
  for (auto const& tag : *plan.m_LocTags) cells += tag.dbox.numPts();
  // So that the next call builds it again. AMReX's own flush is private.
  auto& cache = amrex::FabArrayBase::m_TheFBCache;
  for (auto const& [key, cached] : cache) delete cached;
  cache.clear();
  return cells;
}

double AmrexField::sum() const {
  amrex::MultiFab const& data = state_->data;
  auto const arrays = data.const_arrays();
  return amrex::ParReduce(
      amrex::TypeList<amrex::ReduceOpSum>{}, amrex::TypeList<double>{}, data, amrex::IntVect(0),
      data.nComp(),
      [=] AMREX_GPU_DEVICE(int b, int i, int j, int k, int c) -> amrex::GpuTuple<double> {
        return {arrays[b](i, j, k, c)};
      });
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
