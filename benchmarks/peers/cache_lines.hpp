#pragma once

#include "bench.hpp"
#include "selvage_halo/check.hpp"

#include <selvage/comm.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace selvage::bench {

using HostExec = Kokkos::DefaultHostExecutionSpace;
using HostField = Field<double, 3, Kokkos::HostSpace>;

/// The numbers of the lines of `per_line` values in `memory` that an exchange touches, in order.
inline std::vector<std::uint32_t> lines_touched(Pattern<3> const& pattern,
                                                std::span<BoxView<double, 3> const> field,
                                                std::span<double> memory, std::int64_t per_line) {
  double* const data = memory.data();
  std::vector<bool> touched(memory.size() / per_line + 1);
  auto const mark = [&](int id, Box<3> const& region) {
    if (pattern.source_layout().owner(id) != pattern.rank()) return;
    auto const view = field[pattern.source_layout().slot(id)];
    for (int c = 0; c < view.components(); ++c) {
      tool::for_each_point(region.face({0, Side::low}), [&](Point<3> const& start) {
        std::int64_t const first = &view(start, c) - data;
        for (auto line = first / per_line; line * per_line < first + region.extent(0); ++line)
          touched[line] = true;
      });
    }
  };
  auto const mark_all = [&](std::span<RegionCopy<3> const> copies) {
    for (auto const& copy : copies) {
      mark(copy.source, copy.source_region);
      mark(copy.destination, copy.destination_region);
    }
  };
  mark_all(pattern.local());
  for (auto const& message : pattern.sends()) mark_all(message.copies);
  for (auto const& message : pattern.receives()) mark_all(message.copies);

  std::vector<std::uint32_t> lines;
  for (std::uint32_t line = 0; line < touched.size(); ++line)
    if (touched[line]) lines.push_back(line);
  return lines;
}

/// An exchange's limit: reading and writing once, in address order, each cache line it must touch.
inline Task touch_cache_lines(Pattern<3> const& pattern, std::span<BoxView<double, 3> const> field,
                              std::span<double> memory) {
  constexpr std::int64_t per_line = 64 / sizeof(double);
  auto const lines =
      std::make_shared<std::vector<std::uint32_t>>(lines_touched(pattern, field, memory, per_line));
  return [lines, data = memory.data()] {
    auto const touch = [data, list = lines->data()](std::size_t i) {
      double volatile& word = data[list[i] * per_line];
      word = +word;
    };
    if (lines->size() > 4096) {
      Kokkos::parallel_for(Kokkos::RangePolicy<HostExec>(0, lines->size()), touch);
    } else {
      for (std::size_t i = 0; i < lines->size(); ++i) touch(i);
    }
  };
}

}  // namespace selvage::bench
