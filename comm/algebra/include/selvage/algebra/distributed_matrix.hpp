#pragma once

#include <selvage/algebra/detail/column_split.hpp>
#include <selvage/algebra/detail/host_product.hpp>
#include <selvage/algebra/detail/listed_rows.hpp>
#include <selvage/algebra/detail/operand.hpp>
#include <selvage/containers/vector.hpp>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace selvage {

struct DistributedMatrixOptions {
  /// How many columns, and so entries of x in A x, this rank owns. By default, as many as rows.
  std::optional<int> columns{};
  MessageOptions messages{};
};

/// A sparse matrix whose rows are shared out in consecutive runs, by rank.
///
/// It keeps a copy of them, split by whether this rank owns their columns. Its products are for one
/// thread at a time.
template <class Scalar, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class DistributedMatrix {
 public:
  using value_type = Scalar;
  using memory_space = MemorySpace;
  using part_type = KokkosSparse::CrsMatrix<Scalar, int, typename MemorySpace::device_type>;

  /// Collective. `rows` is a CrsMatrix of this rank's rows, with global columns of any integer
  /// type.
  template <detail::ExecutionSpace Exec, class Rows>
  DistributedMatrix(Exec const& exec, Communicator const& comm, Rows const& rows,
                    DistributedMatrixOptions const& options = {})
      : DistributedMatrix(detail::on_all_or_none(comm, [&] {
          return DistributedMatrix(exec, comm, rows, options, download(exec, rows.graph.entries));
        })) {}

  // What this rank owns of them, and their numbers on all ranks.
  Range rows() const { return rows_.own(); }
  Range columns() const { return columns_.own(); }
  std::int64_t global_rows() const { return rows_.total(); }
  std::int64_t global_columns() const { return columns_.total(); }

  /// The entries in this rank's columns, counted from its first, as a preconditioner wants them.
  part_type const& local() const { return parts().local; }
  /// The others, whose column c is `ghost_columns()[c]`.
  part_type const& remote() const { return parts().remote; }
  std::span<std::int64_t const> ghost_columns() const { return ghost_columns_; }
  IndexHalo const& halo() const { return halo_; }

  /// y = beta y + alpha op(A) x, where `mode` is "N", "C", "T" or "H" as for KokkosSparse::spmv.
  ///
  /// x and y hold this rank's own entries, with no room for ghosts. They are Views of rank 1 or 2,
  /// or Selvage's vectors. All ranks call it, and the local product runs while the ghosts travel.
  template <detail::ExecutionSpace Exec, detail::Operand X, detail::Operand Y>
  void spmv(Exec const& exec, char const* mode, Scalar alpha, X const& x, Scalar beta,
            Y const& y) const {
    std::string_view const letter = mode;
    if (letter.size() != 1 || std::string_view("NCTH").find(letter) == std::string_view::npos)
      detail::fail(call, "the mode is \"", mode, "\", but may only be N, C, T or H");
    bool const transposed = letter == "T" || letter == "H";
    auto const in = detail::view_of(exec, x, read_only);
    auto const out = beta == Scalar(0) ? detail::view_of(exec, y, overwrite)
                                       : detail::view_of(exec, y, read_write);
    check_operand("x", in, transposed ? rows() : columns(), in.extent(1));
    check_operand("y", out, transposed ? columns() : rows(), in.extent(1));
    if (in.size() > 0 && in.data() == out.data()) detail::fail(call, "x and y are the same vector");

    Parts& own = parts();
    auto const ghosts = vectors_like(exec, in, own.ghosts, ghost_columns_.size());
    if constexpr (detail::is_blocking<Exec> && decltype(in)::rank() == 1 &&
                  decltype(out)::rank() == 1) {
      if (letter == "N" && alpha != Scalar(0)) {
        PendingExchange pending = start(exec, Operation::fill, in, ghosts);
        detail::multiply_on_host(exec, alpha, own.local, in, beta, out);
        pending.finish();
        return detail::add_product_on_host(exec, alpha, own.rim, ghosts, own.rim_rows, out);
      }
    }
    auto const on_rim = vectors_like(exec, in, own.on_rim, own.rim_rows.size());
    bool const has_ghosts = !ghost_columns_.empty();
    if (transposed && has_ghosts) {
      detail::copy_listed_rows(exec, own.rim_rows, in, on_rim);
      KokkosSparse::spmv(exec, mode, alpha, own.rim, on_rim, Scalar(0), ghosts);
    }
    // A sum touches y only when it finishes.
    PendingExchange pending = transposed ? start(exec, Operation::sum, out, ghosts)
                                         : start(exec, Operation::fill, in, ghosts);
    KokkosSparse::spmv(exec, mode, alpha, local(), in, beta, out);
    pending.finish();
    if (!transposed && has_ghosts) {
      KokkosSparse::spmv(exec, mode, alpha, own.rim, ghosts, Scalar(0), on_rim);
      detail::add_to_listed_rows(exec, own.rim_rows, on_rim, out);
    }
  }

  /// y = A x.
  template <detail::ExecutionSpace Exec, detail::Operand X, detail::Operand Y>
  void multiply(Exec const& exec, X const& x, Y const& y) const {
    spmv(exec, "N", Scalar(1), x, Scalar(0), y);
  }

  template <detail::ExecutionSpace Exec, detail::Operand X, detail::Operand Y>
  void multiply_transposed(Exec const& exec, X const& x, Y const& y) const {
    spmv(exec, "T", Scalar(1), x, Scalar(0), y);
  }

 private:
  static constexpr char const* call = "selvage::DistributedMatrix: ";

  struct Parts {
    part_type local;
    part_type remote;
    // Most rows of `remote` are empty, so products use `rim`, which has only the others.
    part_type rim;
    Kokkos::View<int*, MemorySpace> rim_rows;
    Vector<Scalar, MemorySpace> ghosts;
    Vector<Scalar, MemorySpace> on_rim;
  };

  /// Rows in the making, on the host.
  struct Draft {
    std::vector<typename part_type::non_const_size_type> starts{0};
    std::vector<int> columns;
    std::vector<Scalar> values;

    template <class Exec>
    part_type as_part(Exec const& exec, std::string const& name, std::size_t width) const {
      return part_type(name, static_cast<int>(starts.size()) - 1, static_cast<int>(width),
                       values.size(), upload(exec, name, values), upload(exec, name, starts),
                       upload(exec, name, columns));
    }
  };

  template <class Exec, class Rows, class Ordinal>
  DistributedMatrix(Exec const& exec, Communicator const& comm, Rows const& given,
                    DistributedMatrixOptions const& options, std::vector<Ordinal> const& global)
      : rows_(comm, given.numRows()),
        columns_(comm, options.columns.value_or(given.numRows())),
        ghost_columns_(detail::ghost_columns_among<Ordinal>(comm, columns_, global)),
        halo_(detail::halo_of_columns(comm, columns_, ghost_columns_, options.messages)) {
    auto const starts = download(exec, given.graph.row_map);
    auto const values = download(exec, given.values);
    Range const own = columns();
    Draft near;
    Draft far;
    std::vector<int> rim_rows;
    auto rim_starts = far.starts;
    for (std::int64_t row = 0; row < rows().size(); ++row) {
      for (auto e = starts[row]; e < starts[row + 1]; ++e) {
        bool const is_own = global[e] >= own.begin && global[e] < own.end;
        Draft& draft = is_own ? near : far;
        draft.columns.push_back(static_cast<int>(
            is_own ? global[e] - own.begin
                   : std::ranges::lower_bound(ghost_columns_, global[e]) - ghost_columns_.begin()));
        draft.values.push_back(values[e]);
      }
      near.starts.push_back(near.values.size());
      far.starts.push_back(far.values.size());
      if (far.starts.back() == rim_starts.back()) continue;
      rim_rows.push_back(static_cast<int>(row));
      rim_starts.push_back(far.starts.back());
    }
    part_type const others = far.as_part(exec, "remote", ghost_columns_.size());
    part_type const rim("rim", static_cast<int>(rim_rows.size()), others.numCols(), others.nnz(),
                        others.values, upload(exec, "rim", rim_starts), others.graph.entries);
    parts_ = detail::UntilFinalize(
        std::make_shared<Parts>(Parts{near.as_part(exec, "local", own.size()),
                                      others,
                                      rim,
                                      upload(exec, "rim", rim_rows),
                                      {exec, "selvage::DistributedMatrix::ghosts"},
                                      {exec, "selvage::DistributedMatrix::on_rim"}}));
  }

  template <class Exec, class T>
  static auto upload(Exec const& exec, std::string const& name, std::vector<T> const& values) {
    Kokkos::View<T*, MemorySpace> view(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing,
                                                          "selvage::DistributedMatrix::" + name),
                                       values.size());
    copy_to_device(exec, std::span(view.data(), view.size()), values);
    return view;
  }

  template <class Exec, class View>
  static auto download(Exec const& exec, View const& view) {
    std::vector<typename View::non_const_value_type> values(view.size());
    Kokkos::deep_copy(exec,
                      Kokkos::View<typename View::non_const_value_type*, Kokkos::HostSpace>(
                          values.data(), values.size()),
                      view);
    exec.fence("selvage::DistributedMatrix::download");
    return values;
  }

  Parts& parts() const {
    if (parts_.get() == nullptr) detail::fail(call, "moved from, or Kokkos has ended");
    return *parts_.get();
  }

  template <class View>
  static void check_operand(char const* name, View const& view, Range own, std::size_t vectors) {
    static_assert(std::is_same_v<typename View::non_const_value_type, Scalar>,
                  "x and y have the matrix's scalar type");
    if (view.extent_int(0) != own.size() || view.extent(1) != vectors)
      detail::fail(call, name, " \"", view.label(), "\" is ", view.extent(0), " x ", view.extent(1),
                   ", but on this rank must be ", own.size(), " x ", vectors);
  }

  /// As many vectors as `x` has, of `count` entries each, in `memory`.
  template <class Exec, class View>
  static auto vectors_like(Exec const& exec, View const& x, Vector<Scalar, MemorySpace>& memory,
                           std::size_t count) {
    memory.resize(exec, count * x.extent(1), discard);
    auto flat = memory.device(exec, overwrite);
    if constexpr (View::rank() == 1) {
      return flat;
    } else {
      using Order =
          std::conditional_t<std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>,
                             Kokkos::LayoutRight, Kokkos::LayoutLeft>;
      return Kokkos::View<Scalar**, Order, MemorySpace>(flat.data(), count, x.extent(1));
    }
  }

  // A fill only reads the owned entries, which may therefore be const.
  template <class Exec, class Owned, class Ghosts>
  PendingExchange start(Exec const& exec, Operation operation, Owned const& owned,
                        Ghosts const& ghosts) const {
    Kokkos::View<typename Owned::non_const_data_type, typename Owned::array_layout,
                 typename Owned::memory_space> const writable(const_cast<Scalar*>(owned.data()),
                                                              owned.layout());
    return halo_.start_apart(
        detail::erase_type(exec), operation,
        detail::as_refs(detail::BorrowedView(writable), detail::BorrowedView(ghosts)));
  }

  detail::Shares rows_;
  detail::Shares columns_;
  std::vector<std::int64_t> ghost_columns_;
  IndexHalo halo_;
  detail::UntilFinalize<Parts> parts_;
};

template <class Exec, class Rows>
DistributedMatrix(Exec const&, Communicator const&, Rows const&,
                  DistributedMatrixOptions const& = {})
    -> DistributedMatrix<typename Rows::non_const_value_type, typename Exec::memory_space>;

}  // namespace selvage
