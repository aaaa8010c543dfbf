#include "bench.hpp"
#include "cache_lines.hpp"
#include "cg/rows.hpp"
#include "petsc_peer.hpp"

#include <selvage/algebra.hpp>

namespace selvage::bench {
namespace {

double entry_value(std::int64_t id) { return static_cast<double>(1 + id % 17); }

/// A product's limit: reading one word of each cache line of the matrix's entries.
template <class Matrix>
Task read_entries(Bench const& bench, Matrix const& a) {
  return read_arrays(bench,
                     {std::as_bytes(std::span(a.values.data(), a.values.size())),
                      std::as_bytes(std::span(a.graph.entries.data(), a.graph.entries.size()))});
}

void compare_sparse(Bench& bench, std::string const& name, int size,
                    std::span<cg::Entry const> entries) {
  HostExec const exec;
  auto const comm = Communicator::world();
  Range const share = cg::share_of(comm, size);
  auto const rows = cg::crs_rows(exec, share, size, entries);
  DistributedMatrix const a(exec, comm, rows);
  std::vector<int> const ids(a.ghost_columns().begin(), a.ghost_columns().end());

  using Values = Kokkos::View<double*, Kokkos::HostSpace>;
  Values const u("u", a.halo().size());
  Values const x(u.data(), share.size());
  Values const y("y", share.size());
  std::span const owned(x.data(), x.size());
  std::span const ghosts(u.data() + x.size(), ids.size());
  for (int i = 0; i < share.size(); ++i) x(i) = entry_value(share.begin + i);

  auto const check_and_run = [&](Case const& work, std::span<double> result, auto const& is_right) {
    for (Peer const& way : {Peer{"Selvage", work.selvage}, work.peers[0]}) {
      std::ranges::fill(result, -1);
      way.task();
      require_right(is_right(), work.name, way.name);
    }
    bench.run(work);
  };
  check_and_run({.name = "exchange " + name,
                 .selvage = [&] { a.halo().fill(exec, u); },
                 .peers = {{"VecScatter", petsc_scatter(owned, ghosts, ids)}}},
                ghosts, [&] { return std::ranges::equal(ghosts, ids, {}, {}, entry_value); });

  std::vector<double> expected(y.size());
  std::vector<double> scale(y.size());
  for (auto const& [row, column, value] : entries) {
    if (row < share.begin || row >= share.end) continue;
    expected[row - share.begin] += value * entry_value(column);
    scale[row - share.begin] += std::abs(value);
  }
  auto const copied = []<class T>(T, auto const& view) {
    return std::vector<T>(view.data(), view.data() + view.size());
  };
  std::span const result(y.data(), y.size());
  check_and_run({.name = "product " + name,
                 .selvage = [&] { a.multiply(exec, x, y); },
                 .peers = {{"MatMult", petsc_product(copied(0, rows.graph.row_map),
                                                     copied(0, rows.graph.entries),
                                                     copied(0.0, rows.values), owned, result)}},
                 .limit = read_entries(bench, a.local())},
                result, [&] {
                  bool right = true;
                  for (std::size_t i = 0; i < result.size(); ++i)
                    right &= std::abs(result[i] - expected[i]) <= 1e-12 * scale[i];
                  return right;
                });
}

}  // namespace

void run_sparse_cases(Bench& bench) {
  for (std::string const name : {"1138_bus", "bcsstk13", "cryg2500"}) {
    auto const path = reference_file("matrices/" + name + ".mtx");
    if (!path) continue;
    cg::Triplets const matrix = cg::read_matrix_market(*path);
    compare_sparse(bench, name, matrix.rows, matrix.entries);
  }
  constexpr int n = 100;
  compare_sparse(bench, "100^3 27-point", n * n * n,
                 cg::poisson(n, cg::share_of(Communicator::world(), n * n * n), true));
}

}  // namespace selvage::bench
