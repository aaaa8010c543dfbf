#include "run.hpp"

#include "check.hpp"
#include "common/progress.hpp"
#include "common/timing.hpp"
#include "problem.hpp"

#include <selvage/comm.hpp>

#include <optional>

namespace selvage::tool {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;

/// Calls `visit(data, own)` for each box, on a host copy that is then written back.
template <int Dim, class Visit>
void visit_on_host(Field<double, Dim> const& field, char const* activity, Visit const& visit) {
  Progress progress(activity);
  auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, field.view());
  for (int slot = 0; slot < field.size(); ++slot) {
    progress.reach(slot, field.size());
    auto const data = field[slot];
    visit(BoxView<double, Dim>(host.data() + (data.data() - field.view().data()), data.box(),
                               data.components()),
          field.box(slot));
  }
  Kokkos::deep_copy(field.view(), host);
}

template <int Dim>
Report describe(Layout<Dim> const& layout, Options const& options) {
  Report report{.domain = "", .exchange = "fill, ghosts ", .backend = Exec::name()};
  std::string sides;
  for (int d = 0; d < Dim; ++d) {
    auto const [low, high] = options.ghost.on_axes<Dim>()[d];
    char const* const comma = d == 0 ? "" : ",";
    report.domain += detail::concatenate(d == 0 ? "" : " x ", layout.domain().extent(d));
    sides += detail::concatenate(comma, layout.is_periodic(d) ? "periodic" : "open");
    report.exchange += detail::concatenate(comma, low, low == high ? "" : ':' + std::to_string(high));
  }
  report.domain += ", " + sides;
  report.exchange += detail::concatenate(options.faces_only ? " on faces only, " : ", ", options.components,
                                         options.components == 1 ? " component" : " components");
  report.boxes = layout.size();
  report.cells = layout.cells();
  report.ranks = layout.ranks();
  report.threads = Exec().concurrency();
  return report;
}

template <int Dim>
Report run_in(Communicator const& comm, Options const& options, BoxFile const& file) {
  Exec const exec;
  std::optional<Progress> progress("making the layout");
  Layout<Dim> const layout = make_layout<Dim>(comm, options, file);
  HaloOptions<Dim> const halo_options{options.ghosts<Dim>(), options.faces_only};
  Report report = describe(layout, options);

  progress.emplace("planning");
  Field<double, Dim> field;
  detail::on_all_or_none(comm, [&] {
    field = {exec, "selvage-halo", layout, comm.rank(), {halo_options.ghosts, options.components}};
  });
  Kokkos::Timer const timer;
  Halo const halo(comm, layout, halo_options);
  ExchangeCost cost;
  detail::on_all_or_none(comm, [&] { cost = halo.prepare(exec, field); });
  report.plan_seconds = comm.max(timer.seconds());
  report.messages = comm.sum<std::int64_t>(cost.messages);
  report.bytes = comm.sum(cost.bytes);
  report.plan_bytes = comm.sum(cost.memory);
  progress.reset();

  Check<Dim> check(layout, halo_options);
  Task const exchange = [&] { halo.fill(exec, field); };
  Tally tally;
  visit_on_host(field, "setting cells", [&](auto const& data, auto const& own) { check.set(data, own); });
  exchange();
  visit_on_host(field, "checking cells",
                [&](auto const& data, auto const& own) { check.examine(data, own, tally); });
  report.nonzero = comm.sum(tally.nonzero);
  report.checksum = static_cast<std::int64_t>(comm.sum(tally.checksum));
  report.wrong = comm.sum(tally.wrong);

  report.exchange_seconds = median_seconds(comm, {&exchange, 1}, {}, "timing")[0];
  return report;
}

}  // namespace

Report run(Communicator const& comm, Options const& options) {
  BoxFile file{.name = "", .dimension = static_cast<int>(options.grid.values.size())};
  if (options.layout) {
    Progress const progress("reading the layout");
    file = share_boxes(comm, options);
  }
  constexpr std::array by_dimension{run_in<1>, run_in<2>, run_in<3>, run_in<4>};
  return by_dimension.at(file.dimension - 1)(comm, options, file);
}

}  // namespace selvage::tool
