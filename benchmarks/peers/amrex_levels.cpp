#include "amrex_levels.hpp"

#include "amrex_boxes.hpp"

#include <AMReX_FillPatchUtil.H>
#include <AMReX_FillPatcher.H>
#include <AMReX_FluxRegister.H>
#include <AMReX_MultiFabUtil.H>
#include <AMReX_PhysBCFunct.H>
#include <AMReX_YAFluxRegister.H>

#include <optional>

namespace selvage::bench {

class AmrexLevels::State {
 public:
  State(Levels<3> const& levels, TwoLevelMemory const& memory, Tiles tiles)
      : ghosts(memory.ghosts),
        components(memory.components),
        tile_size(tile_size_for(tiles)),
        boxes{AmrexBoxes(levels[0]), AmrexBoxes(levels[1])} {
    using amrex::BCType::int_dir;
    sides.assign(components, amrex::BCRec(int_dir, int_dir, int_dir, int_dir, int_dir, int_dir));
    amrex::RealBox const space(
        {0, 0, 0}, {1.0 * levels[0].domain().extent(0), 1.0 * levels[0].domain().extent(1),
                    1.0 * levels[0].domain().extent(2)});
    for (int level = 0; level < 2; ++level) {
      geometry[level].define(amrex_box(levels[level].domain()), space, 0, {1, 1, 1});
      now[level] = borrow(boxes[level], -1, memory.now[level]);
      for (int d = 0; d < 3; ++d)
        fluxes[level][d] = borrow(boxes[level], d, memory.fluxes[level][d]);
    }
    coarse_before = borrow(boxes[0], -1, memory.coarse_before);
  }

  /// Cells, or the faces across an axis.
  amrex::MultiFab borrow(AmrexBoxes const& level, int axis, BoxAddresses const& addresses) const {
    amrex::MultiFab data(
        axis < 0 ? level.boxes
                 : amrex::convert(level.boxes, amrex::IntVect::TheDimensionVector(axis)),
        level.owners, components, axis < 0 ? ghosts : 0, amrex::MFInfo().SetAlloc(false));
    lend_memory(data, addresses);
    return data;
  }

  /// Fills `to` from `fine` and the coarse levels at times 0, 1, …, once for each of `times`.
  void fill(FillWay way, amrex::MultiFab& to, int depth, amrex::MultiFab& fine,
            amrex::Vector<amrex::MultiFab*> const& coarse,
            std::initializer_list<double> times) const {
    amrex::FabArrayBase::comm_tile_size = tile_size;
    amrex::Vector<double> coarse_times{0.0, 1.0};
    coarse_times.resize(coarse.size());
    amrex::PhysBCFunctNoOp walls;
    amrex::IntVect const widths(depth);

    // A patcher keeps coarse values, so each new state of those takes a new one.
    std::optional<amrex::FillPatcher<>> patcher;
    if (way == FillWay::patcher)
      patcher.emplace(fine.boxArray(), fine.DistributionMap(), geometry[1], boxes[0].boxes,
                      boxes[0].owners, geometry[0], widths, components,
                      &amrex::mf_cell_cons_interp);

    for (double const time : times) {
      auto const two_levels = [&](amrex::InterpBase* interpolater) {
        amrex::FillPatchTwoLevels(to, widths, time, coarse, coarse_times, {&fine}, {time}, 0, 0,
                                  components, geometry[0], geometry[1], walls, 0, walls, 0, ratio,
                                  interpolater, sides, 0);
      };
      if (way == FillWay::by_box) two_levels(&amrex::cell_cons_interp);
      if (way == FillWay::by_level) two_levels(&amrex::mf_cell_cons_interp);
      if (patcher)
        patcher->fill(to, widths, time, coarse, coarse_times, {&fine}, {time}, 0, 0, components,
                      walls, 0, walls, 0, sides, 0);
    }
  }

