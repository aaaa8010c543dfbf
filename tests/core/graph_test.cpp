#include "support/testing.hpp"

#include <selvage/core.hpp>

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Graphs);

struct Digit {
  int value;
};

struct AppendDigit {
  int* number;
  Digit const* params;

  KOKKOS_FUNCTION void operator()(int /*i*/) const { *number = 10 * *number + params->value; }
};

TYPED_TEST(Graphs, ReplayWithNewParametersOnAnyInstance) {
  std::array const streams{new_stream<TypeParam>(), new_stream<TypeParam>()};
  auto const data = upload(streams[0], std::vector{0, 0});
  int calls = 0;
  Graph<Digit, TypeParam> graph(
      streams[0], "digits", [&](TypeParam const& exec, Digit const* params) {
        ++calls;
        Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(exec, 0, 1),
                             AppendDigit{data.data(), params});
        copy_on_device_async(exec, data.data() + 1, data.data(), sizeof(int));
      });
  for (int digit = 1; digit <= 4; ++digit) graph.replay(streams[digit % 2], {digit});
  Activity const activity = activity_of([&] { graph.replay(streams[1], {5}); });

  EXPECT_THAT(download(streams[1], data), testing::Each(12345));
  EXPECT_EQ(calls, std::is_void_v<typename detail::Native<TypeParam>::Recording> ? 5 : 2);
  EXPECT_THAT(activity.allocations, testing::IsEmpty());
  EXPECT_THAT(activity.global_fences, testing::IsEmpty());
}

TEST(Graphs, NameASequenceThatCannotBeRecorded) {
  MockDevice const exec = MockDevice::on_new_stream();
  Graph<Digit, MockDevice> graph(exec, "fencing",
                                 [](MockDevice const& on, Digit const*) { on.fence(); });
  graph.replay(exec, {});
  EXPECT_ERROR(graph.replay(exec, {}), "\"fencing\" cannot be recorded");
  EXPECT_NO_THROW(exec.fence());
}

}  // namespace
}  // namespace selvage::test
