#include "support/testing.hpp"

#include <selvage/core/box_view.hpp>

namespace selvage::test {
namespace {

constexpr Box<2> four_by_three{{-1, 5}, {3, 8}};

TEST(BoxView, LaysOutMemoryInItsOrder) {
  std::vector<int> memory(24);
  BoxView<int, 2> const left(memory.data(), four_by_three, 2);
  BoxView<int, 2, Kokkos::LayoutRight> const right(memory.data(), four_by_three, 2);
  EXPECT_EQ(&left(-1, 5), memory.data());
  EXPECT_EQ(&left(0, 7, 1), &memory[1 + 2 * 4 + 12]);
  EXPECT_EQ(&right(0, 7, 1), &memory[1 * 3 + 2 + 12]);
  EXPECT_EQ((&BoxView<int const, 2>(left)(Point<2>{2, 6})), &left(2, 6));
}

TEST(BoxView, IndexesAViewOfAnyLayoutByCoordinates) {
  Kokkos::View<int***, Kokkos::LayoutRight, Kokkos::HostSpace> const right("right", 2, 4, 3);
  Kokkos::View<int***, Kokkos::LayoutLeft, Kokkos::HostSpace> const left("left", 4, 3, 2);
  Kokkos::View<int***, Kokkos::LayoutLeft, Kokkos::HostSpace> const wide("wide", 2, 4, 3);
  auto const strided = Kokkos::subview(wide, 1, Kokkos::ALL, Kokkos::ALL);
  EXPECT_EQ(&BoxView(right, four_by_three)(2, 6, 1), &right(1, 3, 1));
  EXPECT_EQ(&BoxView(left, four_by_three)(2, 6, 1), &left(3, 1, 1));
  EXPECT_EQ(&BoxView(strided, four_by_three)(2, 6), &wide(1, 3, 1));
  EXPECT_EQ(BoxView(left, four_by_three).components(), 2);
}

TEST(BoxView, RefusesAViewThatDoesNotFit) {
  Kokkos::View<int**, Kokkos::LayoutRight, Kokkos::HostSpace> const view("u", 4, 3);
  EXPECT_ERROR(BoxView(view, four_by_three.grow(1)), "View \"u\" has extent 4 along axis 0");
  EXPECT_ERROR((BoxView<int, 2, Kokkos::LayoutLeft>(view, four_by_three)), "has stride 3");
}

}  // namespace
}  // namespace selvage::test
