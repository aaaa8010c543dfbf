#pragma once

#include "support/activity.hpp"
#include "support/mock_device.hpp"

#include <selvage/core/box.hpp>
#include <selvage/core/error.hpp>

#include <Kokkos_Core.hpp>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

/// Expects a selvage::Error whose message holds `text`.
#define EXPECT_ERROR(statement, text) \
  EXPECT_THAT(selvage::test::error_of([&] { statement; }), testing::HasSubstr(text))

namespace selvage::test {

using DefaultExec = Kokkos::DefaultExecutionSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;

/// The spaces on which typed tests run: the real one and, unless that is a device, one with
/// separate memory that defers work.
using Spaces =
    std::conditional_t<detail::runs_on_host<DefaultExec>, testing::Types<DefaultExec, MockDevice>,
                       testing::Types<DefaultExec>>;

struct SpaceNames {
  template <class Exec>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming)
    return Exec::name();
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
/// Declares a suite of TYPED_TESTs that run on each of Spaces.
#define SELVAGE_SUITE_ON_SPACES(Suite) \
  template <class Exec>                \
  using Suite = testing::Test;         \
  TYPED_TEST_SUITE(Suite, selvage::test::Spaces, selvage::test::SpaceNames)
// NOLINTEND(bugprone-macro-parentheses)

inline constexpr char const* nothing_thrown = "(nothing was thrown)";

inline std::string error_of(std::function<void()> const& work) {
  try {
    work();
  } catch (Error const& error) {
    return error.what();
  }
  return nothing_thrown;
}

template <class Exec>
Exec new_stream() {
  return detail::Native<Exec>::new_stream();
}

template <class T, class Exec>
using Buffer = Kokkos::View<T*, typename Exec::memory_space>;

template <class Exec, class T>
Buffer<T, Exec> upload(Exec const& exec, std::vector<T> const& values) {
  Buffer<T, Exec> buffer(Kokkos::view_alloc(exec, "buffer"), values.size());
  Kokkos::deep_copy(exec, buffer,
                    Kokkos::View<T const*, Kokkos::HostSpace>(values.data(), values.size()));
  exec.fence();
  return buffer;
}

/// Waits for `exec` alone, so that work left on another instance shows.
template <class Exec, class View>
auto download(Exec const& exec, View const& buffer) {
  using T = typename View::non_const_value_type;
  std::vector<T> values(buffer.size());
  Kokkos::deep_copy(exec, Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()),
                    buffer);
  exec.fence();
  return values;
}

/// The same numbers with every standard library, so that a seed names one case.
class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  /// Both ends are included.
  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<unsigned>(most - least + 1));
  }

  bool one_in(int count) { return between(1, count) == 1; }

  template <int Dim>
  Point<Dim> point(int least, int most) {
    Point<Dim> result{};
    for (int d = 0; d < Dim; ++d) result[d] = between(least, most);
    return result;
  }

  template <int Dim>
  Box<Dim> box(int least_edge, int longest_edge) {
    Point<Dim> const corner = point<Dim>(-4, 4);
    return {corner, corner + point<Dim>(least_edge, longest_edge)};
  }

  template <class Values>
  void shuffle(Values& values) {
    for (int i = static_cast<int>(values.size()) - 1; i > 0; --i)
      std::swap(values[i], values[between(0, i)]);
  }

 private:
  std::mt19937 engine_;
};

/// Every cell of a box, axis 0 fastest, by a route that shares nothing with the library's loops.
template <int Dim>
std::vector<Point<Dim>> cells_of(Box<Dim> const& box) {
  std::vector<Point<Dim>> cells(1);
  for (int d = 0; d < Dim; ++d) {
    std::vector<Point<Dim>> longer;
    for (int i = box.lo[d]; i < box.hi[d]; ++i) {
      for (Point<Dim> cell : cells) {
        cell[d] = i;
        longer.push_back(cell);
      }
    }
    cells = std::move(longer);
  }
  return cells;
}

/// Calls `check(std::integral_constant<int, Dim>, random)` for each dimension and seed. Each
/// dimension may have its own number of seeds.
template <class Check>
void for_dimensions_and_seeds(PerAxis<int, 4> const& seeds, Check const& check) {
  auto const run = [&](auto dimension) {
    for (int seed = 0; seed < seeds[dimension() - 1]; ++seed) {
      SCOPED_TRACE(detail::concatenate(dimension(), " dimensions, seed ", seed));
      Random random(1000 * dimension() + seed);
      check(dimension, random);
    }
  };
  run(std::integral_constant<int, 1>{});
  run(std::integral_constant<int, 2>{});
  run(std::integral_constant<int, 3>{});
  run(std::integral_constant<int, 4>{});
}

}  // namespace selvage::test
