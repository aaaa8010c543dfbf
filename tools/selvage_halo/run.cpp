#include "run.hpp"

#include "check.hpp"
#include "common/progress.hpp"
#include "common/timing.hpp"
#include "picture.hpp"
#include "problem.hpp"

#include <selvage/comm.hpp>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

namespace selvage::tool {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;

template <int Dim>
Tally check_once(Check<Dim> const& check, Field<double, Dim> const& field, Task const& exchange) {
  auto const host = Kokkos::create_mirror_view(Kokkos::HostSpace{}, field.view());
  std::vector<BoxView<double, Dim>> boxes;
  boxes.reserve(field.size());
  for (int slot = 0; slot < field.size(); ++slot) {
    auto const data = field[slot];
    boxes.emplace_back(host.data() + (data.data() - field.view().data()), data.box(),
                       data.components());
  }
  check.set(boxes);
  Kokkos::deep_copy(field.view(), host);
  exchange();
  Kokkos::deep_copy(host, field.view());
  return check.examine(boxes);
}

template <int Dim>
Report describe(Layout<Dim> const& layout, Options const& options) {
  Report report{.domain = "",
                .exchange = options.operation == Operation::sum ? "sum, ghosts " : "fill, ghosts ",
                .backend = Exec::name()};
  std::string sides;
  for (int d = 0; d < Dim; ++d) {
    auto const [low, high] = options.ghost.on_axes<Dim>()[d];
    char const* const comma = d == 0 ? "" : ",";
    report.domain += detail::concatenate(d == 0 ? "" : " x ", layout.domain().extent(d));
    sides += detail::concatenate(comma,
                                 wrap_names[static_cast<int>(options.boundary.on_axes<Dim>()[d])]);
    report.exchange +=
        detail::concatenate(comma, low, low == high ? "" : ':' + std::to_string(high));
  }
  report.domain += ", " + sides;
  report.exchange +=
      detail::concatenate(options.faces_only ? " on faces only, " : ", ", options.components,
                          options.components == 1 ? " component" : " components");
  if (options.parity != Parity::all)
    report.exchange += options.parity == Parity::even ? ", even only" : ", odd only";
  report.boxes = layout.size();
  report.cells = layout.cells();
  report.ranks = layout.ranks();
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only on Serial
  report.threads = Exec().concurrency();
  return report;
}

template <int Dim>
void write_picture(Halo<Dim> const& halo, Options const& options, std::string const& path,
                   Report const& report) {
  Communicator const& comm = halo.communicator();
  auto const traffic = gather_traffic(comm, halo.pattern(), options.operation,
                                      options.components * std::int64_t{sizeof(double)});
  detail::on_all_or_none(comm, [&] {
    if (comm.rank() != 0) return;
    std::error_code absent;
    if (options.layout && std::filesystem::equivalent(*options.layout, path, absent))
      detail::fail(path, ": the picture would replace the layout");
    Slice const slice = telling_slice(halo.layout());
    std::ofstream file(path);
    if (file) {
      draw_picture(file, report, slice, traffic);
      file.close();
    }
    if (!file) detail::fail(path, ": cannot be written: ", std::strerror(errno));
  });
}

template <int Dim>
Report run_in(Communicator const& comm, Options const& options, BoxFile const& file) {
  Exec const exec;
  std::optional<Progress> progress("making the layout");
  Layout<Dim> const layout = make_layout<Dim>(comm, options, file);
  Problem<Dim> problem{{.ghosts = options.ghosts<Dim>(), .faces_only = options.faces_only},
                       options.operation,
                       options.parity};
  FieldOptions<Dim> field_options{problem.halo.ghosts, options.components};
  for (int d = 0; d < Dim; ++d) {
    problem.antiperiodic[d] = options.boundary.on_axes<Dim>()[d] == Wrap::antiperiodic;
    if (problem.antiperiodic[d]) field_options.factors.push_back(antiperiodic(d));
  }
  Report report = describe(layout, options);

  progress.emplace("planning");
  Field<double, Dim> field;
  detail::on_all_or_none(
      comm, [&] { field = {exec, "selvage-halo", layout, comm.rank(), field_options}; });
  Kokkos::Timer const timer;
  Halo halo(comm, layout, problem.halo);
  if (options.parity != Parity::all) halo = halo.only({.parity = options.parity});
  ExchangeCost cost;
  detail::on_all_or_none(comm, [&] { cost = halo.prepare(exec, options.operation, field); });
  report.plan_seconds = comm.max(timer.seconds());
  report.messages = comm.sum<std::int64_t>(cost.messages);
  report.bytes = comm.sum(cost.bytes);
  report.plan_bytes = comm.sum(cost.memory);
  progress.reset();
  if (options.picture) write_picture(halo, options, *options.picture, report);

  Task const exchange = [&] { halo.start(exec, options.operation, field).finish(); };
  Tally const tally = check_once({layout, comm.rank(), problem}, field, exchange);
  report.nonzero = comm.sum(tally.nonzero);
  report.checksum = static_cast<std::int64_t>(comm.sum(tally.checksum));
  report.wrong = comm.sum(tally.wrong);

  report.exchange_seconds = median_seconds(comm, std::array{TimedTask{exchange}}, {}, "timing")[0];
  return report;
}

}  // namespace

Report run(Communicator const& comm, Options const& options) {
  BoxFile file{.name = "", .dimension = static_cast<int>(options.grid.values.size())};
  if (options.layout) {
    Progress const progress("reading the layout");
    file = share_boxes(comm, *options.layout, options.coarsen);
  }
  constexpr std::array by_dimension{run_in<1>, run_in<2>, run_in<3>, run_in<4>};
  return by_dimension.at(file.dimension - 1)(comm, options, file);
}

}  // namespace selvage::tool
