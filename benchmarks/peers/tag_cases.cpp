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

  Case axpy(std::string const& name) const {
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
    auto const flat = [to = y(), from = x()] {
      Kokkos::parallel_for(Flat(0, to.size()),
                           [=](std::size_t i) { to[i] += axpy_factor * from[i]; });
    };
    return {name,
            tagged,
            {{"AMReX", amrex_y_.tagged_axpy(axpy_factor, amrex_x_)}, {"MDRange", box_by_box}},
            flat};
  }

  Case sum(std::string const& name, double& total) const {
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
    // In blocks with several partial sums, as one running sum would wait on its own additions.
    auto const flat = [from = x(), &total] {
      constexpr std::size_t block = 1024;
      Kokkos::parallel_reduce(
          Flat(0, (from.size() + block - 1) / block),
          [=](std::size_t b, double& part) {
            auto const values = from.subspan(b * block, std::min(block, from.size() - b * block));
            double sums[16]{};
            for (std::size_t i = 0; i < values.size(); i += 16)
              for (std::size_t s = 0; s < 16; ++s) sums[s] += values[i + s];
            part += std::accumulate(sums, sums + 16, 0.0);
          },
          total);
    };
    return {name,
            tagged,
            {{"AMReX", [this, &total] { total = amrex_x_.sum(); }}, {"MDRange", box_by_box}},
            flat};
  }

 private:
  using Flat = Kokkos::RangePolicy<HostExec>;
  using Cells =
      Kokkos::MDRangePolicy<HostExec,
                            Kokkos::Rank<4, Kokkos::Iterate::Left, Kokkos::Iterate::Left>>;

  Cells cells_of(AxpyTag const& tag) const {
    auto const& [lo, hi] = tag.region;
    return {{lo[0], lo[1], lo[2], 0}, {hi[0], hi[1], hi[2], components_}};
  }

  HostExec exec_;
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
    check_and_run(bench, operands.axpy("axpy " + name), [&](Task const& task) {
      std::ranges::fill(operands.y(), 1);
      task();
      return std::ranges::equal(operands.y(), operands.x(),
                                [](double y, double x) { return y == 1 + axpy_factor * x; });
    });
    double total = 0;
    check_and_run(bench, operands.sum("sum " + name, total), [&](Task const& task) {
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
