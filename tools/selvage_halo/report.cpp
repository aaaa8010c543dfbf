#include "report.hpp"

#include "common/timing.hpp"

#include <selvage/core/error.hpp>

#include <nlohmann/json.hpp>

#include <iomanip>
#include <locale>

namespace selvage::tool {
namespace {

struct Thousands : std::numpunct<char> {
 protected:
  std::string do_grouping() const override { return "\3"; }
};

std::string counted(std::int64_t count, char const* one, char const* many) {
  std::ostringstream text;
  text.imbue(std::locale(std::locale::classic(), new Thousands));
  text << count << ' ' << (count == 1 ? one : many);
  return text.str();
}

}  // namespace

void print_table(std::ostream& out, Report const& report) {
  auto const row = [&](char const* name, auto const&... parts) {
    out << std::left << std::setw(10) << name << detail::concatenate(parts...) << '\n';
  };
  row("Domain", report.domain);
  row("Layout", counted(report.boxes, "box", "boxes"), ", ",
      counted(report.cells, "cell", "cells"));
  row("Exchange", report.exchange);
  row("Machine", counted(report.ranks, "rank", "ranks"), " of ",
      counted(report.threads, "thread", "threads"), ", Kokkos::", report.backend);
  out << '\n';
  row("Plan", as_duration(report.plan_seconds), ", ", counted(report.plan_bytes, "byte", "bytes"),
      " of tables and buffers");
  row("Time", as_duration(report.exchange_seconds), " an exchange");
  row("Traffic", counted(report.messages, "message", "messages"), ", ",
      counted(report.bytes, "byte", "bytes"));
  row("Result", counted(report.nonzero, "nonzero cell", "nonzero cells"), ", checksum ",
      report.checksum);
  row("Check", report.wrong == 0 ? "passed: " : "FAILED: ",
      counted(report.wrong, "wrong cell", "wrong cells"));
}

void print_json(std::ostream& out, Report const& report) {
  out << nlohmann::ordered_json{{"boxes", report.boxes},
                                {"cells", report.cells},
                                {"ranks", report.ranks},
                                {"threads", report.threads},
                                {"nonzero", report.nonzero},
                                {"checksum", report.checksum},
                                {"wrong", report.wrong},
                                {"plan_seconds", report.plan_seconds},
                                {"exchange_seconds", report.exchange_seconds},
                                {"messages", report.messages},
                                {"bytes", report.bytes}}
      << '\n';
}

}  // namespace selvage::tool
