#include "picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

namespace selvage::tool {
namespace {

using detail::concatenate;

// In pixels, with y downwards.
constexpr Box<2> slice_panel{{70, 90}, {550, 570}};
constexpr Box<2> traffic_panel{{660, 90}, {1060, 490}};
constexpr int legend_top = 620;

// Ranks take these in turn. Most are from Paul Tol's schemes, and the shades from ColorBrewer.
constexpr std::array rank_colours{"#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff",
                                  "#bbcc33", "#aa88cc", "#aaaa00", "#cc6677", "#4477aa", "#bb9977"};
constexpr int colours = rank_colours.size();
constexpr std::array traffic_shades{"#dbe9f6", "#bad6eb", "#89bedc", "#539ecd",
                                    "#2b7bba", "#0b559f", "#08306b"};
constexpr int shades = traffic_shades.size();

// More than these could not be told apart.
constexpr std::size_t most_outlined_boxes = 10'000;
constexpr int most_traffic_rows = 50;

void draw_text(std::ostream& out, Point<2> const& at, char const* anchor, std::string const& text) {
  out << "<text x='" << at[0] << "' y='" << at[1] << "' text-anchor='" << anchor << "'>" << text
      << "</text>\n";
}

std::string outline_of(Box<2> const& box) {
  return concatenate('M', box.lo[0], ' ', box.lo[1], 'H', box.hi[0], 'V', box.hi[1], 'H', box.lo[0],
                     'z');
}

void draw_path(std::ostream& out, std::string const& outlines, char const* fill, double stroke) {
  if (outlines.empty()) return;
  out << "<path fill='" << fill << "' stroke='#333' stroke-width='" << stroke << "' d='" << outlines
      << "'/>\n";
}

void draw_key(std::ostream& out, Point<2> const& at, char const* fill, std::string const& text) {
  draw_path(out, outline_of({at, at + Point<2>{14, 14}}), fill, 0.5);
  draw_text(out, at + Point<2>{20, 12}, "start", text);
}

std::string as_size(double bytes) {
  constexpr std::array units{" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5; ++unit) bytes /= 1000;
  return concatenate(std::setprecision(3), bytes, units.at(unit));
}

/// Boxes as one path a colour, after sampling them on a coarser grid, along whose rows they merge.
std::array<std::string, colours> sampled_outlines(Slice const& slice,
                                                  std::vector<Box<2>> const& drawn) {
  constexpr int grain = 4;
  constexpr int side = slice_panel.extent(0) / grain;
  std::vector<int> samples(std::size_t{side} * side, -1);
  for (std::size_t b = 0; b < drawn.size(); ++b) {
    Box<2> const covered = drawn[b].shift(-slice_panel.lo).coarsen(grain);
    for (int y = covered.lo[1]; y < covered.hi[1]; ++y)
      std::fill_n(samples.begin() + y * side + covered.lo[0], covered.extent(0),
                  slice.owners[b] % colours);
  }
  std::array<std::string, colours> outlines;
  for (int y = 0; y < side; ++y) {
    for (int x = 0, end = 0; x < side; x = end) {
      int const colour = samples[y * side + x];
      while (end < side && samples[y * side + end] == colour) ++end;
      if (colour >= 0)
        outlines[colour] +=
            outline_of(Box<2>{{x, y}, {end, y + 1}}.refine(grain).shift(slice_panel.lo));
    }
  }
  return outlines;
}

/// One level's boxes, as a path for each colour.
void draw_level(std::ostream& out, std::span<Box<2> const> drawn, std::span<int const> owners) {
  std::array<std::string, colours> outlines;
  double edges = 0;
  for (std::size_t b = 0; b < drawn.size(); ++b) {
    outlines[owners[b] % colours] += outline_of(drawn[b]);
    edges += std::min(drawn[b].extent(0), drawn[b].extent(1));
  }
  double const stroke = std::min(0.8, edges / static_cast<double>(drawn.size()) / 25);
  for (int c = 0; c < colours; ++c) draw_path(out, outlines[c], rank_colours[c], stroke);
}

void draw_slice(std::ostream& out, Slice const& slice) {
  Box<2> const& domain = slice.domain;
  double const longest = std::max(domain.extent(0), domain.extent(1));
  // To scale, unless that would leave a sliver.
  auto const pixels_along = [&](int axis) {
    return static_cast<int>(slice_panel.extent(axis) *
                            std::max(0.2, domain.extent(axis) / longest));
  };
  Box<2> const frame{slice_panel.lo, slice_panel.lo + Point<2>{pixels_along(0), pixels_along(1)}};
  std::vector<Box<2>> drawn;
  for (Box<2> const& box : slice.boxes) {
    Box<2> scaled = box.shift(-domain.lo);
    for (int d = 0; d < 2; ++d) {
      auto const pixel = [&](std::int64_t cell) {
        return static_cast<int>(cell * frame.extent(d) / domain.extent(d));
      };
      scaled.lo[d] = pixel(scaled.lo[d]);
      scaled.hi[d] = std::max(scaled.lo[d] + 1, pixel(scaled.hi[d]));
    }
    drawn.push_back({{frame.lo[0] + scaled.lo[0], frame.hi[1] - scaled.hi[1]},
                     {frame.lo[0] + scaled.hi[0], frame.hi[1] - scaled.lo[1]}});
  }

  bool const outlined = drawn.size() <= most_outlined_boxes;
  out << "<g id='slice'" << (outlined ? "" : " shape-rendering='crispEdges'") << ">\n";
  if (outlined) {
    std::size_t first = 0;
    for (std::size_t const end : slice.level_ends) {
      // The coarser levels grow paler with each one that is drawn over them.
      if (first > 0)
        out << "<path fill='#fff' fill-opacity='"
            << 1.1 / static_cast<double>(slice.level_ends.size()) << "' d='" << outline_of(frame)
            << "'/>\n";
      draw_level(out, std::span(drawn).subspan(first, end - first),
                 std::span(slice.owners).subspan(first));
      first = end;
    }
  } else {
    auto const outlines = sampled_outlines(slice, drawn);
    for (int c = 0; c < colours; ++c) draw_path(out, outlines[c], rank_colours[c], 0);
  }
  out << "</g>\n";
  draw_path(out, outline_of(frame), "none", 1);

  draw_text(out, frame.lo - Point<2>{0, 12}, "start",
            concatenate("Boxes by rank: ", drawn.size(), slice.place,
                        outlined ? "" : ", too many to outline"));
  int const below = frame.hi[1] + 18;
  draw_text(out, {frame.lo[0], below}, "start", concatenate(domain.lo[0]));
  draw_text(out, {(frame.lo[0] + frame.hi[0]) / 2, below}, "middle", {slice.axes[0]});
  draw_text(out, {frame.hi[0], below}, "end", concatenate(domain.hi[0]));
  if (slice.axes[1] == ' ') return;
  int const left = frame.lo[0] - 6;
  draw_text(out, {left, frame.hi[1]}, "end", concatenate(domain.lo[1]));
  draw_text(out, {left, (frame.lo[1] + frame.hi[1]) / 2}, "end", {slice.axes[1]});
  draw_text(out, {left, frame.lo[1] + 10}, "end", concatenate(domain.hi[1]));
}

void draw_rank_legend(std::ostream& out, int ranks) {
  for (int c = 0; c < std::min(ranks, colours); ++c)
    draw_key(out, {slice_panel.lo[0] + c % 4 * 122, legend_top + c / 4 * 22}, rank_colours[c],
             c + colours < ranks
                 ? concatenate(c, ", ", c + colours, c + 2 * colours < ranks ? ", …" : "")
                 : concatenate("rank ", c));
}

void draw_traffic(std::ostream& out, int ranks, std::span<Flow const> traffic) {
  int const group = (ranks + most_traffic_rows - 1) / most_traffic_rows;
  int const rows = (ranks + group - 1) / group;
  std::vector<double> bytes(static_cast<std::size_t>(rows) * rows);
  for (Flow const& flow : traffic)
    bytes[flow.sender / group * rows + flow.receiver / group] += static_cast<double>(flow.bytes);
  double const most = std::ranges::max(bytes);

  auto const cell_at = [&](int row, int column) {
    auto const pixel = [&](int index) { return index * traffic_panel.extent(0) / rows; };
    return Box<2>{{pixel(column), pixel(row)}, {pixel(column + 1), pixel(row + 1)}}.shift(
        traffic_panel.lo);
  };
  for (int i = 0; i < rows * rows; ++i) {
    if (bytes[i] == 0) continue;
    // Each shade is for half as much as the next.
    int const shade = std::max(0, shades - 1 - static_cast<int>(std::log2(most / bytes[i])));
    Box<2> const cell = cell_at(i / rows, i % rows);
    draw_path(out, outline_of(cell), traffic_shades[shade], 0);
    if (rows > 6) continue;
    out << "<g fill='" << (shade > 3 ? "#fff" : "#111") << "'>";
    draw_text(out, cell.lo + Point<2>{cell.extent(0) / 2, cell.extent(1) / 2 + 5}, "middle",
              as_size(bytes[i]));
    out << "</g>";
  }
  draw_path(out, outline_of(traffic_panel), "none", 1);

  auto const [lo, hi] = traffic_panel;
  for (int row = 0; row < rows; row += (rows + 7) / 8) {
    Box<2> const cell = cell_at(row, row);
    std::string const rank = concatenate(row * group);
    draw_text(out, {lo[0] - 6, (cell.lo[1] + cell.hi[1]) / 2 + 5}, "end", rank);
    draw_text(out, {(cell.lo[0] + cell.hi[0]) / 2, hi[1] + 18}, "middle", rank);
  }
  draw_text(
      out, lo - Point<2>{0, 12}, "start",
      most == 0 ? "No messages between ranks" : "Bytes from each row's rank to each column's");
  if (group > 1)
    draw_text(out, {lo[0], hi[1] + 44}, "start", concatenate("Ranks are in groups of ", group));
  for (int s = 0; s < shades && most > 0; ++s)
    draw_key(out, {lo[0] + s % 3 * 140, legend_top + s / 3 * 22}, traffic_shades[shades - 1 - s],
             "up to " + as_size(std::ldexp(most, -s)));
}

}  // namespace

void draw_picture(std::ostream& out, Report const& report, Slice const& slice,
                  std::span<Flow const> traffic) {
  out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1090 700' font-family='sans-serif' "
         "font-size='14' fill='#111'>\n<rect width='100%' height='100%' fill='#fff'/>\n";
  draw_text(out, {slice_panel.lo[0], 26}, "start",
            concatenate(report.domain, ": ", report.boxes, report.boxes == 1 ? " box" : " boxes",
                        " on ", report.ranks, report.ranks == 1 ? " rank" : " ranks"));
  draw_text(out, {slice_panel.lo[0], 46}, "start",
            concatenate(report.exchange, ": ", as_size(static_cast<double>(report.bytes)), " in ",
                        report.messages, report.messages == 1 ? " message" : " messages"));
  draw_slice(out, slice);
  draw_rank_legend(out, report.ranks);
  draw_traffic(out, report.ranks, traffic);
  out << "</svg>\n";
}

}  // namespace selvage::tool
