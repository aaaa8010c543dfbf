#include "support/testing.hpp"

#include <selvage/core.hpp>

#include <array>
#include <span>

SELVAGE_DEVICE_GLOBAL(int[4]) global_table;  // NOLINT(misc-use-anonymous-namespace)

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(Copies);

TYPED_TEST(Copies, ThatBlockHaveEndedWhenTheyReturn) {
  TypeParam const exec;
  auto const memory = upload(exec, std::vector<int>(6));
  std::span const device(memory.data(), 6);
  std::vector source{1, 2, 3};
  std::array<int, 3> result{};
  copy_to_device(exec, device.first(3), source);
  source.assign(3, 0);
  copy_on_device(exec, device.last(3), device.first(3));
  EXPECT_FALSE(is_busy(exec));
  copy_to_host(exec, result.data(), device.data() + 3, sizeof result);
  EXPECT_THAT(result, testing::ElementsAre(1, 2, 3));
}

TYPED_TEST(Copies, ThatAreAsynchronousKeepTheirOrderAndNeverFence) {
  TypeParam const exec;
  auto const memory = upload(exec, std::vector<char>(8));
  std::string const source = "abc";
  std::string result = "...";
  Activity const activity = activity_of([&] {
    copy_to_device_async(exec, memory.data() + 1, source.data(), 3);
    copy_on_device_async(exec, memory.data() + 5, memory.data() + 1, 3);
    copy_to_host_async(exec, result, std::span(memory.data() + 5, 3));
  });
  exec.fence();
  EXPECT_EQ(result, source);
  EXPECT_EQ(activity.copies.size(), 3U);
  EXPECT_THAT(activity.global_fences, testing::IsEmpty());
  if (!detail::runs_on_host<TypeParam>) {
    EXPECT_THAT(activity.instance_fences, testing::IsEmpty());
  }
}

TYPED_TEST(Copies, OfNothingAreFreeAndBadOnesAreRefused) {
  TypeParam const exec;
  std::array<int, 4> data{};
  Activity const activity = activity_of([&] {
    copy_to_device(exec, nullptr, nullptr, 0);
    copy_to_host(exec, data, data);
  });
  EXPECT_THAT(activity.copies, testing::IsEmpty());
  EXPECT_THAT(activity.instance_fences, testing::IsEmpty());
  EXPECT_ERROR(copy_to_host(exec, data, std::span(data).first(3)), "3 elements into 4");
  EXPECT_ERROR(copy_to_host(exec, data.data(), &data[1], 8), "overlaps");
  EXPECT_ERROR(copy_to_host(exec, data.data(), nullptr, 8), "from a null address");
}

struct DoubleTheGlobal {
  KOKKOS_FUNCTION void operator()(int i) const { global_table[i] *= 2; }
};

TEST(Copies, ReachADeviceGlobalAtAnOffset) {
  DefaultExec const exec;
  std::array const zeros{0, 0, 0, 0};
  copy_to_global_async(exec, global_table, zeros);
  copy_to_global(exec, global_table, std::array{5, 6}, 1);
  Kokkos::parallel_for(Kokkos::RangePolicy<DefaultExec>(exec, 0, 4), DoubleTheGlobal{});
  std::array<int, 3> tail{};
  int second = 0;
  copy_from_global_async(exec, global_table, std::as_writable_bytes(std::span(&second, 1)),
                         sizeof(int));
  copy_from_global(exec, global_table, tail, 1);
  EXPECT_THAT(tail, testing::ElementsAre(10, 12, 0));
  EXPECT_EQ(second, 10);
  EXPECT_ERROR(copy_to_global(exec, global_table, tail, 2), "3 elements at offset 2 do not fit");
}

}  // namespace
}  // namespace selvage::test
