#include "support/kokkos_probe.hpp"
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

struct AddValue {
  Digit const* params;

  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/, VectorTag<int> const& /*tag*/,
                                  int& sum) const {
    sum += params->value;
  }
};

struct CountInMany {
  using value_type = double[];
  int value_count = 16;

  KOKKOS_FUNCTION void operator()(int i, double* counts) const { counts[i % value_count] += 1; }
};

TYPED_TEST(Graphs, ReplayAReductionAfterKokkosHasMovedItsScratchMemory) {
  SELVAGE_SKIP_IF_KOKKOS_CANNOT_REDUCE(TypeParam);
  auto const exec = new_stream<TypeParam>();
  auto const total = upload(exec, std::vector{0});
  Kokkos::View<int, typename TypeParam::memory_space> const result(total.data());
  TagList const tags(exec, std::vector<VectorTag<int>>{{nullptr, 5000}});
  Graph<Digit, TypeParam> graph(exec, "sum", [&](TypeParam const& on, Digit const* params) {
    parallel_reduce("sum", on, tags, AddValue{params}, result);
  });
  for (int digit = 1; digit <= 6; ++digit) {
    if constexpr (std::is_same_v<TypeParam, DefaultExec>) {
      if (digit == 4)
        Kokkos::parallel_reduce(Kokkos::RangePolicy<TypeParam>(exec, 0, 1 << 20), CountInMany{},
                                Buffer<double, TypeParam>("counts", 16));
    }
    graph.replay(exec, {digit});
    EXPECT_THAT(download(exec, total), testing::ElementsAre(5000 * digit));
  }
}

TEST(Graphs, AreRecordedAgainWhenTheScratchMemoryMoves) {
  MockDevice const exec = MockDevice::on_new_stream();
  int calls = 0;
  Graph<Digit, MockDevice> graph(exec, "counted",
                                 [&](MockDevice const&, Digit const*) { ++calls; });
  for (int replay = 0; replay < 8; ++replay) {
    if (replay == 4) ++detail::Native<MockDevice>::scratch_moves;
    graph.replay(exec, {});
  }
  EXPECT_EQ(calls, 3);
}

template <std::size_t Bytes>
struct LargeClosure {
  AppendDigit append;
  char ballast[Bytes];

  KOKKOS_FUNCTION void operator()(int i) const { append(i + ballast[0]); }
};

template <std::size_t Bytes, class... Hint>
std::string outcome_with_closure() {
  auto const exec = new_stream<DefaultExec>();
  auto const data = upload(exec, std::vector{0});
  Graph<Digit, DefaultExec> graph(exec, "large", [&](DefaultExec const& on, Digit const* params) {
    Kokkos::parallel_for(Kokkos::RangePolicy<DefaultExec, Hint...>(on, 0, 1),
                         LargeClosure<Bytes>{{data.data(), params}, {}});
  });
  std::string const error = error_of([&] {
    for (int digit = 1; digit <= 4; ++digit) graph.replay(exec, {digit});
  });
  return error == nothing_thrown ? std::to_string(download(exec, data)[0]) : error;
}

TEST(Graphs, ReplayALargeClosureOrSayWhyNot) {
  bool const records = !std::is_void_v<detail::Native<DefaultExec>::Recording>;
  char const* const without_hint = records ? "closure is too large" : "1234";
  EXPECT_THAT(outcome_with_closure<1000>(), testing::HasSubstr(without_hint));
  EXPECT_THAT(outcome_with_closure<40'000>(), testing::HasSubstr(without_hint));
  EXPECT_EQ(
      (outcome_with_closure<1000, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>()),
      "1234");
}

struct DoNothing {
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/, VectorTag<int> const& /*tag*/) const {}
};

TEST(Graphs, KeepATagListButRefuseAVectorOfTags) {
  MockDevice const exec = MockDevice::on_new_stream();
  std::vector<VectorTag<int>> const tags(4, {nullptr, 10});
  std::optional<TagList<VectorTag<int>, MockMemory>> list(std::in_place, exec, tags);
  Graph<Digit, MockDevice> kept(exec, "list", [&](MockDevice const& on, Digit const*) {
    parallel_for("list", on, list.value(), DoNothing{});
  });
  for (int replay = 0; replay < 2; ++replay) kept.replay(exec, {});
  list.reset();
  kept.replay(exec, {});
  exec.fence();

  Graph<Digit, MockDevice> refused(exec, "vector", [&](MockDevice const& on, Digit const*) {
    parallel_for("vector", on, tags, DoNothing{});
  });
  refused.replay(exec, {});
  EXPECT_ERROR(refused.replay(exec, {}), "make a TagList of it");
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
