#pragma once

#include <cstdint>
#include <ostream>
#include <string>

namespace selvage::tool {

/// Counts are totals over the ranks, and times are the slowest rank's.
struct Report {
  std::string domain;
  std::string exchange;
  std::string backend;
  std::int64_t boxes = 0;
  std::int64_t cells = 0;
  int ranks = 0;
  int threads = 0;
  std::int64_t nonzero = 0;
  std::int64_t checksum = 0;
  std::int64_t wrong = 0;
  double plan_seconds = 0;
  double exchange_seconds = 0;
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
  std::int64_t plan_bytes = 0;
};

void print_table(std::ostream& out, Report const& report);
void print_json(std::ostream& out, Report const& report);

}  // namespace selvage::tool
