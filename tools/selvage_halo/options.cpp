#include "options.hpp"

#include <selvage/containers/levels.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <limits>
#include <ranges>
#include <string_view>

namespace selvage::tool {
namespace {

constexpr char const* limits =
    "Exit status: 0 if every cell is right, 1 if any is wrong, 2 for bad input.\n"
    "Limits: 1 to 4 axes, 1e9 boxes, coordinates within 1e9 of 0, ghosts 1e7 wide, and what fits\n"
    "in free memory. A hierarchy has 1 to 3 axes, up to 32 levels, and ratios up to 4.";

// CLI11's own lists drop an empty item, and it reads "016" as octal.
int number(char const* flag, std::string_view text, int least, int most) {
  int value = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < least || value > most)
    detail::fail(flag, ": \"", text, "\" is not a whole number from ", least, " to ", most);
  return value;
}

int length(char const* flag, std::string const& text) {
  return number(flag, text, 1, max_coordinate);
}

Width width(char const* flag, std::string const& text) {
  std::size_t const colon = text.find(':');
  return {
      number(flag, text.substr(0, colon), 0, max_ghost_width),
      number(flag, colon == std::string::npos ? text : text.substr(colon + 1), 0, max_ghost_width)};
}

Wrap boundary(char const* flag, std::string const& text) {
  auto const found = std::ranges::find(wrap_names, text);
  if (found == wrap_names.end())
    detail::fail(flag, ": \"", text, "\" is not open, periodic or antiperiodic");
  return static_cast<Wrap>(found - wrap_names.begin());
}

/// A file's name may have a colon too, if no number follows the last.
Refinement refinement(std::string const& text) {
  std::size_t const colon = text.rfind(':');
  if (colon == std::string::npos ||
      text.find_first_not_of("+-0123456789", colon + 1) != std::string::npos)
    return {text};
  return {text.substr(0, colon), number("--refined", text.substr(colon + 1), 2, max_ratio)};
}

template <class T>
CLI::Option* add_list(CLI::App& app, AxisList<T>& list, T (*read)(char const*, std::string const&),
                      char const* help) {
  auto const assign = [&list, read](std::string const& text) {
    list.values.clear();
    for (auto const item : std::views::split(text, ','))
      list.values.push_back(read(list.flag, CLI::detail::trim_copy({item.begin(), item.end()})));
    if (list.values.empty() || list.values.size() > 4)
      detail::fail(list.flag, " takes 1 to 4 values, not ", list.values.size());
  };
  return app.add_option_function<std::string>(list.flag, assign, help);
}

CLI::Option* add_count(CLI::App& app, char const* flag, int& count, char const* help) {
  return app.add_option_function<std::string>(
      flag, [flag, &count](std::string const& text) { count = length(flag, text); }, help);
}

}  // namespace

std::optional<Options> parse_options(std::vector<std::string> arguments, std::ostream& help) {
  Options options;
  CLI::App app("Checks and times a halo exchange for your decomposition.", "selvage-halo");
  app.footer(limits);
  auto* const grid =
      add_list(app, options.grid, length, "Cells along each of 1 to 4 axes [128,128,128]")
          ->option_text("N,N,N");
  auto* const box =
      add_list(app, options.box, length, "Box edge, one or per axis [16]")->option_text("N");
  auto* const layout = app.add_option("--layout", options.layout,
                                      "AMReX BoxArray, Cell_H or plotfile, in place of a grid")
                           ->option_text("PATH")
                           ->excludes(grid, box);
  add_count(app, "--coarsen", options.coarsen, "Divide the file's boxes by R [1]")
      ->option_text("R")
      ->needs(layout);
  std::vector<std::string> refined;
  app.add_option("--refined", refined,
                 "The next finer level's boxes, at ratio R [2]; may be repeated")
      ->option_text("FILE[:R]")
      ->allow_extra_args(false);
  std::string prolongation = "conservative";
  app.add_option("--prolong", prolongation,
                 "constant, linear, minmod or conservative [conservative]")
      ->option_text("OP")
      ->check(CLI::IsMember(
          std::vector<std::string>(prolongation_names.begin(), prolongation_names.end())));
  add_list(app, options.ghost, width, "Width: one, per axis (1,2,0) or low:high (1:3,0,2) [2]")
      ->option_text("W");
  auto* const sides =
      add_list(app, options.boundary, boundary,
               "open, periodic or antiperiodic, one or per axis [periodic; open for a file]")
          ->option_text("KIND");
  add_count(app, "--components", options.components, "Doubles per cell [1]")->option_text("C");
  app.add_flag("--faces-only", options.faces_only, "Leave out edges and corners");
  std::string parity = "all";
  std::string operation = "fill";
  app.add_option("--parity", parity, "Only ghosts whose coordinates sum to even or odd [all]")
      ->option_text("P")
      ->check(CLI::IsMember({"all", "even", "odd"}));
  app.add_option("--op", operation, "fill the ghosts, or sum them into their owners [fill]")
      ->option_text("OP")
      ->check(CLI::IsMember({"fill", "sum"}));
  app.add_flag("--json", options.json, "Print one JSON object in place of the table");
  app.add_option("--picture", options.picture, "Draw the boxes by rank, and the ranks' traffic")
      ->option_text("F.svg");
  app.add_option("--save", options.save, "Write each cell's value and rank, for ParaView")
      ->option_text("F.vtkhdf");
  app.add_option("--load", options.load, "Read the cells' values from a file that --save wrote")
      ->option_text("F.vtkhdf");

  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (CLI::CallForHelp const&) {
    help << app.help();
    return std::nullopt;
  } catch (CLI::ParseError const& error) {
    detail::fail(error.what(), " (see --help)");
  }
  std::ranges::transform(refined, std::back_inserter(options.refined), refinement);
  options.prolongation = static_cast<Prolongation>(
      std::ranges::find(prolongation_names, prolongation) - prolongation_names.begin());
  if (options.layout && sides->empty()) options.boundary.values = {Wrap::open};
  if (parity != "all") options.parity = parity == "even" ? Parity::even : Parity::odd;
  if (operation == "sum") options.operation = Operation::sum;
  return options;
}

}  // namespace selvage::tool
