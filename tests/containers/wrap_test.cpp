// What wrap refuses. What it accepts is shown by filling such Views, in the comm tests.

#include "support/testing.hpp"

#include <selvage/containers.hpp>

#include <complex>

namespace selvage::test {
namespace {

template <class Data>
using HostView = Kokkos::View<Data, Kokkos::HostSpace>;

/// Wraps a View for `boxes` boxes of 4 × 3 cells.
template <class Views>
FieldRef wrap_for(int boxes, Views const& views, WrapOptions<2> const& options) {
  return wrap(HostExec{}, tile(Box<2>{{}, {4 * boxes, 3}}, 4, 1, open), 0, views, options);
}

TEST(Wrap, NeverGuessesWhatAnExtentMeans) {
  HostView<double**> const u("u", 7, 5);
  EXPECT_ERROR(wrap_for(1, u, {.ghosts = 1}),
               "View \"u\" has extent 7 along axis 0, but box [(0,0), (4,3)) with ghosts (1,1) "
               "needs 6 at index 0; state .origin");
  EXPECT_TRUE(wrap_for(1, u, {.ghosts = 1, .origin = 1}));
  EXPECT_TRUE(wrap_for(1, u, {.ghosts = 1, .centring = {node_centred, cell_centred}}));
  EXPECT_ERROR(wrap_for(1, u, {.ghosts = 2}), "needs 8");
  EXPECT_ERROR(wrap_for(1, u, {.ghosts = 1, .origin = 0}), "no room for 1 ghosts");
  EXPECT_ERROR(wrap_for(1, HostView<double**>(nullptr, 4, 3), {}), "has no data");
}

TEST(Wrap, ChecksTheAxisLetters) {
  HostView<double***> const u("u", 2, 4, 3);
  EXPECT_EQ(wrap_for(1, u, {.axes = "cxy"}).label(), "u");
  EXPECT_ERROR(wrap_for(1, u, {}), "has rank 3 on a layout of 2 axes");
  EXPECT_ERROR(wrap_for(1, u, {.axes = "xy"}), "has rank 3, but .axes is \"xy\"");
  EXPECT_ERROR(wrap_for(1, u, {.axes = "zxy"}), "has 'z'");
  EXPECT_ERROR(wrap_for(1, u, {.axes = "xxy"}), "'x' twice");
  EXPECT_ERROR(wrap_for(1, u, {.axes = "cxb"}), "lacks 'y'");
  EXPECT_ERROR(wrap_for(1, u, {.axes = "cxy", .components = {0, 2}}), "has only 0 to 1");
  EXPECT_ERROR(wrap_for(1, u, {.axes = "cxy", .components = {1, 1}}), "has 1 twice");
}

TEST(Wrap, ChecksThatEveryBoxHasItsOwnPlace) {
  HostView<double***> const u("u", 3, 4, 3);
  EXPECT_ERROR(wrap_for(2, u, {.axes = "cxy"}), "one View for 2 boxes");
  EXPECT_ERROR(wrap_for(2, u, {.axes = "bxy"}), "say where they are with .slots");
  EXPECT_ERROR(wrap_for(4, u, {.axes = "bxy"}), "room for 3 boxes, but this rank has 4");
  EXPECT_ERROR(wrap_for(2, u, {.axes = "bxy", .slots = {2, 2}}), "has 2 twice");
  EXPECT_ERROR(wrap_for(2, u, {.axes = "bxy", .slots = {0, 3}}), "has only 0 to 2");
  EXPECT_ERROR(wrap_for(2, u, {.axes = "bxy", .slots = {0}}), "has 1 entries");

  std::vector const views{u, HostView<double***>("v", 2, 4, 3)};
  EXPECT_ERROR(wrap_for(3, views, {.axes = "cxy"}), "2 Views, but this rank has 3 boxes");
  EXPECT_ERROR(wrap_for(2, views, {.axes = "cxy"}), "View \"v\" in slot 1 has extent 2");
}

TEST(Wrap, RecordsTheScalarsOfAnElement) {
  using detail::Element;
  using detail::ScalarKind;
  struct Opaque {
    char letters[3];
  };
  EXPECT_EQ(detail::element_of<float>(), (Element{4, 1, ScalarKind::real}));
  EXPECT_EQ((detail::element_of<Kokkos::Array<std::complex<double>, 9>>()),
            (Element{144, 9, ScalarKind::complex}));
  EXPECT_EQ(detail::element_of<Opaque>(), (Element{3, 3, ScalarKind::unknown}));
}

}  // namespace
}  // namespace selvage::test
