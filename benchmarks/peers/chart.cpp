// Draws the JSON lines of selvage-bench, from standard input, as a chart in SVG: a row for each
// kind of case, and a dot for each case's speedup.

#include "common/output.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr int width = 760;
constexpr int row_height = 26;
constexpr int top = 40;
constexpr double least = 0.5;
constexpr double most = 16;

double x_of(double speedup) {
  return 200 + 480 * std::log(std::clamp(speedup, least, most) / least) / std::log(most / least);
}

void draw_text(double x, int y, char const* anchor, std::string const& text) {
  std::printf(R"(<text x="%.1f" y="%d" text-anchor="%s">)", x, y, anchor);
  for (char const letter : text)
    letter == '<' || letter == '&' || letter == '>' ? std::printf("&#%d;", letter)
                                                    : std::putchar(letter);
  std::puts("</text>");
}

std::string times(double speedup, int decimals) {
  char text[32];
  std::snprintf(text, sizeof text, "%.*f×", decimals, speedup);
  return text;
}

void draw_row(int y, std::string const& name, std::vector<double> const& speedups) {
  draw_text(185, y + 4, "end", name);
  double logarithms = 0;
  for (double const speedup : speedups) {
    std::printf("<circle cx=\"%.1f\" cy=\"%d\" r=\"4.5\" fill=\"%s\" fill-opacity=\"0.55\"/>\n",
                x_of(speedup), y, speedup < 1 ? "#c2410c" : "#1d4ed8");
    logarithms += std::log(speedup);
  }
  double const mean = std::exp(logarithms / static_cast<double>(speedups.size()));
  std::printf("<path d=\"M%.1f %dv20\" stroke=\"#111\" stroke-width=\"2\"/>\n", x_of(mean), y - 10);
  draw_text(width - 15, y + 4, "end", times(mean, 1));
}

}  // namespace

int main() try {
  std::map<std::string, std::vector<double>> rows;
  for (std::string text; std::getline(std::cin, text);) {
    auto const line = nlohmann::json::parse(text);
    if (!line.contains("peer_seconds")) continue;
    std::string const name = line.at("case");
    int const ranks = line.at("ranks");
    rows[line.at("group").get<std::string>() + ": " + name.substr(0, name.find(' ')) +
         (ranks > 1 ? ", " + std::to_string(ranks) + " ranks" : "")]
        .push_back(line.at("peer_seconds").get<double>() /
                   line.at("selvage_seconds").get<double>());
  }

  int const bottom = top + row_height * static_cast<int>(rows.size());
  std::printf(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" "
      "font-size=\"13\">\n",
      width, bottom + 30);
  std::puts(R"(<rect width="100%" height="100%" fill="#fff"/>)");
  draw_text(
      width / 2.0, 22, "middle",
      "The fastest peer's time over Selvage's. A dot is a case, and a bar the geometric mean.");
  for (int power = -1; power <= 4; ++power) {
    double const speedup = std::ldexp(1, power);
    std::printf("<path d=\"M%.1f %dV%d\" stroke=\"%s\"/>\n", x_of(speedup), top, bottom,
                power == 0 ? "#555" : "#ddd");
    draw_text(x_of(speedup), bottom + 18, "middle",
              (speedup == most ? "≥ " : "") + times(speedup, power < 0 ? 1 : 0));
  }
  int y = top - row_height / 2;
  for (auto const& [name, speedups] : rows) draw_row(y += row_height, name, speedups);
  std::puts("</svg>");
  return selvage::tool::has_written_output("selvage-chart") ? 0 : 2;
} catch (std::exception const& error) {
  std::fprintf(stderr, "selvage-chart: %s\n", error.what());
  return 2;
}
