#pragma once

#include <selvage/comm/level_operators.hpp>
#include <selvage/comm/options.hpp>
#include <selvage/comm/selection.hpp>
#include <selvage/containers/layout.hpp>

#include <array>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace selvage::tool {

/// A flag's values: one for all axes, or one for each.
template <class T>
struct AxisList {
  char const* flag;
  std::vector<T> values;

  template <int Dim>
  PerAxis<T, Dim> on_axes() const {
    if (values.size() != 1 && values.size() != Dim)
      detail::fail(flag, " has ", values.size(), " values, but the domain has ", Dim,
                   Dim == 1 ? " axis" : " axes");
    PerAxis<T, Dim> each;
    for (int d = 0; d < Dim; ++d) each[d] = values[values.size() == 1 ? 0 : d];
    return each;
  }
};

struct Width {
  int low = 0;
  int high = 0;
};

enum class Wrap : std::uint8_t { open, periodic, antiperiodic };

inline constexpr std::array wrap_names{"open", "periodic", "antiperiodic"};

inline constexpr std::array prolongation_names{"constant", "linear", "minmod", "conservative"};

/// The boxes of the next finer level.
struct Refinement {
  std::string file;
  int ratio = 2;
};

struct Options {
  AxisList<int> grid{"--grid", {128, 128, 128}};
  AxisList<int> box{"--box", {16}};
  std::optional<std::string> layout;
  int coarsen = 1;
  std::vector<Refinement> refined;
  Prolongation prolongation = conservative;
  AxisList<Width> ghost{"--ghost", {{2, 2}}};
  AxisList<Wrap> boundary{"--boundary", {Wrap::periodic}};
  int components = 1;
  bool faces_only = false;
  Parity parity = Parity::all;
  Operation operation = Operation::fill;
  bool json = false;
  std::optional<std::string> picture;
  std::optional<std::string> save;
  std::optional<std::string> load;

  template <int Dim>
  Boundaries<Dim> boundaries() const {
    Boundaries<Dim> result;
    for (int d = 0; d < Dim; ++d)
      result[d] = boundary.on_axes<Dim>()[d] == Wrap::open ? open : periodic;
    return result;
  }

  template <int Dim>
  Ghosts<Dim> ghosts() const {
    auto const widths = ghost.on_axes<Dim>();
    Ghosts<Dim> result;
    for (int d = 0; d < Dim; ++d) {
      result.low[d] = widths[d].low;
      result.high[d] = widths[d].high;
    }
    return result;
  }
};

/// Throws an Error for a bad command line. For --help, it writes to `help` and returns nothing.
std::optional<Options> parse_options(std::vector<std::string> arguments, std::ostream& help);

}  // namespace selvage::tool
