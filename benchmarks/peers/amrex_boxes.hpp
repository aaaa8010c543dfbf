// Layouts and memory as AMReX takes them.
#pragma once

#include "amrex_peer.hpp"

#include <AMReX_MultiFab.H>

#include <memory>
#include <span>

namespace selvage::bench {

inline amrex::Box amrex_box(Box<3> const& box) {
  return {amrex::IntVect(box.lo.coordinates), amrex::IntVect(box.hi.coordinates) - 1};
}

struct AmrexBoxes {
  explicit AmrexBoxes(Layout<3> const& layout) {
    amrex::BoxList list;
    amrex::Vector<int> ranks;
    list.reserve(layout.size());
    ranks.reserve(layout.size());
    for (int id = 0; id < layout.size(); ++id) {
      list.push_back(amrex_box(layout.box(id)));
      ranks.push_back(layout.owner(id));
    }
    boxes = amrex::BoxArray(std::move(list));
    owners = amrex::DistributionMapping(std::move(ranks));
  }

  amrex::BoxArray boxes;
  amrex::DistributionMapping owners;
};

/// For a MultiFab that has allocated nothing. There is one address a slot, or none at all.
inline void lend_memory(amrex::MultiFab& data, std::span<double* const> addresses) {
  for (std::size_t slot = 0; slot < addresses.size(); ++slot) {
    int const id = data.IndexArray()[static_cast<amrex::Long>(slot)];
    data.setFab(id,
                std::make_unique<amrex::FArrayBox>(data.fabbox(id), data.nComp(), addresses[slot]));
  }
}

inline amrex::IntVect tile_size_for(Tiles tiles) {
  static amrex::IntVect const usual = amrex::FabArrayBase::comm_tile_size;
  return tiles == Tiles::usual ? usual : amrex::IntVect(1024000);
}

}  // namespace selvage::bench
