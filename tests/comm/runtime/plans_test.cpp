// What changes from step to step makes no new plan, and the plans that are made are bounded.

#include "support/reference.hpp"

#include <deque>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Plans);

void expect_warm(Activity const& activity) {
  EXPECT_THAT(activity.allocations, testing::IsEmpty());
  EXPECT_THAT(activity.arena_allocations, testing::IsEmpty());
  EXPECT_THAT(activity.global_fences, testing::IsEmpty());
}

/// A constant for each side of each component.
std::vector<BoundaryRule> constant_rules(int components, double first) {
  std::vector<BoundaryRule> rules;
  for (int c = 0; c < components; ++c)
    for (Sides const side : {Sides::low, Sides::high})
      rules.push_back(
          {Condition::constant, first + static_cast<double>(rules.size()), {}, side, {c}});
  return rules;
}

Contents<double, 1> with_constants(double first) {
  return [first](int /*id*/, Point<1> const& point, int c) {
    return point[0] == 0 ? 0 : first + 2 * c + (point[0] > 0 ? 1 : 0);
  };
}

Layout<1> one_open_cell() { return split(Box<1>{{0}, {1}}, world().size(), open); }

// The constants of 20 components are too many to travel with a launch.
TYPED_TEST(Plans, TakeBoundaryValuesAsArguments) {
  TypeParam const exec;
  Halo const halo(world(), one_open_cell(), {.ghosts = 1});
  for (int const components : {1, 20}) {
    TestField<double, 1, TypeParam> const field(exec, halo.layout(),
                                                {.ghosts = 1, .components = components});
    halo.set_boundaries(exec, constant_rules(components, 0), field);
    for (double const first : {0.5, std::nan(""), std::nan(""), -7.0, -7.0, 0.5}) {
      auto const rules = constant_rules(components, first);
      Activity const activity = activity_of([&] { halo.set_boundaries(exec, rules, field); });
      expect_warm(activity);
      EXPECT_EQ(activity.copies.size() + activity.instance_fences.size(), 0U);
      EXPECT_TRUE(std::isnan(first) || field.holds(with_constants(first)));
    }
    if (!detail::runs_on_host<TypeParam>) continue;
    auto const rules = constant_rules(components, std::nan(""));
    EXPECT_EQ(heap_allocations_of([&] { halo.set_boundaries(exec, rules, field); }), 0);
  }
}

// The fields are in flight together, each with its own twists.
TYPED_TEST(Plans, TakeWrapFactorsAsArguments) {
  using Number = std::complex<double>;
  TypeParam const exec;
  auto const layout = dealt(tile(Box<3>{{}, {2 * world().size(), 2, 2}}, 2, 1, periodic));
  Halo const halo(world(), layout, {.ghosts = 1});
  auto const values = distinct_values<Number, 3>();
  // All are kept, since freeing the addresses of a field's boxes fences a device.
  std::array<std::deque<TestField<Number, 3, TypeParam>>, 3> fields_by_step;
  for (int step = 0; step < 3; ++step) {
    std::vector<Reference<3>> references;
    auto& fields = fields_by_step[step];
    for (int f = 0; f < 2; ++f) {
      Number const factor(0, 1 << (2 * step + f));
      references.push_back(
          {layout, halo.options(), {}, {}, {{0, factor}, {1, -factor}, {2, 2.0 * factor}}});
      fields
          .emplace_back(exec, layout,
                        FieldOptions<3>{.ghosts = 1, .factors = references[f].factors})
          .set(values);
    }
    Activity const activity = activity_of([&] {
      std::array const pending{halo.start_fill(exec, fields[0]), halo.start_fill(exec, fields[1])};
    });
    if (step > 0) expect_warm(activity);
    for (int f = 0; f < 2; ++f) EXPECT_TRUE(fields[f].holds(references[f].filled(values)));
  }
}

/// Plans for Views of as many strides, and so pushes out the plans before them.
template <class Exec>
void plan_for_many_shapes(Exec const& exec, Halo<1> const& halo, int first, int count) {
  auto const memory = upload(exec, std::vector<double>(3 * (first + count)));
  for (int stride = first; stride < first + count; ++stride)
    halo.prepare(exec, Operation::fill,
                 Kokkos::View<double*, Kokkos::LayoutStride, typename Exec::memory_space>(
                     memory.data(), Kokkos::LayoutStride(3, stride)));
}

TEST(Plans, AreBoundedAndRanksMayDropThemAtDifferentTimes) {
  HostExec const exec;
  Halo const halo(world(), split(Box<1>{{0}, {world().size()}}, world().size(), periodic),
                  {.ghosts = 1});
  Arena const& arena = mpi_arena(exec, Location::device);
  plan_for_many_shapes(exec, halo, 2, 200);
  std::size_t const full = arena.report().live_bytes;

  for (int step = 1; step <= 4; ++step) {
    std::array data{0.0, 1.0 * step, 0.0};
    PendingExchange pending = halo.start_fill(exec, Buffer<double, HostExec>(data.data(), 3));
    if (world().rank() == step % world().size()) plan_for_many_shapes(exec, halo, 200 * step, 200);
    pending.finish();
    EXPECT_THAT(data, testing::Each(step));
  }
  EXPECT_EQ(arena.report().live_bytes, full);
}

TEST(Plans, AndTheirValuesLastAsLongAsAGraphThatRecordedThem) {
  auto const exec = MockDevice::on_new_stream();
  Halo const halo(world(), one_open_cell(), {.ghosts = 1});
  TestField<double, 1, MockDevice> const field(exec, halo.layout(),
                                               {.ghosts = 1, .components = 20});
  Graph<int, MockDevice> graph(exec, "walls", [&](MockDevice const& on, int const* /*step*/) {
    halo.set_boundaries(on, constant_rules(20, 1), field);
  });
  for (int step = 0; step < 2; ++step) graph.replay(exec, step);
  for (int step = 0; step < 2; ++step) {
    halo.set_boundaries(exec, constant_rules(20, 100), field);
    EXPECT_TRUE(field.holds(with_constants(100)));
    if (step == 1) plan_for_many_shapes(exec, halo, 1, 130);
    graph.replay(exec, step);
    EXPECT_TRUE(field.holds(with_constants(1)));
  }
}

}  // namespace
}  // namespace selvage::test
