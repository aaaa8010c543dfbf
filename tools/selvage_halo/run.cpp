#include "run.hpp"

#include "checked_field.hpp"
#include "common/progress.hpp"
#include "common/timing.hpp"
#include "hierarchy.hpp"
#include "picture.hpp"
#include "problem.hpp"
#include "prolonged_value.hpp"
#include "value_file.hpp"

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

/// The steps that are the same for one level and for several.
template <int Dim>
class Run {
 public:
  Run(Communicator const& comm, Options const& options, std::span<BoxFile const> files)
      : comm_(comm),
        options_(options),
        files_(files),
        layouts_{make_layout<Dim>(comm, options, options.layout ? files[0] : BoxFile())},
        report_(describe(layouts_[0], options)) {
    field_options_.ghosts = problem_.halo.ghosts = options.ghosts<Dim>();
    field_options_.components = options.components;
    problem_.halo.faces_only = options.faces_only;
    problem_.operation = options.operation;
    problem_.parity = options.parity;
    for (int d = 0; d < Dim; ++d) {
      problem_.antiperiodic[d] = options.boundary.on_axes<Dim>()[d] == Wrap::antiperiodic;
      if (problem_.antiperiodic[d]) field_options_.factors.push_back(antiperiodic(d));
    }
    checks_.emplace_back(layouts_[0], comm.rank(), problem_);
  }

  Report on_one_level() && {
    allocate(layouts_[0]);
    Kokkos::Timer const timer;
    Halo halo(comm_, layouts_[0], problem_.halo);
    if (options_.parity != Parity::all) halo = halo.only({.parity = options_.parity});
    note_plan(detail::on_all_or_none(
                  comm_, [&] { return halo.prepare(exec_, options_.operation, field_); }),
              timer);

    if (options_.picture)
      write_picture(*options_.picture,
                    gather_traffic(comm_, halo.pattern(), options_.operation,
                                   options_.components * std::int64_t{sizeof(double)}));
    return check_and_time(layouts_[0],
                          [&] { halo.start(exec_, options_.operation, field_).finish(); });
  }

  Report on_levels() && {
    Levels<Dim> const levels =
        make_levels(comm_, options_, layouts_[0], files_.subspan(options_.layout ? 1 : 0));
    for (int level = 1; level < levels.size(); ++level) {
      layouts_.push_back(levels[level]);
      checks_.emplace_back(levels[level], comm_.rank(), problem_,
                           ProlongedValue(levels, level, problem_, options_.prolongation));
      report_.boxes += levels[level].size();
      report_.cells += levels[level].cells();
    }
    report_.domain += detail::concatenate(", ", levels.size(), " levels");
    report_.exchange +=
        detail::concatenate(", ", prolongation_names[static_cast<int>(options_.prolongation)]);

    allocate(levels);
    Kokkos::Timer const timer;
    LevelHalo const halo(comm_, levels,
                         {.ghosts = problem_.halo.ghosts, .faces_only = options_.faces_only});
    LevelCost const cost = detail::on_all_or_none(
        comm_, [&] { return halo.prepare(exec_, options_.prolongation, field_); });
    note_plan(cost, timer);

    if (options_.picture) write_picture(*options_.picture, gather_traffic(comm_, cost));
    return check_and_time(levels, [&] { halo.fill(exec_, options_.prolongation, field_); });
  }

 private:
  template <class Boxes>
  void allocate(Boxes const& boxes) {
    progress_.emplace("planning");
    detail::on_all_or_none(
        comm_, [&] { field_ = {exec_, "selvage-halo", boxes, comm_.rank(), field_options_}; });
  }

  void note_plan(ExchangeCost const& cost, Kokkos::Timer const& timer) {
    report_.plan_seconds = comm_.max(timer.seconds());
    report_.messages = comm_.sum<std::int64_t>(cost.messages);
    report_.bytes = comm_.sum(cost.bytes);
    report_.plan_bytes = comm_.sum(cost.memory);
    progress_.reset();
  }

  bool is_a_layout(std::string const& path) const {
    auto const is_same_file = [&](std::filesystem::path const& input) {
      std::error_code absent;
      return std::filesystem::equivalent(input, path, absent) ||
             std::filesystem::equivalent(input / "Header", path, absent);
    };
    return is_same_file(options_.layout.value_or("")) ||
           std::ranges::any_of(files_, is_same_file, &BoxFile::name);
  }

  void write_picture(std::string const& path, std::span<Flow const> traffic) const {
    detail::on_all_or_none(comm_, [&] {
      if (comm_.rank() != 0) return;
      if (is_a_layout(path)) detail::fail(path, ": the picture would replace the layout");
      if (std::error_code absent;
          std::filesystem::equivalent(options_.load.value_or(""), path, absent))
        detail::fail(path, ": the picture would replace the file to load");

      Slice const slice = telling_slice<Dim>(layouts_);
      std::ofstream file(path);
      if (file) {
        draw_picture(file, report_, slice, traffic);
        file.close();
      }
      if (!file) detail::fail(path, ": cannot be written: ", std::strerror(errno));
    });
  }

  template <class Boxes>
  Tally check(Boxes const& boxes, Task const& exchange) const {
    CheckedField<Dim> const checked(checks_, field_);
    if (options_.load) {
      load_values(comm_, *options_.load, boxes, field_);
    } else {
      checked.set_own();
    }
    if (options_.save) {
      if (comm_.any(comm_.rank() == 0 && is_a_layout(*options_.save)))
        detail::fail(*options_.save, ": the saved cells would replace the layout");
      save_values(comm_, *options_.save, boxes, field_);
    }
    return checked.check_once(exchange);
  }

  template <class Boxes>
  Report check_and_time(Boxes const& boxes, Task const& exchange) {
    Tally const tally = check(boxes, exchange);
    report_.nonzero = comm_.sum(tally.nonzero);
    report_.checksum = static_cast<std::int64_t>(comm_.sum(tally.checksum));
    report_.wrong = comm_.sum(tally.wrong);
    report_.exchange_seconds =
        median_seconds(comm_, std::array{TimedTask{exchange}}, {}, "timing")[0];
    return report_;
  }

  std::optional<Progress> progress_{"making the layout"};
  Exec exec_;
  Communicator const& comm_;
  Options const& options_;
  std::span<BoxFile const> files_;
  std::vector<Layout<Dim>> layouts_;
  Report report_;
  Problem<Dim> problem_;
  FieldOptions<Dim> field_options_;
  std::vector<Check<Dim>> checks_;
  Field<double, Dim> field_;
};

template <int Dim>
Report run_in(Communicator const& comm, Options const& options, std::span<BoxFile const> files) {
  if (files.size() == (options.layout ? 1 : 0))
    return Run<Dim>(comm, options, files).on_one_level();
  if (options.operation != Operation::fill || options.parity != Parity::all)
    detail::fail("a hierarchy takes neither --op sum nor --parity");
  if constexpr (Dim <= 3) {
    return Run<Dim>(comm, options, files).on_levels();
  } else {
    detail::fail("a hierarchy has 1 to 3 axes, not ", Dim);
  }
}

}  // namespace

Report run(Communicator const& comm, Options const& options) {
  std::optional<Progress> progress("reading the layout");
  std::vector<BoxFile> const files = share_levels(comm, options);
  progress.reset();
  constexpr std::array by_dimension{run_in<1>, run_in<2>, run_in<3>, run_in<4>};
  return by_dimension.at(options.layout ? files[0].dimension - 1 : options.grid.values.size() - 1)(
      comm, options, files);
}

}  // namespace selvage::tool
