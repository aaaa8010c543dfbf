// The manual's code for launches, streams and memory, with checks that it does what the pages say.

#include "support/testing.hpp"

#include <selvage/core.hpp>

namespace selvage::test::manual {

struct Tag {
  selvage::BoxView<double, 3> x, y;
  KOKKOS_FUNCTION auto box() const { return y.box(); }  // or size(), for 1-D work
};

inline void axpy(DefaultExec const& exec, double a, std::vector<Tag> const& one_per_box) {
  selvage::TagList const tags(exec, one_per_box);
  selvage::parallel_for(
      "axpy", exec, tags,
      KOKKOS_LAMBDA(int i, int j, int k, Tag const& t) { t.y(i, j, k) += a * t.x(i, j, k); });
}

TEST(Manual, LaunchesOverTags) {
  DefaultExec const exec;
  auto const values = upload(exec, std::vector<double>{1, 2, 10, 20});
  Box<3> const box{{5, 5, 5}, {6, 7, 6}};
  axpy(exec, 3, {{{values.data(), box}, {values.data() + 2, box}}});
  EXPECT_THAT(download(exec, values), testing::ElementsAre(1, 2, 13, 26));
}

SELVAGE_DEVICE_GLOBAL(double[8]) weights;  // NOLINT(misc-use-anonymous-namespace)

TEST(Manual, CopiesADeviceGlobal) {
  DefaultExec const exec;
  std::array const values{0.25, 0.75};
  std::array<double, 8> all{};
  selvage::copy_to_global(exec, weights, values, /*offset*/ 2);
  selvage::copy_from_global(exec, weights, all);
  EXPECT_THAT(all, testing::ElementsAre(0, 0, 0.25, 0.75, 0, 0, 0, 0));
}

TEST(Manual, OrdersStreamsWithAnEvent) {
  auto const producer = new_stream<MockDevice>();
  auto const consumer = new_stream<MockDevice>();
  auto const value = upload(producer, std::vector{0});
  int const one = 1;
  copy_to_device_async(producer, value.data(), &one, sizeof one);

  selvage::Event const ready(producer);  // or ready.record(producer)
  ready.wait(consumer);                  // holds back that stream, and not the host

  EXPECT_EQ(download(consumer, value)[0], 1);
}

struct Params {
  double dt;
};

inline void launch_kernels(DefaultExec const& on, Params const* params, double* time) {
  Kokkos::parallel_for(
      "tick", Kokkos::RangePolicy<DefaultExec>(on, 0, 1),
      KOKKOS_LAMBDA(int) { *time += params->dt; });
}

TEST(Manual, ReplaysAGraph) {
  DefaultExec const exec;
  auto const clock = upload(exec, std::vector{0.0});
  double* const time = clock.data();

  selvage::Graph<Params> graph(exec, "step", [=](auto const& on, Params const* params) {
    launch_kernels(on, params, time);  // the kernels read *params, which is in device memory
  });
  for (int step = 1; step <= 4; ++step) graph.replay(exec, {.dt = 0.5 * step});

  EXPECT_EQ(download(exec, clock)[0], 5);
}

TEST(Manual, BorrowsScratchFromAnArena) {
  DefaultExec const exec;
  std::array const values{1, 2, 3};
  std::array<int, 3> back{};
  std::size_t const bytes = sizeof values;

  selvage::Arena const& arena = selvage::device_arena(exec);
  void* const scratch = arena.allocate(exec, "flux", bytes);
  selvage::copy_to_device_async(exec, scratch, values.data(), bytes);
  selvage::copy_to_host_async(exec, back.data(), scratch, bytes);
  arena.deallocate(exec, scratch);  // returns at once

  exec.fence();
  EXPECT_EQ(back, values);
  EXPECT_FALSE(arena.owns(scratch));
}

}  // namespace selvage::test::manual