  void add_by_cells(amrex::YAFluxRegister& sums, int level) const {
#ifdef AMREX_USE_OMP
#pragma omp parallel
#endif
    for (amrex::MFIter box(now[level]); box.isValid(); ++box) {
      std::array const faces{&fluxes[level][0][box], &fluxes[level][1][box],
                             &fluxes[level][2][box]};
      if (level == 0 && sums.CrseHasWork(box))
        sums.CrseAdd(box, faces, geometry[0].CellSize(), 1, amrex::RunOn::Cpu);
      if (level == 1 && sums.FineHasWork(box))
        sums.FineAdd(box, faces, geometry[1].CellSize(), 0.5, amrex::RunOn::Cpu);
    }
  }

  amrex::IntVect ratio{2};
  int ghosts;
  int components;
  amrex::IntVect tile_size;
  std::array<AmrexBoxes, 2> boxes;
  std::array<amrex::Geometry, 2> geometry;
  amrex::Vector<amrex::BCRec> sides;

  std::array<amrex::MultiFab, 2> now;
  amrex::MultiFab coarse_before;
  std::array<std::array<amrex::MultiFab, 3>, 2> fluxes;
  std::optional<amrex::MultiFab> new_level;
  std::optional<amrex::FluxRegister> by_faces;
  std::optional<amrex::YAFluxRegister> by_cells;
};

AmrexLevels::AmrexLevels(Levels<3> const& levels, TwoLevelMemory const& memory, Tiles tiles)
    : state_(std::make_unique<State>(levels, memory, tiles)) {}

AmrexLevels::~AmrexLevels() = default;

void AmrexLevels::fill(FillWay way) const {
  auto& [coarse, fine] = state_->now;
  state_->fill(way, fine, state_->ghosts, fine, {&coarse}, {0.0});
}

void AmrexLevels::fill_substeps(FillWay way) const {
  auto& [coarse, fine] = state_->now;
  state_->fill(way, fine, state_->ghosts, fine, {&state_->coarse_before, &coarse}, {0.0, 0.5});
}

void AmrexLevels::average_down() const {
  amrex::FabArrayBase::comm_tile_size = state_->tile_size;
  amrex::average_down(state_->now[1], state_->now[0], 0, state_->components, state_->ratio);
}

void AmrexLevels::reflux_by_faces() const {
  State& state = *state_;
  amrex::FabArrayBase::comm_tile_size = state.tile_size;
  int const count = state.components;
  auto& sums = state.by_faces ? *state.by_faces
                              : state.by_faces.emplace(state.boxes[1].boxes, state.boxes[1].owners,
                                                       state.ratio, 1, count);
  for (int d = 0; d < 3; ++d) sums.CrseInit(state.fluxes[0][d], d, 0, 0, count, -1);
  for (int substep = 0; substep < 2; ++substep)
    for (int d = 0; d < 3; ++d) sums.FineAdd(state.fluxes[1][d], d, 0, 0, count, 0.125);
  sums.Reflux(state.now[0], 1, 0, 0, count, state.geometry[0]);
}

void AmrexLevels::reflux_by_cells() const {
  State& state = *state_;
  amrex::FabArrayBase::comm_tile_size = state.tile_size;
  auto const& [coarse, fine] = state.boxes;
  auto& sums = state.by_cells
                   ? *state.by_cells
                   : state.by_cells.emplace(fine.boxes, coarse.boxes, fine.owners, coarse.owners,
                                            state.geometry[1], state.geometry[0], state.ratio, 1,
                                            state.components);
  sums.reset();
  for (int const level : {0, 1, 1}) state.add_by_cells(sums, level);
  sums.Reflux(state.now[0]);
}

void AmrexLevels::regrid(FillWay way, Layout<3> const& boxes, BoxAddresses const& memory) const {
  auto& [coarse, fine] = state_->now;
  amrex::MultiFab& next = state_->new_level.emplace(state_->borrow(AmrexBoxes(boxes), -1, memory));
  state_->fill(way, next, 0, fine, {&coarse}, {0.0});
  state_->fill(way, next, state_->ghosts, next, {&coarse}, {0.0});
}

void AmrexLevels::drop_new_level() const { state_->new_level.reset(); }

}  // namespace selvage::bench
