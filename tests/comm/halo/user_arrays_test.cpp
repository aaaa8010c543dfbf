// Fills of the kinds of array that applications have.

#include "support/reference.hpp"

namespace selvage::test {
namespace {

SELVAGE_SUITE_ON_SPACES(UserArrays);

/// Sets an array through `element(data, slot, point, c)`, fills it, and compares all of its memory
/// with the reference. `fill` gets the array's address on the device.
template <class Exec>
void expect_filled(Reference<2> const& reference, std::size_t size,
                   std::vector<int> const& components,
                   std::function<int&(int*, int, Point<2>, int)> const& element,
                   std::function<void(Halo<2> const&, int*)> const& fill) {
  auto const memory_with = [&](Contents<int, 2> const& contents) {
    std::vector<int> memory(size);
    std::iota(memory.begin(), memory.end(), 0);
    for (int const id : reference.layout.ids_of(world().rank()))
      for (auto const& point : cells_of(reference.points(id).grow(reference.options.ghosts)))
        for (int const c : components)
          element(memory.data(), reference.layout.slot(id), point - reference.layout.box(id).lo,
                  c) = contents(id, point, c);
    return memory;
  };
  auto const before = reference.unfilled(distinct_values<int, 2>());
  auto const data = upload(Exec{}, memory_with(before));
  fill(Halo(world(), reference.layout, reference.options), data.data());
  EXPECT_EQ(download(Exec{}, data), memory_with(reference.filled(before)));
}

template <class Data, class Order, class Exec = HostExec>
using ViewOn = Kokkos::View<Data, Order, typename Exec::memory_space>;

template <class Exec, class Order>
void expect_bare_view_filled() {
  Reference<2> const reference{split(Box<2>{{}, {12, 9}}, world().size(), periodic),
                               {.ghosts = {2, 1}}};
  Box<2> const stored = reference.layout.box(world().rank()).grow({2, 1});
  int const nx = stored.extent(0);
  int const ny = stored.extent(1);
  expect_filled<Exec>(
      reference, stored.size(), {0},
      [&](int* data, int /*slot*/, Point<2> p, int /*c*/) -> int& {
        return ViewOn<int**, Order>(data, nx, ny)(p[0] + 2, p[1] + 1);
      },
      [&](Halo<2> const& halo, int* data) {
        halo.fill(Exec{}, ViewOn<int**, Order, Exec>(data, nx, ny));
      });
}

TYPED_TEST(UserArrays, ABareViewOfEitherLayout) {
  expect_bare_view_filled<TypeParam, Kokkos::LayoutLeft>();
  expect_bare_view_filled<TypeParam, Kokkos::LayoutRight>();
}

/// Two boxes of 4 × 3 cells a rank.
Layout<2> two_boxes_each() {
  return dealt(tile(Box<2>{{}, {8, 3 * world().size()}}, {4, 3}, 1, periodic));
}

TYPED_TEST(UserArrays, ABoxAxisWithSpareSlotsAndChosenComponents) {
  std::vector const slots{2, 0};
  std::vector const chosen{5, 0, 4, 2};
  expect_filled<TypeParam>(
      {two_boxes_each(), {.ghosts = 1}}, 3 * 2 * 3 * 5 * 6, chosen,
      [&](int* data, int slot, Point<2> p, int c) -> int& {
        return ViewOn<int*****, Kokkos::LayoutRight>(data, 3, 2, 3, 5, 6)(slots[slot], c / 3, c % 3,
                                                                          p[1] + 1, p[0] + 1);
      },
      [&](Halo<2> const& halo, int* data) {
        ViewOn<int*****, Kokkos::LayoutRight, TypeParam> const u(data, 3, 2, 3, 5, 6);
        halo.fill(TypeParam{},
                  wrap(TypeParam{}, halo.layout(), world().rank(), u,
                       {.ghosts = 1, .axes = "bccyx", .components = chosen, .slots = slots}));
      });
}

TYPED_TEST(UserArrays, AFaceFieldWithMoreGhostsThanExchangedAndASpareRow) {
  PerAxis<Centring, 2> const on_x_faces{node_centred, cell_centred};
  expect_filled<TypeParam>(
      {two_boxes_each(), {.ghosts = 1}, on_x_faces}, 11 * 10 * 2, {0},
      [](int* data, int slot, Point<2> p, int /*c*/) -> int& {
        return ViewOn<int***, Kokkos::LayoutLeft>(data, 11, 10, 2)(p[0] + 3, p[1] + 3, slot);
      },
      [&](Halo<2> const& halo, int* data) {
        ViewOn<int***, Kokkos::LayoutLeft, TypeParam> const flux(data, 11, 10, 2);
        halo.fill(TypeParam{},
                  wrap(TypeParam{}, halo.layout(), world().rank(), flux,
                       {.ghosts = 3, .axes = "xyb", .centring = on_x_faces, .origin = 3}));
      });
}

template <class Exec, class Order>
void expect_field_filled() {
  Random random(3);
  Reference<2> const reference{random_layout<2>(random, world().size()), {.ghosts = 2}};
  Field<int, 2, typename Exec::memory_space, Order> const field(
      Exec{}, "u", reference.layout, world().rank(), {.ghosts = 3, .components = 2});
  expect_filled<Exec>(
      reference, field.view().size(), {0, 1},
      [&](int* data, int slot, Point<2> p, int c) -> int& {
        return data[&field[slot](field.box(slot).lo + p, c) - field.view().data()];
      },
      [&](Halo<2> const& halo, int* data) {
        Buffer<int, Exec> const memory(data, field.view().size());
        Kokkos::deep_copy(Exec{}, field.view(), memory);
        halo.fill(Exec{}, field);
        Kokkos::deep_copy(Exec{}, memory, field.view());
      });
}

TYPED_TEST(UserArrays, AFieldInEitherOrder) {
  expect_field_filled<TypeParam, Kokkos::LayoutLeft>();
  expect_field_filled<TypeParam, Kokkos::LayoutRight>();
}

}  // namespace
}  // namespace selvage::test
