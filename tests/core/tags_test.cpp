#include "support/testing.hpp"

#include <selvage/core.hpp>

#include <numeric>

namespace selvage::test {
namespace {

using testing::ElementsAre;

SELVAGE_SUITE_ON_SPACES(Tags);

constexpr Box<1> four_cells{{10}, {14}};
constexpr Box<1> middle_cells{{11}, {13}};

/// The use that each ready-made tag is meant for.
struct UseTag {
  int* buffer = nullptr;

  KOKKOS_FUNCTION void operator()(int i, ArrayTag<int, 1> const& tag) const { tag.view(i) += i; }
  KOKKOS_FUNCTION void operator()(int i, BoxFaceTag<int, 1> const& tag) const {
    tag.view(i) = tag.view(tag.face.side == Side::low ? i + 1 : i - 1);
  }
  KOKKOS_FUNCTION void operator()(int i, BoxOffsetTag<int, 1> const& tag) const {
    tag.view(i) = -tag.view(i + tag.offset[0]);
  }
  KOKKOS_FUNCTION void operator()(int i, PairTag<int, 1> const& tag) const {
    tag.to(i) += tag.from(i + tag.offset[0]);
  }
  KOKKOS_FUNCTION void operator()(int i, MaskedCopyTag<double, int, 1> const& tag) const {
    if (tag.mask(i) != 0) tag.to(i) = tag.from(i + tag.offset[0]);
  }
  KOKKOS_FUNCTION void operator()(int i, int c, SendBufferTag<int, 1> const& tag) const {
    tag.in(buffer)(i, c) = tag.view(i, c);
  }
  KOKKOS_FUNCTION void operator()(int i, int c, ReceiveBufferTag<int, 1> const& tag) const {
    tag.view(i, c) = tag.in(buffer)(i, c);
  }
};

template <class Exec, class Tag>
std::vector<int> after_using(Exec const& exec, Buffer<int, Exec> const& data, Tag const& tag) {
  parallel_for("use", exec, std::vector{tag}, UseTag{});
  return download(exec, data);
}

TYPED_TEST(Tags, WorkOnOneArray) {
  TypeParam const exec;
  auto const data = upload(exec, std::vector{0, 0, 0, 0});
  BoxView<int, 1> const view(data.data(), four_cells);
  Face const top{0, Side::high};
  EXPECT_THAT(after_using(exec, data, ArrayTag<int, 1>{view}), ElementsAre(10, 11, 12, 13));
  EXPECT_THAT(after_using(exec, data, BoxFaceTag<int, 1>{view, four_cells.face(top), top}),
              ElementsAre(10, 11, 12, 12));
  EXPECT_THAT(after_using(exec, data, BoxOffsetTag<int, 1>{view, {{12}, {14}}, {-2}}),
              ElementsAre(10, 11, -10, -11));
}

TYPED_TEST(Tags, CopyBetweenArraysAndTypes) {
  TypeParam const exec;
  auto const from = upload(exec, std::vector{1, 2, 3, 4});
  auto const mask = upload(exec, std::vector{0, 0, 0, 0});
  BoxView<int, 1> const source(from.data(), four_cells);
  BoxView<int, 1> const chosen(mask.data(), four_cells);
  EXPECT_THAT(after_using(exec, mask, PairTag<int, 1>{chosen, source, middle_cells, {1}}),
              ElementsAre(0, 3, 4, 0));

  auto const to = upload(exec, std::vector(4, 0.5));
  after_using(exec, mask,
              MaskedCopyTag<double, int, 1>{{to.data(), four_cells}, source, chosen, four_cells});
  EXPECT_THAT(download(exec, to), ElementsAre(0.5, 2, 3, 0.5));
}

TYPED_TEST(Tags, PackAndUnpackABuffer) {
  TypeParam const exec;
  auto const from = upload(exec, std::vector{1, 2, 3, 4, 5, 6, 7, 8});
  auto const to = upload(exec, std::vector(8, 0));
  auto const buffer = upload(exec, std::vector(5, 0));
  parallel_for("pack", exec,
               std::vector<SendBufferTag<int, 1>>{{{from.data(), four_cells, 2}, middle_cells, 1}},
               2, UseTag{buffer.data()});
  parallel_for("unpack", exec,
               std::vector<ReceiveBufferTag<int, 1>>{{{to.data(), four_cells, 2}, middle_cells, 1}},
               2, UseTag{buffer.data()});
  EXPECT_THAT(download(exec, buffer), ElementsAre(0, 2, 3, 6, 7));
  EXPECT_THAT(download(exec, to), ElementsAre(0, 2, 3, 0, 0, 6, 7, 0));
}

}  // namespace
}  // namespace selvage::test
