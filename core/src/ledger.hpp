#pragma once

#include <selvage/core/arena.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

namespace selvage::detail {

/// An arena's accounts by label, of which it also tells Kokkos Tools.
class Ledger {
 public:
  using Row = ArenaReport::Row;

  // A space of its own, or tools would count an allocation and also the block that it is in.
  explicit Ledger(std::string const& arena)
      : space_(Kokkos::Tools::make_space_handle((arena + " arena").c_str())) {}

  Row& open(std::string_view label, void const* address, std::size_t bytes) {
    auto found = rows_.find(label);
    if (found == rows_.end()) found = rows_.emplace(label, Row{std::string(label)}).first;
    Row& row = found->second;
    ++row.count;
    row.live_bytes += bytes;
    row.peak_bytes = std::max(row.peak_bytes, row.live_bytes);
    if (Kokkos::Tools::profileLibraryLoaded())
      Kokkos::Tools::allocateData(space_, row.label, address, bytes);
    return row;
  }

  void close(Row& row, void const* address, std::size_t bytes) const {
    row.live_bytes -= bytes;
    if (Kokkos::Tools::profileLibraryLoaded())
      Kokkos::Tools::deallocateData(space_, row.label, address, bytes);
  }

  void add_to(ArenaReport& report) const {
    for (auto const& [label, row] : rows_) {
      report.rows.push_back(row);
      report.live_bytes += row.live_bytes;
    }
    std::ranges::stable_sort(report.rows, std::greater{}, [](Row const& row) {
      return std::tuple(row.live_bytes, row.peak_bytes);
    });
  }

 private:
  Kokkos::Tools::SpaceHandle space_;
  std::map<std::string, Row, std::less<>> rows_;
};

}  // namespace selvage::detail
