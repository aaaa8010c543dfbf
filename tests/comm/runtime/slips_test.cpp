// What is legal, but gets one warning when checking.

#include "support/environment.hpp"
#include "support/reference.hpp"

namespace selvage::test {
namespace {

/// `work` makes its own exchange object, and uses it wrongly or rightly.
void expect_one_warning(std::string const& text, std::function<void(bool is_slip)> const& work) {
  auto const warnings = [&](char const* seconds, bool is_slip) {
    Variable const check("SELVAGE_CHECK", seconds);
    testing::internal::CaptureStderr();
    work(is_slip);
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(warnings("0", true), "");
  EXPECT_EQ(warnings("60", false), "");
  std::string const given = warnings("60", true);
  EXPECT_EQ(std::ranges::count(given, '\n'), world().rank() == 0 ? 1 : 0) << given;
  EXPECT_THAT(given, testing::HasSubstr(world().rank() == 0 ? text : ""));
}

Layout<2> half_open() {
  return dealt(tile(Box<2>{{}, {4 * world().size(), 4}}, 4, 1, {periodic, open}));
}

Field<double, 2> field_of(Centring centring = cell_centred) {
  return {DefaultExec{}, "u", half_open(), world().rank(), {.ghosts = 2, .centring = centring}};
}

TEST(Slips, AFillWithNoGhosts) {
  expect_one_warning("\"u\" has no ghosts", [](bool is_slip) {
    Halo const halo(world(), half_open(), {.ghosts = is_slip ? 0 : 1});
    auto const u = field_of();
    halo.fill(DefaultExec{}, u);
    halo.sum(DefaultExec{}, u);
  });
}

void set_twice(BoundaryRule const& rule) {
  Halo const halo(world(), half_open(), {.ghosts = 1});
  auto const u = field_of();
  for (int time = 0; time < 2; ++time) halo.set_boundaries(DefaultExec{}, {rule}, u);
}

TEST(Slips, ABoundaryRuleThatIsPartlyIgnored) {
  expect_one_warning("is for axis 0, which is periodic",
                     [](bool is_slip) { set_twice({.axes = {is_slip ? 0 : 1}}); });
  expect_one_warning("has a .value", [](bool is_slip) {
    set_twice({is_slip ? Condition::odd : Condition::constant, 3});
  });
}

TEST(Slips, ACellCentredPatternOnANodalField) {
  for (bool const is_listed : {false, true}) {
    expect_one_warning("\"u\" is node-centred along axis 0", [&](bool is_slip) {
      auto const pattern = Pattern<2>::halo(half_open(), world().rank(), {.ghosts = 1},
                                            is_slip ? cell_centred : node_centred);
      Exchange const exchange(
          world(), is_listed
                       ? Pattern<2>::from_copies(half_open(), world().rank(), pattern.copies())
                       : pattern);
      exchange.fill(DefaultExec{}, field_of(node_centred));
    });
  }
}

TEST(Slips, AnEmptyListThatMeansAll) {
  auto const list = [](bool is_empty) { return std::vector(is_empty ? 0 : 1, 0); };
  Lattice const lattice(half_open(), world().rank());
  expect_one_warning("empty list", [&](bool is_slip) {
    Halo(world(), half_open(), {.ghosts = 1}).only({.axes = list(is_slip), .width = 1});
  });
  expect_one_warning("empty list", [&](bool is_slip) {
    Halo(world(), half_open(), {.ghosts = 1}).only({.components = list(is_slip)});
  });
  expect_one_warning("empty list", [&](bool is_slip) {
    IndexHalo::from_owners(world(), 0, {}).only({list(is_slip)});
  });
  expect_one_warning("empty list", [&](bool is_slip) {
    LatticeHalo(world(), lattice).only({std::vector(is_slip ? 0 : 1, forward(0))});
  });
}

}  // namespace
}  // namespace selvage::test
