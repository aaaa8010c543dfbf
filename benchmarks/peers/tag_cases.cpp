#include "amrex_peer.hpp"
#include "bench.hpp"
#include "cache_lines.hpp"
#include "problems.hpp"

#include <selvage/containers.hpp>
#include <selvage/core.hpp>

#include <numeric>

namespace selvage::bench {
namespace {

using AxpyTag = PairTag<double, 3>;

// Small whole numbers and a power of two, so that every order of summing gives the same bits.
constexpr double axpy_factor = 0.5;

/// Two fields that every contender works on.
class Operands {
 public:
  Operands(Layout<3> const& layout, int components)
      : components_(components),
        x_(exec_, "x", layout, 0, {.components = components}),
        y_(exec_, "y", layout, 0, {.components = components}),
        amrex_x_(layout, 0, components, addresses_of(x_)),
        amrex_y_(layout, 0, components, addresses_of(y_)) {
    for (int slot = 0; slot < x_.size(); ++slot)
      boxes_.push_back({y_[slot], x_[slot], x_.box(slot)});
    tags_.assign(exec_, boxes_);
    for (std::size_t i = 0; i < x().size(); ++i) x()[i] = static_cast<double>(1 + i % 13);
  }

  std::span<double> x() const { return {x_.view().data(), x_.view().size()}; }
  std::span<double> y() const { return {y_.view().data(), y_.view().size()}; }

  Case axpy(Bench const& bench, std::string const& name) const {
    auto const tagged = [this] {
      if (components_ == 1)
        return parallel_for(
            "axpy", exec_, tags_, KOKKOS_LAMBDA(int i, int j, int k, AxpyTag const& t) {
              t.to(i, j, k) += axpy_factor * t.from(i, j, k);
            });
      parallel_for(
          "axpy", exec_, tags_, components_,
          KOKKOS_LAMBDA(int i, int j, int k, int c, AxpyTag const& t) {
            t.to(i, j, k, c) += axpy_factor * t.from(i, j, k, c);
          });
    };
    auto const box_by_box = [this] {
      for (AxpyTag const& t : boxes_)
        Kokkos::parallel_for(cells_of(t), [t](int i, int j, int k, int c) {
          t.to(i, j, k, c) += axpy_factor * t.from(i, j, k, c);
        });
    };
    return {.name = name,
            .selvage = tagged,
            .peers = {amrex("AMReX", amrex_y_.tagged_axpy(axpy_factor, amrex_x_)),
                      amrex("MFIter", [this] { amrex_y_.axpy_by_tiles(axpy_factor, amrex_x_); }),
                      amrex("Saxpy", [this] { amrex_y_.saxpy(axpy_factor, amrex_x_); }),
                      a_launch_a_box(box_by_box)},
            .limit = read_arrays(bench, {std::as_bytes(x()), std::as_bytes(y())}),
            .limit_only_reads = true};
  }

  Case sum(Bench const& bench, std::string const& name, double& total) const {
    auto const tagged = [this, &total] {
      parallel_reduce(
          "sum", exec_, tags_, components_,
          KOKKOS_LAMBDA(int i, int j, int k, int c, AxpyTag const& t, double& part) {
            part += t.from(i, j, k, c);
          },
          total);
    };
    auto const box_by_box = [this, &total] {
      total = 0;
      for (AxpyTag const& t : boxes_) {
        double of_box = 0;
        Kokkos::parallel_reduce(
            cells_of(t),
            [t](int i, int j, int k, int c, double& part) { part += t.from(i, j, k, c); }, of_box);
        total += of_box;
      }
    };
    // With several partial sums, as one running sum would wait on its own additions.
    auto const flat = [from = x(), &total](int threads, auto ahead) {
      constexpr std::size_t block = 4 * per_line;
      total = 0;
      in_shares(from.size() / block, threads, [=, &total](std::size_t begin, std::size_t end) {
        double sums[block]{};
        for (std::size_t first = begin * block; first < end * block; first += block) {
          for (std::size_t i = 0; ahead > 0 && i < block; i += per_line)
            __builtin_prefetch(&from[std::min(first + i + ahead * per_line, from.size() - 1)]);
          for (std::size_t i = 0; i < block; ++i) sums[i] += from[first + i];
        }
        Kokkos::atomic_add(&total, std::accumulate(sums, sums + block, 0.0));
      });
    };
    return {name,
            tagged,
            {amrex("AMReX", [this, &total] { total = amrex_x_.sum_by_par_reduce(); }),
             amrex("MFIter", [this, &total] { total = amrex_x_.sum_by_tiles(); }),
             amrex("MultiFab::sum", [this, &total] { total = amrex_x_.sum_by_components(); }),
             a_launch_a_box(box_by_box)},
            fastest_way(bench, flat)};
  }

 private:
  static constexpr std::size_t per_line = 64 / sizeof(double);

  using Cells =
      Kokkos::MDRangePolicy<HostExec,
                            Kokkos::Rank<4, Kokkos::Iterate::Left, Kokkos::Iterate::Left>>;

  static Peer amrex(char const* name, Task task) {
    return {.name = name, .task = std::move(task), .use_threads = AmrexRuntime::use_threads};
  }

  Peer a_launch_a_box(Task task) const {
    return {.name = "MDRange", .task = std::move(task), .use_threads = [this](int count) {
              int const all = thread_counts()[0];
              // NOLINTNEXTLINE(readability-static-accessed-through-instance): static only on Serial
              if (count == some_threads_.concurrency()) return;
              some_threads_ = count == all ? exec_
                                           : Kokkos::Experimental::partition_space(exec_, count,
                                                                                   all - count)[0];
            }};
  }

  Cells cells_of(AxpyTag const& tag) const {
    auto const& [lo, hi] = tag.region;
    return {some_threads_, {lo[0], lo[1], lo[2], 0}, {hi[0], hi[1], hi[2], components_}};
  }

  HostExec exec_;
  mutable HostExec some_threads_;
  int components_;
  HostField x_;
  HostField y_;
  AmrexField amrex_x_;
  AmrexField amrex_y_;
  std::vector<AxpyTag> boxes_;
  TagList<AxpyTag, Kokkos::HostSpace> tags_;
};

void compare_launches(Bench& bench, std::string const& boxes, Layout<3> const& layout) {
  for (int const components : {1, 8}) {
    std::string const name = detail::concatenate(boxes, " c", components);
    Operands const operands(layout, components);
    check_and_run(bench, operands.axpy(bench, "axpy " + name), [&](Task const& task) {
      std::ranges::fill(operands.y(), 1);
      task();
      return std::ranges::equal(operands.y(), operands.x(),
                                [](double y, double x) { return y == 1 + axpy_factor * x; });
    });
    double total = 0;
    check_and_run(bench, operands.sum(bench, "sum " + name, total), [&](Task const& task) {
      total = -1;
      task();
      return total == std::accumulate(operands.x().begin(), operands.x().end(), 0.0);
    });
  }
}

}  // namespace

void run_tag_cases(Bench& bench) {
  for (auto const& [name, layout] : tag_layouts()) compare_launches(bench, name, layout);
}

}  // namespace selvage::bench
