#pragma once

#include "bench.hpp"
#include "selvage_halo/check.hpp"

#include <selvage/comm.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

namespace selvage::bench {

using HostExec = Kokkos::DefaultHostExecutionSpace;
using HostField = Field<double, 3, Kokkos::HostSpace>;

/// The numbers of the lines of `per_line` values in `memory` that an exchange touches, in order.
template <int Dim>
std::vector<std::uint32_t> lines_touched(
    Pattern<Dim> const& pattern, std::type_identity_t<std::span<BoxView<double, Dim> const>> field,
    std::span<double> memory, std::int64_t per_line) {
  double* const data = memory.data();
  std::vector<bool> touched(memory.size() / per_line + 1);
  auto const mark = [&](int id, Box<Dim> const& region) {
    if (pattern.source_layout().owner(id) != pattern.rank()) return;
    auto const view = field[pattern.source_layout().slot(id)];
    for (int c = 0; c < view.components(); ++c) {
      tool::for_each_point(region.face({0, Side::low}), [&](Point<Dim> const& start) {
        std::int64_t const first = &view(start, c) - data;
        for (auto line = first / per_line; line * per_line < first + region.extent(0); ++line)
          touched[line] = true;
      });
    }
  };
  auto const mark_all = [&](std::span<RegionCopy<Dim> const> copies) {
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

/// Calls `visit(begin, end)` for a share of [0, count) on each of so many threads, or fewer.
template <class Visit>
void in_shares(std::size_t count, int threads, Visit const& visit) {
  if (threads == 1) return visit(std::size_t{0}, count);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<HostExec>(0, threads, Kokkos::ChunkSize(1)),
      [&](std::size_t share) { visit(count * share / threads, count * (share + 1) / threads); });
}

/// The fastest of `way(threads, ahead)`, on each number of threads, and asking for memory 0, 32 or
/// 64 lines ahead.
template <class Way>
Task fastest_way(Bench const& bench, Way const& way, Task const& before = {}) {
  std::vector<tool::TimedTask> ways;
  for (int const threads : thread_counts()) {
    ways.push_back({[=] { way(threads, std::integral_constant<std::size_t, 0>()); }, before});
    ways.push_back({[=] { way(threads, std::integral_constant<std::size_t, 32>()); }, before});
    ways.push_back({[=] { way(threads, std::integral_constant<std::size_t, 64>()); }, before});
  }
  return ways[bench.fastest_of(ways)].task;
}

/// The limit of work on two whole arrays, the longer first: reading one byte of each of their cache
/// lines.
inline Task read_arrays(Bench const& bench,
                        std::array<std::span<std::byte const>, 2> const& arrays) {
  constexpr std::size_t line = 64;
  constexpr std::size_t streams = 4;  // of each array, since a core fetches faster from several
  auto const read = [arrays](int threads, auto ahead) {
    in_shares(arrays[0].size() / line / streams, threads, [=](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        for (auto const array : arrays) {
          std::size_t const part = array.size() / line / streams;
          for (std::size_t s = 0; s < streams && i < part; ++s) {
            std::byte const* const byte = &array[(s * part + i) * line];
            if (ahead > 0 && i + ahead < part) __builtin_prefetch(byte + ahead * line);
            [[maybe_unused]] std::byte const value = *static_cast<std::byte const volatile*>(byte);
          }
        }
      }
    });
  };
  return fastest_way(bench, read);
}

/// An exchange's limit: reading one word of each cache line that it must touch, in address order.
///
/// No order of the exchange's own may leave it less to do. So this writes nothing, and leaves out
/// an eighth of the lines, which is twice the size of its list.
template <int Dim>
Task read_cache_lines(Bench const& bench, Pattern<Dim> const& pattern,
                      std::type_identity_t<std::span<BoxView<double, Dim> const>> field,
                      std::span<double> memory, Task const& before = {}) {
  constexpr std::size_t per_line = 64 / sizeof(double);
  auto const lines =
      std::make_shared<std::vector<std::uint32_t>>(lines_touched(pattern, field, memory, per_line));
  lines->resize(lines->size() - lines->size() / 8);
  auto const read = [lines, data = memory.data()](int threads, auto ahead) {
    in_shares(lines->size(), threads,
              [=, list = lines->data()](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i) {
                  if (ahead > 0 && i + ahead < end)
                    __builtin_prefetch(data + list[i + ahead] * per_line);
                  [[maybe_unused]] double const word =
                      static_cast<double const volatile*>(data)[list[i] * per_line];
                }
              });
  };
  return fastest_way(bench, read, before);
}

}  // namespace selvage::bench
