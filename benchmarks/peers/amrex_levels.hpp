#pragma once

#include "amrex_peer.hpp"

#include <selvage/containers/levels.hpp>

#include <array>
#include <memory>
#include <vector>

namespace selvage::bench {

/// The addresses of a field's boxes, by slot.
using BoxAddresses = std::vector<double*>;

/// The fields of two levels. Each array is for the coarse one and the fine.
struct TwoLevelMemory {
  int ghosts;
  int components;
  std::array<BoxAddresses, 2> now;
  BoxAddresses coarse_before;
  std::array<std::array<BoxAddresses, 3>, 2> fluxes;
};

/// How AMReX fills a fine level's ghosts. All three give the same values.
enum class FillWay : std::uint8_t { by_box, by_level, patcher };

/// Two periodic levels at a ratio of 2, in borrowed memory. A coarse cell and step are 1 long.
class AmrexLevels {
 public:
  AmrexLevels(Levels<3> const& levels, TwoLevelMemory const& memory, Tiles tiles);
  AmrexLevels(AmrexLevels const&) = delete;
  AmrexLevels& operator=(AmrexLevels const&) = delete;
  ~AmrexLevels();

  /// From the coarse level as it is now.
  void fill(FillWay way) const;

  /// For each of two substeps, between the coarse level before and now.
  void fill_substeps(FillWay way) const;

  void average_down() const;

  // The fluxes of a coarse step and two fine ones, and the correction.
  void reflux_by_faces() const;
  void reflux_by_cells() const;

  /// Makes a new fine level from its boxes, and then fills its ghosts.
  void regrid(FillWay way, Layout<3> const& boxes, BoxAddresses const& memory) const;
  void drop_new_level() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace selvage::bench
