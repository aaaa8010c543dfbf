#pragma once

// What the cases of the group `device` share.

#include "amrex_peer.hpp"
#include "bench.hpp"

#include <selvage/containers.hpp>
#include <selvage/core.hpp>

#include <memory>
#include <vector>

namespace selvage::bench {

using DeviceExec = Kokkos::DefaultExecutionSpace;
using DeviceField = Field<double, 3, DeviceExec::memory_space>;

/// Whether problems of a gigabyte take it milliseconds.
// NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only on Serial
inline bool is_large_device() { return DeviceExec().concurrency() >= 65536; }

/// A MultiFab on the field's own memory. It is null unless AMReX is built for where that is.
inline std::shared_ptr<AmrexField> amrex_on([[maybe_unused]] DeviceField const& field,
                                            [[maybe_unused]] Layout<3> const& layout) {
#ifdef SELVAGE_BENCH_AMREX
  if (AmrexRuntime::is_on_gpu() != detail::runs_on_host<DeviceExec> &&
      (layout.ranks() == 1 || AmrexRuntime::has_mpi()))
    return std::make_shared<AmrexField>(layout, field.options().ghosts.low[0],
                                        field.options().components, addresses_of(field));
#endif
  return nullptr;
}

/// Selvage leaves the waiting to its caller, whereas AMReX's calls end with one.
inline Peer fenced(Task const& task) {
  return {"fenced", [task] {
            task();
            DeviceExec().fence();
          }};
}

struct MarkDifference {
  Kokkos::View<int> differs;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, int c, PairTag<double, 3> const& t) const {
    if (t.to(i, j, k, c) != t.from(i, j, k, c)) differs() = 1;
  }
};

/// Compares the boxes' own cells, and so many layers of their ghosts.
inline bool are_equal(DeviceField const& a, DeviceField const& b, int ghosts) {
  std::vector<PairTag<double, 3>> boxes;
  boxes.reserve(a.size());
  for (int slot = 0; slot < a.size(); ++slot)
    boxes.push_back({a[slot], b[slot], a.box(slot).grow(ghosts)});
  MarkDifference const mark{Kokkos::View<int>("differs")};
  Kokkos::fence();
  parallel_for("compare", DeviceExec(), boxes, a.options().components, mark);
  int differs = 0;
  Kokkos::deep_copy(differs, mark.differs);
  return differs == 0;
}

void run_device_exchanges(Bench& bench);
void run_device_launches(Bench& bench);

}  // namespace selvage::bench
